import assert from "node:assert/strict";
import { eventually } from "../../support/eventually";
import { assertEnded, pidsIn } from "../tools/processes";
import { Cli, DONE, runs } from "./cli";

const SLEEP = "sh -c 'echo pid $$ >> pids; exec sleep 30' >/dev/null 2>&1";
const FAMILY = [
  `${SLEEP} &`,
  `(trap '' TERM; ${SLEEP}) &`,
  `env -i setsid ${SLEEP} &`,
  `(setsid ${SLEEP} &)`,
  `(set -m; env -i ${SLEEP} &)`,
  "echo pid $$ >> pids; wait",
];

describe("what Assent started, when it is killed outright", function () {
  this.timeout(60_000);
  before(function () {
    if (process.platform !== "linux") this.skip();
  });
  const cli = new Cli();
  beforeEach(() => cli.project.write({ "family.sh": FAMILY.join("\n"), pids: "" }));
  const started = (count: number) =>
    eventually(() => assert.equal(pidsIn(cli.project.read("pids")).length, count), 30_000);

  async function assertAllEnd(count = FAMILY.length, ...flags: string[]) {
    const { child } = cli.start(["run", "go", "--trust", ...flags]);
    await started(count);
    child.kill("SIGKILL");
    await assertEnded(cli.project.read("pids"), count);
  }

  it("ends a command with its children, also those in another group or session", async () => {
    cli.model.script(runs("bash family.sh"));
    await assertAllEnd();
  });

  it("ends a background job, execute_code, and the daemon of an earlier command", async () => {
    const code = 'require("child_process").execSync("bash family.sh")';
    cli.model.script(runs(`setsid -f ${SLEEP}; until [ -s pids ]; do :; done`), runs("bash family.sh", true), {
      calls: [{ tool: "execute_code", input: { language: "javascript", code } }],
    });
    await assertAllEnd(2 * FAMILY.length + 1);
  });

  it("ends an MCP server that ignores the end of its input", async () => {
    cli.configure(`mcp_servers:\n  stuck: { command: bash, args: [family.sh], cwd: ${cli.cwd} }\n`);
    await assertAllEnd();
  });

  it("ends an ACP agent", async () => {
    cli.configure("agents:\n  stuck: { command: bash, args: [family.sh] }\n");
    await assertAllEnd(FAMILY.length, "--agent", "stuck");
  });

  it("leaves another Assent's command alone", async () => {
    const waits = "echo pid $$ > other; until [ -e go ]; do sleep 0.1; done; echo survived";
    cli.model.script(runs(waits), runs("bash family.sh"), DONE);
    const other = cli.start(["run", "go", "--trust"]);
    await eventually(() => assert.ok(cli.project.has("other")), 30_000);
    await assertAllEnd();
    cli.project.write({ go: "" });
    assert.equal(await other.code, 0);
    assert.match(cli.model.toolResults[0]!, /^survived/);
  });
});
