import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import type { Answer, ApprovalRequest } from "../../../src/gate/approver";
import type { AgentContext } from "../../../src/gate/context";
import { eventually } from "../../support/eventually";
import { Project } from "../project";
import { useVariables } from "../sandbox/contained";
import { openGate } from "./open-gate";

type Reply = Answer["choice"] | "detour";

const node = (code: string) => `node -e 'const fs = require("fs"); ${code}'`;
const REWRITE = node('fs.writeFileSync("todo.txt", "new"); fs.rmSync("README.md"); console.log("rewrote")');
const BUILD = node('fs.mkdirSync("dist", { recursive: true }); fs.appendFileSync("dist/app.js", "built;")');

/** A gate whose person gives these replies in turn. */
function setUp(
  settings: Record<string, unknown>,
  replies: Reply[] = [],
  hasSandbox = true,
  screen?: AgentContext["screen"],
) {
  const project = new Project({ ".gitignore": ".env\ndist/\n" });
  execFileSync("git", ["init", "--quiet"], { cwd: project.root });
  project.userSettings = settings;
  const asked: ApprovalRequest[] = [];
  const edits = new Map<string, string | null>();
  const ask = async (request: ApprovalRequest): Promise<Answer> => {
    const reply = replies[asked.push(request) - 1] ?? assert.fail("It asked too often.");
    if (reply === "detour") request.detour!.take();
    // An answer that comes after a detour must count for nothing.
    return { choice: reply === "detour" ? "once" : reply };
  };
  const warnings: string[] = [];
  const opened = openGate(
    project,
    { ask, edits: () => edits, warn: (text) => warnings.push(text) },
    { hasSandbox },
    { screen },
  );
  stops.push(opened.stop);
  const run = (command: string, more = {}) => opened.call("execute_command", { command, ...more });
  const isUntouched = () => project.read("todo.txt") === "one\ntwo\n" && project.has("README.md");
  return { ...opened, project, asked, edits, warnings, run, isUntouched };
}

const stops: AbortController[] = [];

