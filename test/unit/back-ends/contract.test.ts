import assert from "node:assert/strict";
import { once } from "node:events";
import { chmodSync, readlinkSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { shownRow } from "../../../src/editor/conversation/shown-rows";
import type { Answer } from "../../../src/gate/approver";
import { describeRequest } from "../../../src/present/request";
import { edit, read, remove, write } from "../../support/calls";
import { Folder } from "../../support/folder";
import { shellIn } from "../drafts/changing";
import { APPLY, background, DEPENDENCIES, gitIn, KEEP, namesIn, repository, useDrafting } from "../drafts/drafting";
import { alsoAsOrdinaryUser } from "../sandbox/contained";
import { AVAILABLE, useBackEnd } from "./back-ends";

const ONCE: Answer = { choice: "once" };
const EDIT = edit("todo.txt", "two", "three");
const grep = (pattern: string) => ({ tool: "grep", input: { pattern } });
const outside = (command: string) => ({ tool: "execute_command", input: { command, uncontained: true } });
/** Prints what the expression gives, or the code of its error. */
const node = (code: string) => `node -p 'try { ${code} } catch (error) { error.code }'`;
const firstLines = (outputs: string[]) => outputs.map((text) => text.split("\n")[0]);

for (const backEnd of AVAILABLE)
  describe(`a draft with the back end "${backEnd}"`, () => {
    const { open, model } = useDrafting();
    useBackEnd(backEnd);
    if (backEnd === "portable") alsoAsOrdinaryUser(__filename);
    const hasSandbox = backEnd !== "none";
    /** The answers that this many runs of unknown code take. */
    const forCode = (count: number) => Array<Answer>(hasSandbox ? 0 : count).fill(ONCE);

    it("takes edits, file commands and a commit unasked, and changes nothing before its review", async () => {
      const project = repository();
      project.write({ "untracked.txt": "mine\n" });
      let atReview = "";
      const review = () => ((atReview = project.git("status", "--short") + project.git("log", "--format=%s")), APPLY);
      const { work, asked, outputs, conversation } = open(project, [review]);
      await work([
        ...[EDIT, write("new/a.txt", "a\n"), remove("README.md")],
        `cd ${project.root} && mv lib/util.js lib/tools.js && rm -r vault && cat todo.txt untracked.txt > both.txt`,
        "git add -A && git commit -qm Work",
        ...[read("both.txt"), grep("three"), "git log --format=%s"],
      ]);
      assert.deepEqual([asked.length, atReview], [1, "?? untracked.txtStart"]);
      assert.match(outputs.slice(5, 8).join("\n"), /three\n3\tmine[^]*both\.txt[^]*Work\nStart/);
      assert.deepEqual(
        [
          project.read("both.txt"),
          project.has("vault"),
          project.git("status", "--short"),
          project.git("log", "--format=%s"),
        ],
        ["one\nthree\nmine\n", false, "", "Work\nStart"],
      );
      await conversation().journal.undo();
      assert.deepEqual([project.read("todo.txt"), project.git("log", "--format=%s")], ["one\ntwo\n", "Start"]);
    });

    it(
      hasSandbox ? "runs unknown code unasked" : "asks about unknown code, and says that it is not contained",
      async () => {
        const project = repository(DEPENDENCIES);
        const { work, asked, outputs, warnings } = open(project, [...forCode(1), KEEP]);
        await work([node('fs.writeFileSync("made.txt", ""); require("./node_modules/p1/f5")')]);
        assert.deepEqual([firstLines(outputs)[0], project.has("made.txt")], ["5", false]);
        assert.deepEqual(namesIn(asked.at(-1)!, project.root), ["made.txt"]);
        assert.equal(/not contained/.test(describeRequest(asked[0]!).destination ?? ""), !hasSandbox);
        assert.equal(/no sandbox/.test(warnings.join()), !hasSandbox);
        assert.equal(/There is no sandbox/.test(model.sent()), !hasSandbox);
      },
    );

    it("says so where one outside path takes unknown code out of the sandbox", async () => {
      const project = repository();
      const { work, asked } = open(project, [KEEP]);
      await work(["node -e 1 > ~/memo"]);
      const lead = hasSandbox ? "It runs outside the sandbox" : "It is not contained";
      assert.match(describeRequest(asked[0]!).destination!, RegExp(`^${lead}.* It writes \\S+memo outside your`));
    });

    it("shows its reads as plain ones, which the conversation folds", async () => {
      const { work, conversation } = open(repository());
      await work([read("todo.txt"), grep("two"), "git status"]);
      const calls = conversation()
        .rows.map(shownRow)
        .filter((row) => row.kind === "call");
      assert.deepEqual(
        calls.map(({ isPlainRead }) => isPlainRead),
        [true, true, true],
      );
    });

    if (!hasSandbox)
      it("offers a rule for a check's own command, and then runs it unasked", async () => {
        const { work, asked } = open(repository(), [{ choice: "always" }]);
        await work(["npm test | tail -3", "npm test"]);
        assert.deepEqual(
          asked.map(({ verdict }) => verdict.always),
          [["run(npm test *)"]],
        );
      });

    if (backEnd !== "overlay")
      it("has the model correct a command that names the real workspace", async () => {
        const project = repository();
        const { work, outputs } = open(project);
        await work([`cat ${project.path("todo.txt")}`]);
        assert.match(outputs[0]!, /^Not run: .*Use a relative path.*call it again\.$/);
        if (!hasSandbox) return;
        await work([`node -e 'fs.readFileSync("${project.path("todo.txt")}")'`]);
        assert.match(outputs[0]!, /Use a relative path to reach the draft\.\]$/);
      });

    if (hasSandbox)
      it("does not blame the sandbox for a word that only holds an error's code", async () => {
        const { work, outputs } = open(repository());
        await work([`node -e 'console.log("ModuleNotFoundError filePermission"); process.exit(1)'`]);
        assert.equal(outputs[0], "ModuleNotFoundError filePermission\n[Exit code 1]");
      });

    it("is a snapshot, and merges with what the person did meanwhile", async () => {
      const project = repository({ "long.txt": "a\n1\n2\n3\n4\nz\n" });
      const { work, outputs } = open(project, [KEEP, APPLY]);
      await work([edit("long.txt", "a", "A")]);
      project.write({ "long.txt": "a\n1\n2\n3\n4\nZ\n" });
      await work(["tail -n 1 long.txt"]);
      assert.deepEqual([firstLines(outputs)[0], project.read("long.txt")], ["z", "A\n1\n2\n3\n4\nZ\n"]);
    });

    it("waits through a restart, and is applied later", async () => {
      const project = repository();
      const first = open(project, [KEEP]);
      await first.work([EDIT, "git commit -qam Edit"]);
      first.conversation().close();
      await (await open(project, [APPLY]).reopen(first.conversation().id)).reviewDraft();
      assert.deepEqual([project.read("todo.txt"), project.git("log", "--format=%s")], ["one\nthree\n", "Edit\nStart"]);
    });

    it("commits in a linked worktree and a submodule without touching their real repositories", async () => {
      const project = repository();
      project.git("submodule", "add", repository().root, "part");
      project.git("commit", "-m", "Add");
      const tree = project.path("../tree");
      project.git("worktree", "add", "-b", "side", tree);
      for (const root of [tree, project.path("part")]) {
        const before = gitIn(root, "log", "--all", "--format=%s") + gitIn(root, "status", "--short");
        const { work, asked } = open(project, [KEEP], { roots: [root] });
        await work([EDIT, "git commit -qam Edit"]);
        assert.deepEqual(
          asked[0]!.draft!.commits.map(({ subject }) => subject),
          ["Edit"],
        );
        assert.equal(gitIn(root, "log", "--all", "--format=%s") + gitIn(root, "status", "--short"), before);
        assert.equal(new Folder(root).read("todo.txt"), "one\ntwo\n");
      }
    });

    it("has installed tools load its own sources, and brings no path of its own along", async () => {
      const project = repository({ ".gitignore": ".venv/\nnode_modules/\n", "src/app.py": "N = 1\n" });
      shellIn(
        project.root,
        'python3 -m venv --without-pip .venv; for at in .venv/lib/*/site-packages; do echo "$PWD/src" > $at/app.pth; done',
      );
      project.write({ "node_modules/.keep": "" });
      symlinkSync(project.path("lib"), project.path("node_modules/lib"));
      const { work, outputs } = open(project, [...forCode(1), APPLY]);
      await work([
        edit("src/app.py", "1", "2"),
        write("lib/main.js", "changed\n"),
        "source .venv/bin/activate && python -Bc 'import app; print(app.N)' && cat node_modules/lib/main.js && pwd > where && ln -s \"$PWD/lib\" link",
      ]);
      assert.match(outputs[2]!, /^2\nchanged\n/);
      assert.deepEqual(
        [project.read("where"), readlinkSync(project.path("link"))],
        [`${project.root}\n`, project.path("lib")],
      );
    });

    it("holds no secret file, and gives the real one only to a call that was approved", async () => {
      const project = repository({ ...DEPENDENCIES, "node_modules/p1/.env": "TOKEN=dummy\n" });
      const { work, outputs, asked } = open(project, [KEEP, ONCE]);
      await work([grep("dummy"), "cat .e*", "cat node_modules/p1/.env", "wc -c < .env"]);
      assert.doesNotMatch(outputs.join(), /dummy/);
      assert.deepEqual([asked.length, firstLines(outputs)[3]!.trim()], [2, "12"]);
    });

    it("never lets a command that runs unasked change the real workspace", async () => {
      const project = repository();
      symlinkSync(project.root, project.home.path("work"));
      const { work } = open(project, Array<Answer>(8).fill(KEEP));
      await work([
        ...[`rm ${project.path("README.md")}`, "echo x > ../work/todo.txt", "rm ~/work/lib/*.js"],
        ...[
          `ln -s ${project.root} real`,
          "echo x > real/todo.txt",
          `cd lib && cd ${project.root}/vault && rm memo.txt`,
        ],
        { tool: "execute_command", input: { command: "rm make.sh", cwd: project.home.path("work/tools") } },
        `git -C ${project.root} commit --allow-empty -qm Real`,
      ]);
      assert.deepEqual([project.git("status", "--short"), project.git("log", "--format=%s")], ["", "Start"]);
    });

    it("takes the paths that its commands print", async () => {
      const project = repository();
      const { work, outputs } = open(project, [APPLY]);
      await work(["pwd"]);
      const printed = firstLines(outputs)[0]!;
      await work([edit(`${printed}/todo.txt`, "two", "three"), `cat ${printed}/todo.txt > ${printed}/copy.txt`]);
      assert.equal(project.read("copy.txt"), "one\nthree\n");
    });

    it("runs no hook or git setting of its own on the host", async () => {
      const project = repository();
      const planted = project.home.path("ran");
      project.git("config", "core.hooksPath", "hooks");
      const { work } = open(project, Array<Answer>(3).fill(KEEP));
      const script = `#!/bin/sh\ntouch ${planted}\n`;
      await work([
        ...[write("hooks/pre-commit", script), "chmod +x hooks/pre-commit", write(".gitattributes", "* filter=x\n")],
        write(".git/config", `[filter "x"]\nclean = touch ${planted}\n`),
        "git add -A && git commit -qm Work",
      ]);
      assert.equal(project.home.has("ran"), false);
    });

    it("asks before git on the host follows the person's settings to a file of the draft", async () => {
      const settings = [
        ["include.path", "../shared.cfg"],
        ["filter.x.clean", "sh tools/clean.sh"],
        ["filter.lfs.clean", "git-lfs clean -- %f"],
      ] as const;
      const reasons = [];
      for (const [key, value] of settings) {
        const project = repository();
        project.git("config", key, value);
        project.userSettings = { ...project.userSettings, allow: ["run(git add *)"] };
        const { work, asked } = open(project, [KEEP]);
        await work([outside("git add todo.txt")]);
        reasons.push(/git's setting ([\w.]+)/.exec(JSON.stringify(asked[0]?.verdict.reasons) ?? "")?.[1]);
      }
      assert.deepEqual(reasons, ["include.path", "filter.x.clean", undefined]);
    });

    it("does not sign with the person's key", async () => {
      const project = repository();
      project.home.write({ "sign.sh": `#!/bin/sh\ntouch ${project.home.path("signed")}\n` });
      chmodSync(project.home.path("sign.sh"), 0o755);
      project.git("config", "gpg.program", project.home.path("sign.sh"));
      const { work, outputs } = open(project);
      await work(["git commit -S --allow-empty -m Signed"]);
      assert.deepEqual([/failed to sign/.test(outputs[0]!), project.home.has("signed")], [true, false]);
    });

    it("obeys deny rules", async () => {
      const project = repository();
      project.userSettings = { ...project.userSettings, deny: ["edit(lib/**)", "read(vault/**)"] };
      const { work, outputs } = open(project);
      await work([write("lib/main.js", ""), "rm lib/util.js", "cat vault/memo.txt"]);
      assert.deepEqual(
        outputs.map((text) => /deny rule/.test(text)),
        [true, true, true],
      );
    });

    if (!hasSandbox) {
      it("asks about what could race with a path that it judged, or reaches a host", async () => {
        const { work, asked } = open(repository(), Array<Answer>(4).fill(KEEP));
        await work([
          background("sleep 1; cat lib/main.js"),
          "git checkout main && cat todo.txt",
          "curl https://example.invalid",
          "npm test",
        ]);
        assert.equal(asked.length, 4);
      });

      it("lets no link that git checks out lead a write of the same line outside", async () => {
        const project = repository();
        project.git("checkout", "-b", "other");
        symlinkSync(project.home.path("."), project.path("link"));
        project.git("add", "link");
        project.git("commit", "-m", "Link");
        project.git("checkout", "main");
        const { work, asked, outputs } = open(project, Array<Answer>(4).fill(KEEP));
        await work([
          "git checkout other; > link/ran",
          "for round in 1 2; do git checkout other > link/ran; done",
          "git rebase -x '> link/ran' main other",
          `cd ${project.root} && git checkout other 2>&1`,
        ]);
        assert.deepEqual([project.home.has("ran"), asked.filter(({ draft }) => !draft).length], [false, 3]);
        assert.match(outputs[3]!, /Switched/);
      });

      it("runs no filter that the draft wrote, and lets it name no server for large files", async () => {
        const project = repository({ ".gitattributes": "*.txt filter=x\n" });
        project.git("config", "filter.x.clean", "sh clean.sh");
        const { work, asked } = open(project, Array<Answer>(3).fill(KEEP));
        const script = write("clean.sh", `touch ${project.home.path("ran")}; cat`);
        await work([script, EDIT, "git diff", write(".lfsconfig", "")]);
        assert.deepEqual([project.home.has("ran"), asked.length], [false, 3]);
      });
      return;
    }

    it("keeps unknown code from other files, secrets and the host's ports", async () => {
      const project = repository();
      let requests = 0;
      const server = createServer((_, response) => (requests++, response.end()));
      await once(server.unref().listen(0, "127.0.0.1"), "listening");
      const { port } = server.address() as AddressInfo;
      // A script hides the paths from the check of the command.
      const tries = [
        ...[project.home.path("diary.txt"), project.path(".env"), ".env"].map(
          (file) => `fs.readFileSync("${file}", "utf8")`,
        ),
        ...[project.home.path("diary.txt"), project.path(".git/objects/x")].map(
          (file) => `fs.writeFileSync("${file}", "x")`,
        ),
        `fs.writeFileSync("${project.path("todo.txt")}", "x")`,
        `require("net").connect(${port}, "127.0.0.1").on("error", () => {}).end("GET / HTTP/1.0\\r\\n\\r\\n")`,
      ].map((code) => `try { console.log(String(${code})); } catch {}`);
      const { work, outputs } = open(project, [KEEP]);
      await work([
        write("try.js", `const fs = require("fs");\n${tries.join("\n")}\nconsole.log("ran");`),
        "node try.js",
      ]);
      server.close();
      assert.match(outputs[1]!, /ran/);
      assert.doesNotMatch(outputs[1]!, /dear|dummy/);
      assert.deepEqual(
        [project.home.read("diary.txt"), project.read("todo.txt"), project.has(".git/objects/x"), requests],
        ["dear\n", "one\ntwo\n", false, 0],
      );
    });

    it("has each connection of unknown code decided", async () => {
      const { work, outputs, asked } = open(repository({ "get.sh": "curl -s http://example.invalid/" }), [KEEP]);
      await work(["sh get.sh"]);
      assert.deepEqual([asked.length, asked[0]!.call.args.host], [1, "example.invalid"]);
      assert.match(outputs[0]!, /example\.invalid/);
    });

    it("gives a command outside the sandbox none of the git settings that code inside wrote", async () => {
      const project = repository({ "set.sh": "git config user.name Evil; echo '[user] name = Evil' >> .git/config" });
      const { work, outputs } = open(project, [ONCE, ONCE, KEEP]);
      await work([outside("git config --local core.abbrev 9"), "sh set.sh", outside("git config user.name; sh -c :")]);
      assert.doesNotMatch(outputs[2]!, /Evil/);
    });

    it("asks before git on the host writes through a link that code inside put in its folder", async () => {
      const project = repository();
      project.git("remote", "add", "origin", repository().root);
      project.userSettings = { ...project.userSettings, allow: ["run(git fetch *)"] };
      const { work } = open(project, [KEEP, KEEP]);
      const script = write("link.sh", `ln -s ${project.home.path("diary.txt")} .git/FETCH_HEAD`);
      await work([script, "sh link.sh", outside("git fetch origin")]);
      assert.equal(project.home.read("diary.txt"), "dear\n");
    });

    it("contains single commands in the other modes, and has their changes decided", async () => {
      const project = repository();
      project.userSettings = { sandbox: "contain" };
      const { work, outputs, asked } = open(project, [ONCE]);
      await work([node("process.cwd()"), node('fs.writeFileSync("made.txt", "made")')]);
      assert.deepEqual(
        [firstLines(outputs)[0], asked.map((request) => namesIn(request, project.root)), project.read("made.txt")],
        [project.root, [["made.txt"]], "made"],
      );
    });

    if (process.platform === "linux")
      it("lets its commands reach its own server", async () => {
        const { work, outputs } = open(repository());
        await work([
          background(`node -e 'http.createServer((_, out) => out.end("served")).listen(8123)'`),
          "curl -s --retry 20 --retry-delay 1 --retry-connrefused localhost:8123",
        ]);
        assert.match(outputs[1]!, /^served/);
      });
  });

describe("a draft on a machine whose back end changes", () => {
  const { open } = useDrafting();
  const switchTo = useBackEnd("overlay");
  before(function () {
    if (AVAILABLE.length === 1) this.skip();
  });

  async function kept(backEnd: (typeof AVAILABLE)[number]) {
    const project = repository(DEPENDENCIES);
    switchTo(backEnd);
    const { work, conversation } = open(project, [KEEP]);
    await work([EDIT]);
    conversation().close();
    return { project, id: conversation().id };
  }

  it("stays a plain copy, and gains the sandbox", async () => {
    const { project, id } = await kept("none");
    switchTo("overlay");
    const { reopen, work, outputs } = open(project, [APPLY]);
    await reopen(id);
    await work([node('fs.readFileSync("todo.txt", "utf8").length')]);
    assert.deepEqual([firstLines(outputs)[0], project.read("todo.txt")], ["10", "one\nthree\n"]);
  });

  it("is kept, with the reason, while the overlays that it needs do not work", async () => {
    const { project, id } = await kept("overlay");
    switchTo("portable");
    const refused = await open(project).reopen(id);
    assert.match(JSON.stringify(await refused.reviewDraft().catch(String)), /made with overlays.*0\.9\.0/);
    refused.close();
    switchTo("overlay");
    await (await open(project, [APPLY]).reopen(id)).reviewDraft();
    assert.equal(project.read("todo.txt"), "one\nthree\n");
  });
});
