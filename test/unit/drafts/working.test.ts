import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { edit, read, write } from "../../support/calls";
import { PIXELS } from "../../support/images";
import { alsoAsOrdinaryUser } from "../sandbox/contained";
import { APPLY, background, DEPENDENCIES, gitIn, KEEP, namesIn, repository, useDrafting } from "./drafting";

const SERVER = `node -e 'http.createServer((_, r) => r.end(fs.readFileSync("todo.txt"))).listen(8123, () => console.log("up"))'`;

describe("a run in a draft", () => {
  const { open, model } = useDrafting();
  alsoAsOrdinaryUser(__filename);

  it("reads an image that only the draft holds", async () => {
    const { work, outputs } = open(repository(), [KEEP]);
    await work([`echo ${PIXELS.png} | base64 -d > shot.png`, read("shot.png")]);
    assert.match(outputs[1]!, /PNG image of 1 × 1 px/);
  });

  it("edits, runs scripts, serves and commits with no request but its review", async () => {
    const project = repository(DEPENDENCIES);
    const atReview = () => {
      assert.deepEqual([project.git("status", "--short"), project.git("log", "--format=%s")], ["", "Start"]);
      return APPLY;
    };
    const { work, outputs, asked, conversation } = open(project, [atReview]);
    const result = await work([
      edit("todo.txt", "two", "three"),
      background(SERVER),
      `node -e 'fetch("http://localhost:8123").then((r) => r.text()).then(console.log)'`,
      `node -e 'fs.writeFileSync("made.txt", String(require("p1/f5")))' && git mv lib src && rm README.md`,
      read("made.txt"),
      { tool: "grep", input: { pattern: "three" } },
      { tool: "list_files", input: {} },
      "pkill node; git add -A && git commit -qm Rework && git status --short",
    ]);
    assert.deepEqual(result, { status: "done", draft: { id: conversation().id, status: "applied" } });
    assert.match(outputs[2]!, /^one\nthree/);
    assert.deepEqual(outputs.slice(4, 6), ["1\t5", "todo.txt:2:three"]);
    assert.match(outputs[6]!, /made\.txt[^]*src\//);
    assert.equal(outputs[7], "[No output.]\n[Exit code 0]");
    assert.deepEqual(namesIn(asked[0]!, project.root), [
      "README.md",
      "made.txt",
      "src/main.js",
      "src/util.js",
      "todo.txt",
    ]);
    assert.deepEqual(
      asked[0]!.draft!.commits.map(({ subject }) => subject),
      ["Rework"],
    );
    assert.deepEqual(
      [project.git("status", "--short"), project.git("log", "--format=%s %an")],
      ["", "Rework Me\nStart Test"],
    );
    assert.match(JSON.stringify(model.server.requests[0]!.body), /You work in a draft/);

    await conversation().journal.undo();
    assert.deepEqual([project.git("status", "--short"), project.git("log", "--format=%s")], ["", "Start"]);
  });

  it("is a snapshot, whatever the person does meanwhile", async () => {
    const project = repository(DEPENDENCIES);
    project.write({ "todo.txt": "uncommitted\n", "untracked.txt": "mine\n" });
    project.userSettings = { ...project.userSettings, ask: ["run(sleep *)"] };
    const meanwhile = () => {
      project.git("switch", "-qc", "other");
      project.git("rm", "-qr", "lib");
      project.write({ "todo.txt": "later\n", "new.txt": "" });
      return APPLY;
    };
    const { work, outputs } = open(project, [meanwhile]);
    assert.deepEqual(await work(["sleep 0", "cat todo.txt untracked.txt lib/main.js; ls new.txt; git status -sb"]), {
      status: "done",
    });
    assert.match(
      outputs[1]!,
      /^uncommitted\nmine\nmain\nls: .*No such file.*\n## main\n M todo.txt\n\?\? untracked.txt\n/,
    );
  });

  it("can remove and replace its dependencies, and brings them only where asked", async () => {
    const project = repository(DEPENDENCIES);
    const bring = { choice: "once", bring: [project.path("node_modules")] } as const;
    const { work, outputs, asked } = open(project, [bring]);
    await work([
      "rm -rf node_modules && mkdir -p node_modules/q dist lib/__pycache__ && touch node_modules/q/i.js dist/a lib/__pycache__/a",
    ]);
    assert.match(outputs[0]!, /Exit code 0/);
    assert.deepEqual(namesIn(asked[0]!, project.root), ["dist", "node_modules"]);
    assert.deepEqual(
      ["node_modules/q/i.js", "node_modules/p0", "dist"].map((name) => project.has(name)),
      [true, false, false],
    );
    assert.deepEqual(await work(["ls node_modules dist"]), { status: "done" });
    assert.match(outputs[0]!, /^dist:\na\n\nnode_modules:\nq\n/);
  });

  it("lacks secrets, but for what is committed, and git does not miss them", async () => {
    const project = repository({ ".npmrc": "save-exact=true\n", "conf/.env.local": "A=old\n", ...DEPENDENCIES });
    project.write({ "conf/.env.local": "A=hush\n", id_rsa: "hush", "node_modules/p0/.env": "hush" });
    project.userSettings = { ...project.userSettings, deny: ["read(vault/**)"] };
    const { work, outputs, asked } = open(project, [APPLY, APPLY]);
    const search = `node -e 'child_process.execSync("cat .npmrc; grep -Rsl -e hush -e dummy -e memo . --exclude-dir=.git; git status -s", { stdio: "inherit" })'`;
    await work([search, "cat .env", read("conf/.env.local")]);
    assert.deepEqual(outputs, ["save-exact=true\n[Exit code 0]", "TOKEN=dummy\n[Exit code 0]", "1\tA=hush"]);
    assert.equal(asked.length, 2);
  });

  it("uses the real file for a new secret or a restricted one, once that is approved", async () => {
    const project = repository();
    project.userSettings = { ...project.userSettings, ask: ["read(vault/**)"] };
    const { work, outputs } = open(project, [APPLY, APPLY, APPLY]);
    const inside = `node -e 'fs.readFileSync(".env" + ".local")' 2>&1 | grep -o EACCES | head -1`;
    await work([write(".env.local", "A=1\n"), "cat .env.local", "cat vault/memo.txt", inside]);
    assert.equal(project.read(".env.local"), "A=1\n");
    assert.deepEqual(
      outputs.slice(1).map((text) => text.split("\n")[0]),
      ["A=1", "memo", "EACCES"],
    );
  });

  it("has its own /tmp, which the file tools and a command outside the sandbox share", async () => {
    const project = repository();
    const note = `/tmp/note-${process.pid}`;
    const { work, outputs } = open(project, [APPLY, KEEP]);
    const outside = {
      tool: "execute_command",
      input: { command: `node -p 'fs.readFileSync("${note}") + fs.readFileSync("a")' > b`, uncontained: true },
    };
    await work([write(note, "x"), write("a", "y"), outside, read("b")]);
    assert.deepEqual([outputs[3], existsSync(note), project.has("b")], ["1\txy", false, false]);
  });

  it("pushes its commits without the hooks and settings that it wrote", async () => {
    const project = repository();
    const [remote, marker] = [project.path("../remote.git"), project.path("../ran")];
    gitIn(project.root, "init", "-q", "--bare", remote);
    project.git("remote", "add", "origin", remote);
    const { work, outputs } = open(project, [APPLY, APPLY]);
    const hook = `printf '#!/bin/sh\\ntouch ${marker}' > .git/hooks/pre-push; chmod +x .git/hooks/pre-push`;
    await work([
      `${hook}; git config remote.origin.receivepack 'touch ${marker}; git-receive-pack'; echo 1 > a; git add a; git commit -qm One`,
      "git push origin main",
    ]);
    assert.match(outputs[1]!, /new branch/);
    assert.deepEqual([gitIn(remote, "log", "--format=%s", "main"), existsSync(marker)], ["One\nStart", false]);
    assert.deepEqual(
      [project.has(".git/hooks/pre-push"), /receivepack/.test(project.read(".git/config"))],
      [false, false],
    );
  });

  it("is followed into no link that it made", async () => {
    const project = repository();
    const { work, outputs, asked } = open(project, [KEEP, KEEP, KEEP]);
    await work([
      `node -e 'fs.symlinkSync("${project.home.root}", "out")'`,
      read("out/diary.txt"),
      write("out/diary.txt", "x"),
    ]);
    assert.deepEqual(
      asked.map(({ call }) => call.tool),
      ["read_file", "write_file", "apply_draft"],
    );
    assert.doesNotMatch(outputs.join(), /dear/);
  });
});