describe("contained commands in the gate", () => {
  const setVariables = useVariables();
  afterEach(() => stops.splice(0).forEach((stop) => stop.abort()));

  describe("Preview", () => {
    it("writes the very changes that were shown, without a second run, and they can be undone", async () => {
      const { project, run, asked, journal, decided } = setUp({}, ["detour", "once"]);
      const outcome = await run(node('fs.writeFileSync("todo.txt", String(Math.random())); console.log("drawn")'));
      assert.equal(project.read("todo.txt"), asked[1].changes!.files[0].after);
      assert.match(asked[1].attachment!.text, /drawn/);
      assert.match(outcome.text, /drawn/);
      assert.deepEqual(
        decided.map(({ result }) => result),
        ["contained", "approved"],
      );
      await journal.undo();
      assert.equal(project.read("todo.txt"), "one\ntwo\n");
    });

    it("leaves no trace when rejected, and the model does not get the output", async () => {
      const { project, run, isUntouched } = setUp({}, ["detour", "reject"]);
      const outcome = await run(`${BUILD} && ${REWRITE}`);
      assert.deepEqual([outcome.status, isUntouched(), project.has("dist")], ["rejected", true, false]);
      assert.doesNotMatch(outcome.text, /rewrote/);
    });

    it("is reviewed in accept-edits too, with git-ignored output, and a file can be left out", async () => {
      const { project, run, edits, asked } = setUp({ defaultMode: "accept_edits" }, ["detour", "once"]);
      edits.set(project.path("todo.txt"), null);
      await run(`${BUILD} && ${node('fs.writeFileSync("todo.txt", "new")')}`);
      assert.equal(asked[1].always, undefined);
      assert.deepEqual([project.read("todo.txt"), project.read("dist/app.js")], ["one\ntwo\n", "built;"]);
    });

    it("shows that nothing changed, and leads back to the command", async () => {
      const { project, run, asked } = setUp({}, ["detour", "detour", "once"]);
      await run(node('fs.existsSync("../me/diary.txt") && fs.writeFileSync("seen", "")'));
      assert.deepEqual(
        asked.map(({ detour, verdict }) => [detour?.kind, verdict.reasons[0].action === "changed no file"]),
        [
          ["preview", false],
          ["back", true],
          ["preview", false],
        ],
      );
      assert.ok(project.has("seen"));
    });

    it("counts as done, and is not asked again, where only tidying up fails", async () => {
      const { project, run, workspace, warnings } = setUp({}, ["detour", "once"]);
      const openPreview = workspace.openPreview.bind(workspace);
      workspace.openPreview = async (hiding) => {
        const draft = await openPreview(hiding);
        const close = draft.close.bind(draft);
        draft.close = (stays) => close(stays).then(() => Promise.reject(new Error("The disk is full.")));
        return draft;
      };
      assert.deepEqual([(await run(REWRITE)).status, project.read("todo.txt")], ["done", "new"]);
      assert.match(warnings.join(), /could not tidy up.*disk is full/);
    });

    it("cannot write what a deny rule forbids", async () => {
      const { run, isUntouched } = setUp({ deny: ["edit(todo.txt)"] }, ["detour"]);
      assert.deepEqual([(await run(REWRITE)).status, isUntouched()], ["denied", true]);
    });

    it("is not offered where the sandbox is off or broken, or the command needs the host", async () => {
      const cases = [
        [setUp({ sandbox: "off" }, ["reject"]), REWRITE],
        [setUp({ sandbox: "contain" }, ["reject"], false), REWRITE],
        [setUp({ sandbox: "contain" }, ["reject"]), "git push"],
      ] as const;
      for (const [{ run, asked }, command] of cases)
        assert.deepEqual([(await run(command)).status, asked[0].detour], ["rejected", undefined]);
    });
  });

  describe("contain", () => {
    const CONTAIN = { sandbox: "contain" };

    it("asks nothing where nothing changed", async () => {
      const { run, decided } = setUp(CONTAIN);
      const { status, text } = await run(node("console.log(6 * 7)"));
      assert.deepEqual([status, text.split("\n")[0], decided[0].result], ["done", "42", "contained"]);
    });

    it("asks once about what changed, and a grant for those edits spares the next review", async () => {
      const { project, run, asked } = setUp({ ...CONTAIN, saveGrants: "personal" }, ["always"]);
      for (const name of ["a", "b"]) await run(node(`fs.writeFileSync("lib/${name}.js", "")`));
      assert.deepEqual([asked[0].verdict.always, project.has("lib/b.js")], [["edit(lib/**)"], true]);
    });

    it("lets accept-edits write, but asks about a deleted or protected file", async () => {
      const { project, run, asked } = setUp({ ...CONTAIN, defaultMode: "accept_edits" }, ["reject", "reject"]);
      await run(node('fs.writeFileSync("lib/main.js", "new")'));
      assert.deepEqual([asked.length, project.read("lib/main.js")], [0, "new"]);
      await run(node('fs.rmSync("README.md")'));
      await run(node('fs.mkdirSync(".vscode"); fs.writeFileSync(".vscode/tasks.json", "{}")'));
      assert.deepEqual([asked.length, project.has("README.md"), project.has(".vscode")], [2, true, false]);
    });

    for (const defaultMode of ["plan", "dont_ask"]) {
      it(`gives the output and discards the changes in ${defaultMode}`, async () => {
        const { run, isUntouched } = setUp({ ...CONTAIN, defaultMode });
        assert.match((await run(REWRITE)).text, /rewrote[^]*were discarded/);
        assert.ok(isUntouched());
      });
    }

    it("holds git-ignored output for later commands, until keep_output is approved", async () => {
      const { project, run, call } = setUp({ ...CONTAIN, defaultMode: "accept_edits" }, ["reject", "once"]);
      await run(BUILD);
      await run(BUILD);
      assert.match((await run("cat dist/app.js")).text, /^built;built;/);
      assert.deepEqual([(await call("keep_output")).status, project.has("dist")], ["rejected", false]);
      await call("keep_output");
      assert.equal(project.read("dist/app.js"), "built;built;");
    });

    it("asks as usual under an ask rule, and when the model wants to leave the sandbox", async () => {
      const { run, asked } = setUp({ ...CONTAIN, ask: ["run(python3 *)"] }, ["reject", "reject"]);
      await run("python3 -c 1");
      await run(REWRITE, { uncontained: true });
      assert.deepEqual(
        asked.map(({ call }) => call.tool),
        ["execute_command", "execute_command"],
      );
    });

    it("stays contained where a person overrules a guardrail", async () => {
      const objections = ["It may touch the diary."];
      const { project, run, asked } = setUp(CONTAIN, ["once"], true, async () => objections.pop());
      const { text } = await run(node('console.log(fs.existsSync("../me/diary.txt"))'));
      assert.deepEqual(
        [asked[0].verdict.reasons[0].action, project.home.has("diary.txt")],
        ["may break a guardrail", true],
      );
      assert.match(text, /^false/);
    });

    it("asks as usual, or refuses as its mode does, where the sandbox does not start", async () => {
      const { project, run, asked, isUntouched } = setUp(CONTAIN, ["reject", "once"]);
      project.home.write({ "bin/bwrap": "" });
      setVariables({ PATH: `${project.home.path("bin")}:${process.env.PATH}` });
      assert.deepEqual([(await run(REWRITE)).status, isUntouched()], ["rejected", true]);
      assert.deepEqual([asked[0].call.tool, asked[0].detour], ["execute_command", undefined]);
      assert.deepEqual([(await run(REWRITE)).status, isUntouched()], ["done", false]);
      const planning = setUp({ ...CONTAIN, defaultMode: "plan" });
      assert.deepEqual([(await planning.run(REWRITE)).status, planning.isUntouched()], ["denied", true]);
    });

    it("does not bring back an untracked file that the user deleted while the command rewrote it", async () => {
      const { project, run, live, workspace } = setUp({ ...CONTAIN, defaultMode: "accept_edits" });
      const waits = 'setInterval(() => fs.existsSync("/tmp/go") && process.exit(), 10)';
      const running = run(node(`fs.appendFileSync("todo.txt", "more"); console.log("written"); ${waits}`));
      await eventually(() => assert.match(live.join(""), /written/));
      rmSync(project.path("todo.txt"));
      writeFileSync(workspace.draft!.stored.at("tmp", "go"), "");
      assert.match((await running).text, /todo.txt changed/);
      assert.equal(project.has("todo.txt"), false);
    });

    it("needs consent where a workspace sets it", () => {
      const { project, policy } = setUp({});
      project.settings({ "assent.sandbox": "contain" });
      policy.refresh();
      assert.deepEqual([policy.get("sandbox"), policy.unreviewed.length], ["preview", 1]);
    });
  });
});
