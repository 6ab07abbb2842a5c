import assert from "node:assert/strict";
import { command } from "../support/calls";
import { ConversationView } from "../support/conversation";
import { useSession } from "../support/use-session";

describe("a policy's countdown", () => {
  const policy = { name: "Soon", required_tools: ["bash"], approval_message: "Careful", auto_approve_after: 600 };
  const session = useSession({ settings: { "assent.policies": [policy] } });

  it("shows a time of day in the notification, names its policy once, and stops for More…", async () => {
    const { editor } = session();
    const view = await ConversationView.open(editor);
    await session().start(command("echo one > counted.txt"));
    await editor.notification(/approved by itself at \d/).waitFor();
    const text = await view.card("approved by itself in").innerText();
    assert.equal(text.match(/Soon/g)?.length, 1);
    assert.match(text, /^Careful$/m);
    await editor.moreOptions();
    await view.card("The countdown is stopped").waitFor();
    await editor.page.keyboard.press("Escape");
    await view.button("Reject").click();
    assert.match((await session().results())[0]!, /rejected/);
  });
});
