import assert from "node:assert/strict";
import { write } from "../support/calls";
import { useSession } from "../support/use-session";
import { ConversationView } from "../support/conversation";
import type { Editor } from "../support/editor";
import { eventually } from "../support/eventually";

describe("an unsaved multi-root workspace", () => {
  const session = useSession({ untitled: true, files: { "../web/pages/home.txt": "" } });

  it("keeps a grant to its own folder, and passes edits to any folder in Accept Edits", async () => {
    const { editor } = session();
    const { workspace } = editor;
    assert.match(await editor.page.title(), /Untitled \(Workspace\)/);
    await editor.addFolder(workspace.path("../web"));
    const files = ["../web/src/a.txt", "../web/src/b.txt", "src/c.txt", "../web/index.txt"];
    await session().start(...files.map((file) => write(workspace.path(file), "text\n")));
    await editor.answer("Approve always", "a.txt");
    await editor.answer("Reject", "c.txt");
    await editor.tab("index.txt (proposed)").waitFor();
    await editor.switchMode("Accept Edits");
    await session().results();
    assert.deepEqual(JSON.parse(workspace.read("../web/.vscode/settings.json")), { "assent.allow": ["edit(src/**)"] });
    assert.deepEqual(
      files.map((file) => workspace.has(file)),
      [true, true, false, true],
    );
  });
});

/** Leaves the trust editor open. */
async function trust(editor: Editor) {
  await editor.statusItem("Restricted Mode").click();
  await editor.page
    .locator(".workspace-trust-editor")
    .getByRole("button", { name: /^Trust\b/ })
    .first()
    .click();
  await editor.statusItem("Restricted Mode").waitFor({ state: "hidden" });
}

describe("a workspace file in Restricted Mode", () => {
  const session = useSession({ restricted: true, roots: ["api", "web"], files: { "api/a.txt": "", "web/b.txt": "" } });

  it("runs the agent only once the user trusts it, and the conversation then keeps its height at a reload", async () => {
    const { editor, model } = session();
    await editor.palette("Assent: Run Agent");
    await editor.notification("Assent does not run in Restricted Mode").waitFor();
    assert.deepEqual(model.requests, []);
    await editor.palette("Assent: Focus on Pending View");
    const sidebar = editor.page.locator(".sidebar");
    await sidebar.getByText("No request is waiting.").waitFor();
    assert.equal(await sidebar.locator(".pane-header", { hasText: "Conversation" }).count(), 0);

    await trust(editor);
    await session().start(write(editor.workspace.path("web/trusted.txt"), "text\n"));
    const view = new ConversationView(editor);
    const pane = editor.page.locator(".sidebar .pane", { hasText: "Conversation" });
    await view.card().waitFor();
    // The trust editor is modal, and would take along a view that was made while it was open.
    await editor.palette("View: Close All Editors");
    await editor.page.locator(".workspace-trust-editor").waitFor({ state: "hidden" });
    await view.card().waitFor();
    const before = (await pane.boundingBox())!.height;
    await editor.reload();
    await editor.notification("trusted.txt").waitFor();
    await view.card().waitFor();
    await eventually(async () => assert.equal((await pane.boundingBox())!.height, before));
    await editor.answer("Approve once");
    await session().results();
    assert.ok(editor.workspace.has("web/trusted.txt"));
    await view.reply("Done.").waitFor();
  });
});

describe("a conversation that a run opens behind the trust editor", () => {
  const session = useSession({ restricted: true, fresh: true });

  it("stays in sight when that closes", async () => {
    const { editor } = session();
    await trust(editor);
    await session().unasked();
    const view = new ConversationView(editor);
    await view.reply("Done.").waitFor();
    await editor.palette("View: Close All Editors");
    await editor.page.locator(".workspace-trust-editor").waitFor({ state: "hidden" });
    await view.reply("Done.").waitFor();
  });
});
