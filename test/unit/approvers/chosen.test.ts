import assert from "node:assert/strict";
import { eventually } from "../../support/eventually";
import { Cli, DONE, writes } from "../cli/cli";
import { SlackServer } from "./slack-server";

describe("a backend chosen with --approval", () => {
  const cli = new Cli();

  async function run(...flags: string[]) {
    cli.model.script(writes("a.txt"), DONE);
    cli.home.write({ "list.cjs": 'process.on("exit", () => console.log(Object.keys(require.cache).join()));' });
    cli.program.splice(1, 0, "--require", cli.home.path("list.cjs"));
    const { stdout } = await cli.run("run", "write it", "--daemon", ...flags);
    const clients = stdout.match(/(?<=dist.)(slack|telegram|discord|webhook|dashboard)(?=-)/g);
    return { clients: clients ?? [], wrote: cli.project.has("a.txt") };
  }

  for (const [name, wrote] of Object.entries({ console: false, plan: false, "accept-edits": true, none: true })) {
    it(`${name} loads no client, and ${wrote ? "writes" : "does not write"} unasked`, async () => {
      assert.deepEqual(await run("--approval", name), { clients: [], wrote });
    });
  }

  for (const name of ["slack", "telegram", "discord", "webhook"]) {
    it(`${name} loads its own client, and no other`, async () => {
      assert.deepEqual(await run("--approval", name), { clients: [name], wrote: false });
    });
  }

  for (const [timeout, hasDeadline] of Object.entries({ 300: true, none: false })) {
    it(`slack takes --approval-timeout ${timeout}`, async () => {
      const slack = await new SlackServer().start();
      try {
        cli.variables = { ...slack.variables, SLACK_APPROVERS: "UALICE" };
        const running = run("--approval", "slack", "--approval-timeout", timeout);
        const shown = await eventually(() => slack.shown()[0] ?? assert.fail("Nothing was posted."));
        await slack.answer(shown, "once");
        assert.deepEqual([(await running).wrote, shown.text.includes("With no answer")], [true, hasDeadline]);
      } finally {
        slack.close();
      }
    });
  }
});
