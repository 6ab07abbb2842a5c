import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { userInfo } from "node:os";
import { Cli, DONE, runs, writes } from "./cli";

const BUILD = `node -e 'fs.mkdirSync("dist"); fs.writeFileSync("dist/out.js", "built")'`;
const COMMIT = "git add -A && git -c user.name=T -c user.email=t@example.com commit -qm 'Add b'";
const ASKED = "Apply? [";

describe("drafts on the command line", function () {
  this.timeout(60_000);
  const cli = new Cli();
  const git = (args: string[], input?: string) =>
    execFileSync("git", ["-c", "user.name=T", "-c", "user.email=t@example.com", ...args], {
      cwd: cli.project.root,
      encoding: "utf8",
      input,
    });
  const drafts = async () =>
    (await cli.run("draft", "list", "--json")).stdout
      .split("\n")
      .filter(Boolean)
      .map((line) => JSON.parse(line));
  const inTerminal = () => cli.inTerminal("run", "go", "--mode", "draft");

  async function leave(...turns: (typeof DONE)[]) {
    cli.model.script(...turns, DONE);
    const { code, stderr } = await cli.run("run", "go", "--mode", "draft");
    assert.equal(code, 0, stderr);
    return /assent draft apply (\S+)/.exec(stderr)![1]!;
  }

  async function leaveConflicting() {
    const id = await leave(writes("a", "one\ndraft\n"), writes("b"));
    cli.project.write({ a: "one\nmine\n" });
    return id;
  }

  beforeEach(() => {
    cli.project.write({ ".gitignore": "dist/\n", a: "one\ntwo\n" });
    for (const args of [
      ["init", "-q"],
      ["add", "."],
      ["commit", "-qm", "Start"],
    ])
      git(args);
  });

  describe("with nobody there", () => {
    it("leaves a draft, which is listed, applied with no model, and undone", async () => {
      const id = await leave(writes("b"), runs("rm a"), runs(BUILD));
      assert.equal(git(["status", "--short", "--ignored"]), "");
      assert.match(
        (await cli.run("draft", "list")).stdout,
        new RegExp(`${id} +waiting .* 2 files and 1 git-ignored path +[\\d.]+ [kM]?B +go`),
      );
      assert.equal((await cli.run("draft", "apply")).code, 3);
      cli.home.write({ ".assent/config.yaml": "" });
      const { code, stderr } = await cli.run("draft", "apply", "--yes");
      assert.deepEqual(
        [code, git(["status", "--short", "--ignored"]), await drafts()],
        [0, " D a\n?? b\n", []],
        stderr,
      );
      await cli.run("undo", "--yes");
      assert.equal(git(["status", "--short", "--ignored"]), "");
    });

    it("says that a draft holds only a stash, and has the agent restore it", async () => {
      cli.model.script(writes("w"), runs("git -c user.name=T -c user.email=t@example.com stash -u"), DONE);
      const { stderr } = await cli.run("run", "go", "--mode", "draft");
      assert.match(stderr, /holds only a stash[^]*draft review \S+ +has the agent restore/);
      assert.doesNotMatch(stderr, /draft (diff|apply)/);
      for (const words of [["list"], ["diff"], ["apply", "--yes"]])
        assert.match((await cli.run("draft", ...words)).stderr, /only a stash.*assent draft review/);
      cli.model.script(runs("git stash pop"), DONE);
      await cli.run("draft", "review");
      await cli.run("draft", "apply", "--yes");
      assert.equal(git(["status", "--short"]), "?? w\n");
    });

    it("says what an undo does to the branch, and refuses before it asks", async () => {
      const [start, branch] = [git(["rev-parse", "--short=7", "HEAD"]), git(["branch", "--show-current"])].map((text) =>
        text.trim(),
      );
      await leave(writes("b"), runs(COMMIT));
      await cli.run("draft", "apply", "--yes");
      const asked = await cli.run("undo");
      assert.ok(
        asked.stdout.endsWith(`1 file:\n  created b\nThe branch ${branch} moves back to ${start}.\n`),
        asked.stdout,
      );
      assert.deepEqual([git(["log", "--format=%s"]), git(["status", "--short"])], ["Add b\nStart\n", ""]);
      assert.match((await cli.run("undo", "--yes")).stdout, /Restored 1 file\. The branch \w+ moved back/);
      await cli.run("undo", "--redo", "--yes");
      git(["commit", "--allow-empty", "-qm", "Later"]);
      const { code, stdout, stderr } = await cli.run("undo");
      assert.deepEqual([code, stdout, cli.project.has("b")], [1, "", true]);
      assert.match(stderr, /has moved since\.\n.*Nothing was undone/);
    });

    it("leaves a new branch out of an undo and of its redo", async () => {
      await leave(writes("b"), runs(`git switch -qc topic && ${COMMIT}`));
      await cli.run("draft", "apply", "--yes");
      assert.match(
        (await cli.run("undo", "--yes")).stdout,
        /created b\nThe new branch topic stays\.\nRestored 1 file\./,
      );
      git(["branch", "-f", "topic", "HEAD"]);
      const { code, stdout } = await cli.run("undo", "--redo", "--yes");
      assert.deepEqual([code, cli.project.has("b")], [0, true]);
      assert.match(stdout, /changed 1 file:\n {2}deleted b\nRestored 1 file\.\n$/);
    });

    it("prints a diff that git can apply", async () => {
      cli.project.write({ crlf: "x\r\ny\r\n" });
      await leave(
        runs(`printf 'x\\r\\nz\\r\\n' > crlf; printf end > 'b c'; rm a; printf '\\0\\377' > bin`),
        runs(BUILD),
      );
      const { stdout } = await cli.run("draft", "diff");
      assert.match(stdout, /^# bin \(new/m);
      assert.match(stdout, /^# dist.*not written/m);
      git(["apply", "--whitespace=nowarn"], stdout);
      assert.deepEqual(
        [cli.project.read("crlf"), cli.project.read("b c"), cli.project.has("a")],
        ["x\r\nz\r\n", "end", false],
      );
    });

    it("brings output along and leaves files out, by names that the draft has", async () => {
      await leave(writes("b"), writes("c"), runs(BUILD));
      const wrong = await cli.run("draft", "apply", "--yes", "--with", "build");
      assert.deepEqual([wrong.code, cli.project.has("b")], [2, false]);
      assert.match(wrong.stderr, /It has: dist/);
      await cli.run("draft", "apply", "--yes", "--with", "dist/", "--without", "c");
      assert.deepEqual(
        ["b", "c", "dist/out.js"].map((file) => cli.project.has(file)),
        [true, false, true],
      );
    });

    it("takes the newest draft, or the one that a part of an id names", async () => {
      const [first, second] = [await leave(writes("b")), await leave(writes("c"))];
      assert.match((await cli.run("draft", "diff")).stdout, /b\/c/);
      for (const id of [first.slice(0, 4), "none", ""])
        assert.equal((await cli.run("draft", "discard", id, "--yes")).code, 2);
      assert.equal((await cli.run("draft", "discard", first.slice(-8))).code, 3);
      await cli.run("draft", "discard", first.slice(-8), "--yes");
      assert.deepEqual(
        (await drafts()).map(({ id }) => id),
        [second],
      );
    });

    it("undoes an older draft that was applied last", async () => {
      const [first] = [await leave(writes("b")), await leave(writes("c"))];
      await cli.run("draft", "apply", first, "--yes");
      assert.equal(cli.project.has("b"), true);
      await cli.run("undo", "--yes");
      assert.equal(cli.project.has("b"), false);
    });

    it("writes nothing on a conflict, and says how to go on", async () => {
      const id = await leaveConflicting();
      const { code, stderr } = await cli.run("draft", "apply", "--yes");
      assert.deepEqual([code, cli.project.read("a"), cli.project.has("b")], [1, "one\nmine\n", false]);
      assert.match(stderr, new RegExp(`\n  a\n.*assent draft review ${id}`));
      assert.equal((await cli.run("draft", "apply", "--yes", "--without", "a")).code, 0);
      assert.deepEqual([cli.project.read("a"), cli.project.has("b")], ["one\nmine\n", true]);
    });

    for (const backend of ["agent", "slack", "presentation", "secure"]) {
      it(`takes --yes as the answer under the backend ${backend}`, async () => {
        await leave(writes("b"));
        const asked = cli.model.requests.length;
        cli.configure(`approval: ${JSON.stringify({ backend, approvers: [userInfo().username] })}\n`);
        const { code, stderr } = await cli.run("draft", "apply", "--yes");
        assert.deepEqual([code, cli.project.has("b"), cli.model.requests.length], [0, true, asked], stderr);
      });
    }

    it("takes no --yes from an account that the secure backend does not list", async () => {
      await leave(writes("b"));
      cli.configure("approval: { backend: secure, approvers: [someone-else] }\n");
      assert.deepEqual([(await cli.run("draft", "apply", "--yes")).code, cli.project.has("b")], [1, false]);
    });

    it("leaves out and names a file that a deny rule now stops", async () => {
      await leave(writes("b"), writes("c"));
      cli.configure("deny: [edit(b)]\n");
      assert.match((await cli.run("draft", "apply", "--yes")).stderr, /Left out, since .*: b\./);
      assert.equal(git(["status", "--short"]), "?? c\n");
    });

    it("has the reviewer model answer", async () => {
      cli.model.script(writes("b"), DONE, { text: "DENY: name it c" }, runs("mv b c"), DONE, { text: "APPROVE" });
      const { code, stderr } = await cli.run("run", "go", "--mode", "draft", "--approval", "agent");
      assert.deepEqual([code, git(["status", "--short"])], [0, "?? c\n"], stderr);
    });

    it("tells a reviewer of no write to git-ignored output", async () => {
      cli.model.script(writes("b"), runs(BUILD), DONE, { text: "APPROVE" });
      await cli.run("run", "go", "--mode", "draft", "--approval", "agent");
      const shown: string = cli.model.requests.at(-1)!.body.messages.at(-1).content;
      assert.deepEqual([shown.match(/dist/g)!.length, git(["status", "--short", "--ignored"])], [1, "?? b\n"], shown);
      assert.match(shown, /not written\n {2}- dist/);
    });

    it("names the draft in its JSON", async () => {
      cli.model.script(writes("b"), DONE);
      const { stdout } = await cli.run("run", "go", "--mode", "draft", "--json");
      const { draft } = JSON.parse(stdout.trim().split("\n").at(-1)!);
      assert.deepEqual(draft, { id: (await drafts())[0].id, status: "waiting" });
    });

    it("names the draft of a run that fails", async () => {
      cli.model.script(writes("b"), { error: { status: 400, message: "No." } });
      const { code, stderr } = await cli.run("run", "go", "--mode", "draft");
      assert.deepEqual([code, stderr.includes(`assent draft apply ${(await drafts())[0].id}`)], [1, true]);
    });

    it("names the output that contained commands left", async () => {
      cli.model.script(runs(BUILD), DONE);
      assert.match((await cli.run("run", "go", "--sandbox", "contain")).stderr, /1 git-ignored path/);
      const bare = await cli.run("draft", "apply", "--yes");
      assert.deepEqual([bare.code, bare.stderr.includes("--with PATH")], [1, true]);
      await cli.run("draft", "apply", "--yes", "--with", "dist");
      assert.equal(cli.project.read("dist/out.js"), "built");
    });

    it("works where a folder on the PATH holds the workspace and the store", async () => {
      const home = cli.home.path("me");
      cli.variables = {
        HOME: home,
        ASSENT_HOME: cli.home.path(".assent"),
        PATH: `${process.env.PATH}:${cli.home.root}`,
      };
      cli.home.write({ "me/diary": "dear" });
      await leave(
        runs(
          `node -e 'for (const f of ["../.assent/config.yaml", "../me/diary"]) console.log(fs.existsSync(f)); fs.writeFileSync("b", ""); fs.writeFileSync("../c", "")'`,
        ),
      );
      assert.match(cli.model.toolResults[0]!, /^false\nfalse\n/);
      assert.deepEqual([cli.project.has("b"), cli.home.has("c")], [false, false]);
    });

    it("says nothing of a draft that has no changes", async () => {
      cli.model.script(runs("node -e 0"), DONE);
      assert.doesNotMatch((await cli.run("run", "go", "--mode", "draft")).stderr, /assent draft/);
    });
  });

  describe("in a terminal", () => {
    it("asks once, with the diff and the commits, and writes what was chosen", async () => {
      cli.model.script(writes("b"), runs(COMMIT), writes("c"), runs(BUILD), DONE);
      const terminal = inTerminal();
      for (const text of ["The draft is ready: 2 files, 1 commit", "│ +new", "Add b", "Git-ignored, and not written"])
        await terminal.sees(text);
      await terminal.answers(ASKED, "x c");
      await terminal.sees("1 of 2 files");
      await terminal.answers(ASKED, "b dist");
      await terminal.sees("Git-ignored, and brought along");
      await terminal.answers(ASKED, "y");
      await terminal.sees("1 commit went onto");
      assert.equal(await terminal.code, 0);
      assert.deepEqual(
        ["b", "c", "dist/out.js"].map((file) => cli.project.has(file)),
        [true, false, true],
      );
    });

    it("sends feedback, and then shows what changed since", async () => {
      cli.model.script(writes("b", "first\n"), DONE, writes("c", "second\n"), DONE);
      const terminal = inTerminal();
      await terminal.answers(ASKED, "n add c too");
      await terminal.sees("1 file changed since the last look");
      await terminal.sees(ASKED);
      assert.deepEqual(terminal.screen.match(/\+(first|second)/g), ["+first", "+second"]);
      terminal.type("w\r");
      await terminal.sees("+first");
      await terminal.answers(ASKED, "y");
      assert.deepEqual([await terminal.code, git(["status", "--short"])], [0, "?? b\n?? c\n"]);
      assert.match(JSON.stringify(cli.model.requests.at(-1)), /add c too/);
    });

    it("keeps it on Enter, and discards it only once that is confirmed", async () => {
      cli.model.script(writes("b"), DONE);
      const first = inTerminal();
      await first.answers(ASKED, "d");
      await first.answers("[y/N]", "");
      await first.answers(ASKED, "");
      await first.sees("assent draft apply");
      assert.deepEqual([await first.code, (await drafts()).length], [0, 1]);
      const second = cli.inTerminal("draft", "apply");
      await second.answers(ASKED, "d");
      await second.answers("[y/N]", "y");
      assert.deepEqual([await second.code, await drafts(), cli.project.has("b")], [0, [], false]);
    });

    it("keeps out with --yes what was left out before", async () => {
      cli.model.script(writes("b"), writes("c"), DONE);
      const terminal = inTerminal();
      await terminal.answers(ASKED, "x c");
      await terminal.answers(ASKED, "");
      await terminal.code;
      assert.match((await cli.run("draft", "apply", "--yes")).stderr, /Left out, as in its last review: c\./);
      assert.equal(git(["status", "--short"]), "?? b\n");
    });

    it("names the draft on Ctrl-C, and refuses to change it until then", async () => {
      cli.model.script(writes("b"), runs("echo began; sleep 60"));
      const terminal = inTerminal();
      await terminal.sees("    began");
      assert.match((await cli.run("draft", "diff")).stdout, /\+new/);
      assert.equal((await cli.run("draft", "discard", "--yes")).code, 1);
      terminal.type("\x03");
      await terminal.sees("assent draft apply");
      assert.deepEqual([await terminal.code, (await drafts()).length], [130, 1]);
    });

    it("offers no Apply over a conflict, and says how to go on", async () => {
      await leaveConflicting();
      const terminal = cli.inTerminal("draft", "apply");
      await terminal.answers("What now? [x/d/N]", "y");
      await terminal.answers("What now? [x/d/N]", "");
      await terminal.sees("assent draft review");
      assert.deepEqual([await terminal.code, cli.project.has("b")], [1, false]);
    });

    it("has the agent resolve a conflict", async () => {
      await leaveConflicting();
      cli.model.script(runs("printf 'one\\nboth\\n' > a"), DONE);
      const terminal = cli.inTerminal("draft", "review");
      await terminal.answers("Bring up to date? [", "y");
      await terminal.answers(ASKED, "y");
      assert.deepEqual([await terminal.code, cli.project.read("a"), cli.project.has("b")], [0, "one\nboth\n", true]);
    });

    it("goes on in Draft mode with an unreviewed draft, unless a flag names a mode", async () => {
      await leave(writes("b"));
      cli.configure("default_mode: bypass\n");
      cli.model.script(writes("c"), DONE);
      const { code, stderr } = await cli.run("run", "--continue", "go on");
      assert.deepEqual([code, git(["status", "--short"]), (await drafts())[0].files], [0, "", 2], stderr);
      assert.match(stderr, /goes on in Draft mode/);

      cli.model.script(writes("d"), DONE);
      const terminal = cli.inTerminal("run", "--continue", "--mode", "default", "more");
      await terminal.sees("It writes in the draft.");
      await terminal.answers("Approve? [", "y");
      await terminal.answers(ASKED, "");
      await terminal.code;

      cli.model.script(DONE);
      const trusting = await cli.run("run", "--continue", "--trust", "thanks");
      assert.match(trusting.stderr, /draft will be applied without a review/);
      assert.equal(git(["status", "--short"]), "?? b\n?? c\n?? d\n");
    });

    it("says that Bypass applies a draft, only while one waits", async () => {
      cli.model.script(writes("b"), DONE);
      const terminal = cli.inTerminal("chat", "go", "--mode", "draft");
      await terminal.answers(ASKED, "");
      await terminal.answers("Draft > ", "/mode bypass");
      await terminal.answers("draft will be applied without a review. Allow all", "n");
      await terminal.answers("Draft > ", "/review");
      await terminal.answers(ASKED, "y");
      await terminal.answers("Draft > ", "/mode bypass");
      await terminal.sees("Allow all");
      assert.doesNotMatch(terminal.screen.slice(terminal.screen.lastIndexOf(ASKED)), /without a review/);
    });

    it("chats across drafts and rounds", async () => {
      cli.model.script(writes("b"), DONE, writes("c"), DONE, writes("d"), DONE);
      const terminal = cli.inTerminal("chat", "go", "--mode", "draft");
      await terminal.answers(ASKED, "y");
      await terminal.answers("Draft > ", "more");
      await terminal.sees("The draft is ready: 1 file");
      await terminal.answers(ASKED, "");
      await terminal.answers("Draft > ", "and more");
      await terminal.answers(ASKED, "");
      await terminal.answers("Draft > ", "/review");
      await terminal.sees("The draft is ready: 2 files");
      await terminal.answers(ASKED, "y");
      await terminal.answers("Draft > ", "/exit");
      assert.deepEqual(
        [await terminal.code, git(["status", "--short"]), await drafts()],
        [0, "?? b\n?? c\n?? d\n", []],
      );
    });
  });
});
