import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { ConversationView } from "../support/conversation";
import { sampleFiles } from "../support/tour";
import { useSession } from "../support/use-session";

describe("the tour", () => {
  const settings = { "assent.model": "", "assent.sandbox": "preview" };
  const session = useSession({ files: sampleFiles(), env: { ASSENT_TOUR: "1" }, settings });

  it("fixes the sample's failing test through real prompts, with no model and across a reload, and then shows a draft", async () => {
    const { editor } = session();
    const testStatus = () => spawnSync(process.execPath, ["--test"], { cwd: editor.workspace.root }).status;
    assert.equal(testStatus(), 1);
    await new ConversationView(editor).button("Get started").click();
    await editor.page.locator(".gettingStartedDetailsContent").getByText("Take the tour").waitFor();
    await new ConversationView(editor).button("Start the tour").click();
    await editor.notification("npm test").waitFor();
    await editor.reload();
    await editor.notification("npm test").waitFor();
    assert.equal(await editor.notification("Assent can contain commands").count(), 0);
    await editor.answer("Approve always", "npm test");
    await editor.tab("cart.js (proposed)").waitFor();
    await editor.answer("Approve once", "cart.js");
    await new ConversationView(editor).reply("The tests pass").waitFor();
    await editor.idle();
    assert.equal(testStatus(), 0);
    if (process.platform !== "linux") return;

    await editor.answer("Show a draft");
    await editor.notification(/The draft is ready: 2 files.*passed: npm test/).waitFor();
    await editor.answer("Request Changes");
    await editor.input("Say more.");
    await editor.notification("1 file changed since the last look").waitFor();
    assert.equal(editor.workspace.has("discount.js"), false);
    await editor.answer("Apply", "since the last look");
    await new ConversationView(editor).button("Undo").waitFor();
    assert.match(editor.workspace.read("discount.js"), /rounds to whole cents/);
    assert.equal(testStatus(), 0);
  });
});
