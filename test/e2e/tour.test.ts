import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { ConversationView } from "../support/conversation";
import { sampleFiles } from "../support/tour";
import { useSession } from "../support/use-session";

describe("the tour", () => {
  const settings = { "assent.model": "", "assent.sandbox": "preview" };
  const session = useSession({ files: sampleFiles(), env: { ASSENT_TOUR: "1" }, settings });

  it("fixes the sample's failing test through real prompts, with no model", async () => {
    const { editor } = session();
    const testStatus = () => spawnSync(process.execPath, ["--test"], { cwd: editor.workspace.root }).status;
    assert.equal(testStatus(), 1);
    await editor.answer("Start the tour", "scripted");
    await editor.notification("npm test").waitFor();
    assert.equal(await editor.notification("Assent can contain commands").count(), 0);
    await editor.answer("Approve always", "npm test");
    await editor.tab("cart.js (proposed)").waitFor();
    await editor.answer("Approve once", "cart.js");
    await new ConversationView(editor).reply("The tests pass").waitFor();
    await editor.idle();
    assert.equal(testStatus(), 0);
  });
});
