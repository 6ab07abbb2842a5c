import assert from "node:assert/strict";
import * as vscode from "vscode";
import { openSettings, rewriteSettings } from "../../src/editor/permissions/settings-document";
import { configure, execute } from "./assent";

describe("a change to a rule in user settings", () => {
  before(() => configure({ ask: ["run(uptime)"] }));
  after(async () => {
    await execute("workbench.action.closeAllEditors");
    await configure({ ask: undefined });
  });

  it("waits for unsaved typing, keeps the comments in the list, and is in force when it returns", async () => {
    const widen = (text: string) => text.replace("run(uptime)", "run(uptime *)");
    const { editor } = await openSettings("user");
    const { document } = editor;
    const place = document.positionAt(document.getText().indexOf('"run(uptime)"'));
    assert.ok(await editor.edit((edit) => edit.insert(place, "/* mine */ ")));
    await assert.rejects(rewriteSettings("user", widen), /unsaved changes/);
    await execute("workbench.action.files.save");
    const saved = document.getText();

    await rewriteSettings("user", widen);
    assert.deepEqual(vscode.workspace.getConfiguration("assent").get("ask"), ["run(uptime *)"]);
    assert.deepEqual([document.getText(), document.isDirty], [widen(saved), false]);
  });
});
