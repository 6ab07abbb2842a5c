import assert from "node:assert/strict";
import { statSync } from "node:fs";
import path from "node:path";
import { McpServers } from "../../../src/tools/mcp/servers";
import { ServerAccount } from "../../../src/tools/mcp/sign-in";
import { signInFile, type SignInStore } from "../../../src/tools/mcp/sign-in-store";
import { fetchOf } from "../../../src/tools/mcp/web-server";
import { OAuthServer } from "../../support/oauth-server";
import { Project } from "../project";
import { gated } from "./toolbox";

describe("signing in to an MCP server", () => {
  let remote: OAuthServer, apps: McpServers, project: Project, store: SignInStore, notices: string[];
  beforeEach(async () => {
    [remote, project, notices] = [await new OAuthServer().start(), new Project(), []];
    store = signInFile(project.policy().location.store);
    apps = new McpServers(store);
  });
  afterEach(async () => {
    await apps.close();
    remote.close();
  });

  const headers = { "X-Team": "dummy-team" };
  const account = () => new ServerAccount({ name: "kb", url: remote.url, headers }, project.root, store);
  const visit = async (page: URL) => void (await (await fetch(page)).text());
  const signIn = (open = visit, signal = new AbortController().signal) => account().signIn({ open }, signal);

  async function open(url = remote.url) {
    project.userSettings = { mcpServers: { kb: { url, headers } } };
    const options = { roots: [project.root], signal: new AbortController().signal };
    const tools = await apps.tools(project.policy().entries, { ...options, onNotice: (text) => notices.push(text) });
    return { ...gated(tools, undefined, project), names: tools.map(({ name }) => name) };
  }

  it("says how to sign in and begins nothing, works once signed in, and stops at sign-out", async () => {
    assert.deepEqual((await open()).names, []);
    assert.match(notices.join(), /kb are left out: you are not signed in.*assent mcp login kb/);
    assert.deepEqual([remote.authRequests.length, remote.mcpRequests.length], [0, 1]);
    await signIn();
    const box = await open();
    assert.equal(await box.done("kb_lookup"), "found");
    assert.deepEqual([await account().signOut(), await account().signOut()], [true, false]);
    assert.match(await box.failed("kb_lookup"), /assent mcp login kb/);
  });

  it("refreshes a token, and asks for a sign-in when that is refused", async () => {
    await signIn();
    const box = await open();
    for (let round = 0; round < 2; round++) {
      remote.accessTokens.clear();
      assert.equal(await box.done("kb_lookup"), "found");
    }
    remote.accessTokens.clear();
    remote.refreshTokens.clear();
    assert.match(await box.failed("kb_lookup"), /assent mcp login kb/);
    await signIn();
    assert.equal(await box.done("kb_lookup"), "found");
  });

  it("signs in where the server redirects within its origin", async () => {
    const url = `${remote.url}/moved`;
    await new ServerAccount({ name: "kb", url }, project.root, store).signIn(
      { open: visit },
      new AbortController().signal,
    );
    assert.equal(await (await open(url)).done("kb_lookup"), "found");
  });

  it("refreshes once for calls that run side by side", async () => {
    await signIn();
    const box = await open();
    remote.accessTokens.clear();
    assert.deepEqual(await Promise.all([1, 2, 3].map(() => box.done("kb_lookup"))), ["found", "found", "found"]);
  });

  it("gives tokens to no other address, and the server's headers to no authorization server", async () => {
    await signIn();
    assert.deepEqual((await open(`${remote.url}/other`)).names, []);
    assert.ok(remote.mcpRequests.every((sent) => !sent.authorization && sent["x-team"]));
    assert.ok(remote.authRequests.every((sent) => !sent["x-team"]));
  });

  it("keeps them in a private file that the agent must ask to read", async () => {
    await signIn();
    const file = path.join(project.policy().location.store, "sign-ins.json");
    assert.equal(statSync(file).mode & 0o777, 0o600);
    project.userSettings = { allow: ["read(/**)", "run(*)"] };
    const box = gated([], () => "reject", project);
    assert.equal((await box.call("read_file", { path: file })).status, "rejected");
    assert.equal((await box.call("execute_command", { command: `cat ${file}` })).status, "rejected");
  });

  it("ignores a redirect without its state, and closes the listener", async () => {
    let listener = "";
    await signIn(async (page) => {
      listener = page.searchParams.get("redirect_uri")!;
      for (const query of ["?code=x", "?code=x&state=other"]) assert.equal((await fetch(listener + query)).status, 400);
      await visit(page);
    });
    assert.deepEqual((await open()).names, ["kb_lookup"]);
    await assert.rejects(fetch(listener));
  });

  it("keeps the earlier sign-in when a new one is refused or cancelled", async () => {
    await signIn();
    remote.refuses = true;
    await assert.rejects(signIn(), /sign-in to kb failed: access_denied/);
    const stop = new AbortController();
    await assert.rejects(
      signIn(async () => stop.abort(), stop.signal),
      /cancelled/,
    );
    assert.deepEqual((await open()).names, ["kb_lookup"]);
  });

  it("opens only web addresses, and follows an https server to no plain one", async () => {
    remote.page = "vscode://publisher.extension/page";
    await assert.rejects(
      signIn(async () => assert.fail("It was opened.")),
      /named an address with vscode:/,
    );
    await assert.rejects(fetchOf({ name: "kb", url: "https://127.0.0.1/mcp" })(remote.url), /Assent needs https:/);
  });
});
