import assert from "node:assert/strict";
import * as vscode from "vscode";
import { edit, write } from "../support/calls";
import { eventually } from "../support/eventually";
import { configure, execute, open, project, replaceIn, tabs, useAgent } from "./assent";

describe("undo in the editor", () => {
  const agent = useAgent();
  before(() => configure({ allow: ["edit(undo/**)"] }));
  after(() => configure({ allow: undefined }));

  it("shows all that a run changed in one diff, and undoes a file and then the run", async () => {
    project().write({ "undo/old.txt": "one\ntwo\n" });
    await agent.run(edit("undo/old.txt", "one", "1"), write("undo/a.txt", "a\n"), write("undo/b.txt", "b\n"));
    await execute("assent.reviewChanges");
    await eventually(() => {
      assert.equal(tabs().filter(({ label }) => label.startsWith("Changes: Do the task.")).length, 1);
      const sides = vscode.workspace.textDocuments.filter(({ uri }) => uri.scheme === "assent-changes");
      assert.deepEqual(sides.map((side) => side.getText()).sort(), ["1\ntwo\n", "a\n", "b\n", "one\ntwo\n"]);
    });

    await execute("assent.undoFile", vscode.Uri.file(project().path("undo/a.txt")));
    assert.deepEqual([project().has("undo/a.txt"), project().has("undo/b.txt")], [false, true]);

    const { document } = await open("undo/old.txt");
    await replaceIn(document, "two", "typed");
    await execute("assent.undoRun");
    assert.deepEqual([project().read("undo/old.txt"), project().has("undo/b.txt")], ["one\ntyped\n", false]);
  });
});
