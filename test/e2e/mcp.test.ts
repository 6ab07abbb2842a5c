import assert from "node:assert/strict";
import { Folder } from "../support/folder";
import { OAuthServer } from "../support/oauth-server";
import { useSession } from "../support/use-session";

describe("an MCP server that needs a sign-in", () => {
  const session = useSession({ fresh: true, settings: { "assent.allow": ["kb_lookup"] } });
  let remote: OAuthServer;
  beforeEach(async () => void (remote = await new OAuthServer().start()));
  afterEach(() => remote.close());

  it("is signed in to and out of from the palette", async function () {
    const { editor } = session();
    // The desktop editor would open the machine's own browser.
    if (!editor.page.url().startsWith("http")) this.skip();
    // code-server drops the path of a link to 127.0.0.1. Chromium takes this name to the same place.
    remote.page = `${remote.issuer.replace("127.0.0.1", "auth.localhost")}/authorize`;
    const home = new Folder(editor.profile.home);
    home.write({ ".assent/config.yaml": `mcp_servers: { kb: { url: "${remote.url}" } }\n` });
    await editor.palette("Assent: Sign In to an MCP Server…");
    const opened = editor.page.context().waitForEvent("page");
    await editor.pick("kb");
    await (await opened).getByText("go back to Assent").waitFor();
    await (await opened).close();
    await editor.notification("Signed in to kb").waitFor();
    assert.deepEqual(await session().unasked({ tool: "kb_lookup", input: {} }), ["found"]);
    assert.ok(!home.has(".assent/sign-ins.json"));

    await editor.palette("Assent: Sign Out of an MCP Server…");
    await editor.pick("kb");
    await editor.notification("Signed out of kb").waitFor();
    assert.match((await session().unasked({ tool: "kb_lookup", input: {} })).join(), /Sign In to an MCP Server/);
  });
});
