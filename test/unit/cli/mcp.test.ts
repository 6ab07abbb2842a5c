import assert from "node:assert/strict";
import { OAuthServer } from "../../support/oauth-server";
import { Cli, DONE } from "./cli";

describe("assent mcp", () => {
  const cli = new Cli();
  let remote: OAuthServer;
  beforeEach(async () => void (remote = await new OAuthServer().start()));
  afterEach(() => remote.close());

  it("signs in only to an accepted server, whose tools a run then has, and signs out", async () => {
    cli.project.write({ ".mcp.json": JSON.stringify({ mcpServers: { kb: { type: "http", url: remote.url } } }) });
    const early = await cli.run("mcp", "login", "kb");
    assert.deepEqual([early.code, remote.mcpRequests.length], [2, 0]);
    assert.match(early.stderr, /assent accept/);
    await cli.run("accept", "--all");
    cli.model.script(DONE);
    const without = await cli.run("run", "go");
    assert.equal(without.code, 0);
    assert.match(without.stderr + without.stdout, /assent mcp login kb/);

    const login = cli.start(["mcp", "login", "kb"]);
    await login.sees("\n");
    assert.match(await (await fetch(login.stdout.trim())).text(), /go back to Assent/);
    assert.equal(await login.code, 0);
    cli.model.script({ calls: [{ tool: "kb_lookup", input: {} }] }, DONE);
    await cli.run("run", "go", "--allow", "kb_lookup");
    assert.deepEqual(cli.model.toolResults, ["found"]);

    assert.match((await cli.run("mcp", "logout", "kb")).stdout, /Signed out of kb/);
    assert.ok(!cli.home.read(".assent/sign-ins.json").includes([...remote.accessTokens][0]!));
  });
});
