// The part of the contract that takes no bash, and so also runs on Windows.
import assert from "node:assert/strict";
import { chmodSync, closeSync, existsSync, openSync, readdirSync, renameSync, rmSync, symlinkSync } from "node:fs";
import path from "node:path";
import which from "which";
import type { Answer } from "../../../src/gate/approver";
import { describeRequest } from "../../../src/present/request";
import { edit, read, remove, write } from "../../support/calls";
import type { Files } from "../../support/folder";
import { APPLY, KEEP, namesIn, repository, useDrafting } from "../drafts/drafting";
import { Project } from "../project";
import { AVAILABLE, useBackEnd } from "./back-ends";

const ONCE: Answer = { choice: "once" };
const IS_WINDOWS = process.platform === "win32";
const grep = (pattern: string) => ({ tool: "grep", input: { pattern } });
const native = (...names: string[]) => names.map((name) => path.normalize(name));

/** A workspace with no repository and no link, whose person has chosen Draft mode. */
function folder(files: Files = {}) {
  const project = new Project({ ".gitignore": ".env\n/lib/out/\n", "lib/out/old.js": "old\n", ...files });
  project.userSettings = { defaultMode: "draft" };
  for (const name of [".git", "away", "alias"]) rmSync(project.path(name), { recursive: true, force: true });
  return project;
}

const backEnd = AVAILABLE.at(-1)!;

