import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { command, write } from "../support/calls";
import { ConversationView } from "../support/conversation";
import { eventually } from "../support/eventually";
import { Folder } from "../support/folder";
import { useSession } from "../support/use-session";
import { SlackServer } from "../unit/approvers/slack-server";

describe("a remote backend in the editor", () => {
  const session = useSession({ settings: { "assent.approval": { delay: 1 } } });
  // One for each try, or a second try would answer the first one's post.
  let slack: SlackServer;
  const posted = (text: string) =>
    eventually(() => slack.shown().find((shown) => shown.text.includes(text)) ?? assert.fail(`No post has ${text}.`));

  beforeEach(async () => {
    slack = await new SlackServer().start();
  });
  afterEach(() => slack.close());

  it("opens the dashboard with its token at a port proxy's address, and gives its link again", async function () {
    const { editor } = session();
    // A desktop editor would start the system's browser.
    if (!editor.page.url().startsWith("http")) this.skip();
    new Folder(editor.profile.home).write({
      ".assent/config.yaml": "approval: {backend: http, delay: 0}\n",
      ".assent/.env": "APPROVAL_HTTP_LISTEN=127.0.0.1:0\n",
    });
    await session().start(command("touch dashboard.txt"));
    await editor.notification("waits on the dashboard").waitFor();
    await editor.palette("Notifications: Clear All Notifications");
    await editor.palette("Assent: Show the Dashboard's Link");
    // The tests' code-server has its proxy off, so this stands in for it.
    await editor.page.context().route(/\/proxy\/\d+\//, async (route) => {
      const url = route
        .request()
        .url()
        .replace(/^.*?\/proxy\/(\d+)/, "http://127.0.0.1:$1");
      await route
        .fetch({ url })
        .then((response) => route.fulfill({ response }))
        .catch(() => undefined);
    });
    const opened = editor.page.context().waitForEvent("page");
    await editor.answer("Open", "Whoever has");
    const dashboard = await opened;
    await dashboard.getByRole("button", { name: "Approve once" }).click();
    await session().results();
    await dashboard.close();
    await editor.page.context().unrouteAll({ behavior: "ignoreErrors" });
    assert.ok(editor.workspace.has("dashboard.txt"));
  });

  it("is set up from the palette, and answers a request beside the local prompt", async () => {
    const { editor } = session();
    const { SLACK_API_URL, ASSENT_CHAT_SPEED, SLACK_BOT_TOKEN } = slack.variables;
    const home = new Folder(editor.profile.home);
    home.write({
      ".assent/.env": `SLACK_API_URL=${SLACK_API_URL}\nASSENT_CHAT_SPEED=${ASSENT_CHAT_SPEED}\n`,
    });
    slack.scopes.delete("files:write");
    await editor.palette("Assent: Set Up an Approval Backend…");
    await editor.pick("slack");
    await editor.input(SLACK_BOT_TOKEN, "token");
    await editor.input("C1", "channel");
    await editor.input("UALICE", "member ids");
    await editor.notification("lacks the scope files:write").waitFor();
    assert.ok(!readFileSync(editor.profile.settingsFile, "utf8").includes(SLACK_BOT_TOKEN));

    slack.scopes.add("files:write");
    await editor.answer("Try Again");
    await slack.answer(await posted("Only a test"), "once");
    // VS Code shows no fourth toast within 800 ms, but lists it.
    await editor.palette("Notifications: Show Notifications");
    const listed = editor.page.locator(".notifications-center");
    await listed.getByText("It works: alice (slack) approved").waitFor();
    await editor.palette("Notifications: Clear All Notifications");
    await listed.waitFor({ state: "hidden" });

    await session().start(write("remote.txt", "text\n"));
    await editor.tab("remote.txt (proposed)").waitFor();
    const shown = await posted("remote.txt");
    await slack.answer(shown, "once");
    await session().results();
    assert.equal(editor.workspace.read("remote.txt"), "text\n");
    await editor.tab("remote.txt (proposed)").waitFor({ state: "hidden" });
    await new ConversationView(editor).call(/remote\.txt.*alice \(slack\)/).waitFor();
    await eventually(() => assert.equal(slack.ending(shown), "Approved by alice (slack)"));

    home.write({ ".assent/config.yaml": "approval: {backend: secure, via: slack, approvers: [UALICE]}\n" });
    await session().start(write("secure.txt", "text\n"));
    await editor.notification("waits for a listed approver on slack").waitFor();
    await editor.statusItem("Assent: 1 waiting on slack").waitFor();
    await slack.answer(await posted("secure.txt"), "reject");
    assert.match((await session().results())[0]!, /rejected by alice/);
  });
});