describe(`a draft on this system, with the back end "${backEnd}"`, () => {
  const { open } = useDrafting();
  useBackEnd(backEnd);

  it("takes the file tools' changes, finds them, applies them after one review, and undoes them", async () => {
    const project = folder();
    let atReview: unknown;
    const review = () => ((atReview = [project.read("lib/main.js"), project.has("new"), project.has("vault")]), APPLY);
    const { work, asked, outputs, conversation } = open(project, [review]);
    await work([
      ...[edit("lib/main.js", "main", "needle"), write(project.path("new/deep/a.txt"), "needle\n")],
      ...[remove("vault/memo.txt"), { tool: "move_file", input: { src: "todo.txt", dst: "lib/todo.txt" } }],
      ...[grep("needle"), read("lib/todo.txt"), { tool: "list_files", input: { path: "new/deep" } }],
    ]);
    assert.deepEqual(atReview, ["main\n", false, true]);
    assert.match(outputs.slice(4, 7).join("\n"), /lib.main\.js:1:needle[^]*a\.txt:1:needle[^]*two[^]*a\.txt/);
    assert.deepEqual(
      asked.map((request) => namesIn(request, project.root)),
      [native("lib/main.js", "lib/todo.txt", "new/deep/a.txt", "vault/memo.txt")],
    );
    assert.ok(asked[0]!.draft!.bytes > 0);
    const state = () => ["new/deep/a.txt", "vault/memo.txt", "todo.txt"].map((name) => project.has(name));
    assert.deepEqual([project.read("lib/main.js"), ...state()], ["needle\n", true, false, false]);
    await conversation().journal.undo();
    assert.deepEqual([project.read("lib/main.js"), ...state()], ["main\n", false, true, true]);
  });

  it("has nothing to review where it was only read", async () => {
    const project = folder({ "locked.txt": "x\n" });
    chmodSync(project.path("locked.txt"), 0o444);
    const { work, asked, assent } = open(project);
    await work([read("locked.txt"), read("lib/out/old.js")]);
    assert.deepEqual([asked, await assent.drafts()], [[], []]);
  });

  it("waits through a restart, merges with the person's edit, and leaves git-ignored output behind", async () => {
    const project = folder({ "lib/long.txt": "a\r\n1\r\n2\r\n3\r\n4\r\nz\r\n" });
    const first = open(project, [KEEP]);
    await first.work([edit("lib/long.txt", "a", "A"), write("lib/out/new.js", "new\n")]);
    first.conversation().close();
    project.write({ "lib/long.txt": "a\r\n1\r\n2\r\n3\r\n4\r\nZ\r\n" });
    const { reopen, asked } = open(project, [APPLY]);
    await (await reopen(first.conversation().id)).reviewDraft();
    const optional = asked[0]!.changes!.files.filter((file) => file.isOptional).map((file) => file.path);
    assert.deepEqual(
      [project.read("lib/long.txt"), project.has("lib/out/new.js"), optional],
      ["A\r\n1\r\n2\r\n3\r\n4\r\nZ\r\n", false, [project.path("lib/out")]],
    );
  });

  it("holds no secret or restricted file, and gives the real one only to a call that was approved", async () => {
    const project = folder({ "lib/.env": "TOKEN=dummy\n", "keys/.ssh/id_rsa": "dummy\n", "vault/memo.txt": "dummy\n" });
    project.userSettings = { ...project.userSettings, deny: ["read(vault/**)"] };
    const { work, outputs, asked } = open(project, [KEEP, ONCE, ONCE]);
    await work([grep("dummy"), read("lib/.env"), read("vault/memo.txt")]);
    assert.doesNotMatch(outputs.join(), /dummy/);
    const copied = readdirSync(project.home.path(".assent"), { recursive: true, withFileTypes: true });
    const names = copied.flatMap((entry) => (entry.isFile() && entry.parentPath.includes("files") ? entry.name : []));
    assert.deepEqual(
      ["main.js", ".env", "id_rsa", "memo.txt"].filter((name) => names.includes(name)),
      ["main.js"],
    );
    await work([write("lib/.env", "TOKEN=other\n")]);
    assert.deepEqual([asked.length, project.read("lib/.env")], [2, "TOKEN=other\n"]);
  });

  it("takes a name in other letters for the same file, where the volume does", async function () {
    const project = folder();
    if (!existsSync(project.path("LIB"))) this.skip();
    const { work, asked } = open(project, [APPLY]);
    await work([edit("LIB/Main.js", "main", "changed")]);
    assert.deepEqual(namesIn(asked[0]!, project.root), native("lib/main.js"));
    assert.deepEqual(readdirSync(project.path("lib")).sort(), ["main.js", "out", "util.js"]);
  });

  it("says that a new letter case stays behind, and applies the rest", async function () {
    const project = folder();
    if (!existsSync(project.path("LIB"))) this.skip();
    const { work, asked, assent } = open(project, [APPLY]);
    await work([read("todo.txt")]);
    const store = project.home.path(".assent");
    const inStore = readdirSync(store, { recursive: true, encoding: "utf8" });
    const copy = path.join(
      store,
      inStore.find((name) => /files.0.work$/.test(name))!,
    );
    renameSync(path.join(copy, "lib"), path.join(copy, "moved"));
    renameSync(path.join(copy, "moved"), path.join(copy, "Lib"));
    await work([edit("lib/main.js", "main", "changed"), write("lib/new.js", "new\n")]);
    assert.match(asked[0]!.draft!.notes.join(), /only the letter case of its name is new: Lib\./);
    assert.deepEqual(
      [project.read("lib/main.js"), project.read("lib/new.js"), project.read("lib/util.js"), await assent.drafts()],
      ["changed\n", "new\n", "util\n", []],
    );
  });

  it("has an installed link lead to its own sources", async () => {
    const project = folder();
    symlinkSync(project.path("tools"), project.path("lib/out/tools"), "junction");
    const { work, outputs, asked } = open(project, [KEEP]);
    await work([write("tools/make.sh", "changed\n"), "cat lib/out/tools/make.sh"]);
    assert.match(outputs[1]!, /changed/);
    assert.deepEqual(namesIn(asked[0]!, project.root), native("tools/make.sh"));
  });

  it("runs file commands unasked in the copy, and refuses those that would miss it", async () => {
    const project = folder();
    const { work, outputs, asked } = open(project, [KEEP]);
    await work([
      ...[`cd ${project.path("lib")}; cp main.js copy.js`, "rm todo.txt"],
      ...[`rm ${project.path("README.md")}`, "rm ../work/README.md"],
    ]);
    assert.match(outputs.slice(2, 4).join("\n"), /is in the real workspace[^]*leads out of the draft/);
    assert.deepEqual(namesIn(asked[0]!, project.root), native("lib/copy.js", "todo.txt"));
    assert.deepEqual(
      ["lib/copy.js", "todo.txt", "README.md"].map((name) => project.has(name)),
      [false, true, true],
    );
  });

  if (backEnd === "none")
    it("asks about unknown code, and says that it is not contained", async () => {
      const project = folder({ "make.js": 'require("fs").writeFileSync("made.txt", "")' });
      const { work, asked } = open(project, [ONCE, KEEP]);
      await work(["node make.js"]);
      assert.match(describeRequest(asked[0]!).destination ?? "", /not contained/);
      assert.deepEqual([namesIn(asked[1]!, project.root), project.has("made.txt")], [["made.txt"], false]);
    });

  if (IS_WINDOWS)
    it("has a command name a secret file by its whole path", async () => {
      const project = folder();
      const { work, outputs, asked } = open(project, [KEEP]);
      await work(["Set-Content .env x", `Get-Content ${project.path(".env")}`]);
      assert.match(outputs[0]!, /Give the whole path/);
      assert.deepEqual([asked.length, project.read(".env")], [1, "TOKEN=dummy\n"]);
    });

  if (IS_WINDOWS)
    it("goes without the files that a program has locked, and does not take them for deleted", async () => {
      const project = folder();
      const UNSHARED = 0x10000000;
      const handles = ["README.md", "lib/out/old.js"].map((name) => openSync(project.path(name), UNSHARED));
      const { work, asked, outputs } = open(project, [KEEP]);
      await work([edit("todo.txt", "two", "three"), { tool: "list_files", input: {} }]);
      handles.forEach((handle) => closeSync(handle));
      assert.doesNotMatch(outputs[1]!, /README/);
      assert.deepEqual(namesIn(asked[0]!, project.root), ["todo.txt"]);
    });

  it("brings a commit along, and undoes it", async function () {
    if (!which.sync("git", { nothrow: true })) this.skip();
    const project = repository({ "lib/.env.local": "TOKEN=dummy\n" });
    project.git("config", "user.name", "Me");
    project.git("config", "user.email", "me@example.com");
    project.write({ "lib/.env.local": "TOKEN=newer\n" });
    const { work, asked, outputs, conversation } = open(project, [APPLY]);
    await work([edit("lib/main.js", "main", "changed"), "git status -s", "git add lib/main.js", "git commit -qm Work"]);
    assert.deepEqual(outputs[1]!.match(/lib\S+/g), ["lib/main.js"]);
    assert.deepEqual(
      [asked.length, project.git("log", "--format=%s"), project.git("status", "--short")],
      [1, "Work\nStart", " M lib/.env.local"],
    );
    await conversation().journal.undo();
    assert.deepEqual([project.read("lib/main.js"), project.git("log", "--format=%s")], ["main\n", "Start"]);
  });
});
