import assert from "node:assert/strict";
import { command, write } from "../support/calls";
import { eventually } from "../support/eventually";
import { useSession } from "../support/use-session";

describe("undo in the editor", () => {
  const session = useSession();

  it("leaves what the person saved and created while a command ran, and lists what else changed", async () => {
    const { editor } = session();
    const { workspace } = editor;
    const script = "echo agent > built.txt; until [ -e ../go ]; do sleep 0.1; done; rm ../go";
    workspace.write({ "slow.sh": script, "mine.txt": "old\n" });
    await session().start(command("bash slow.sh"));
    await editor.answer("Approve once", "slow.sh");
    await eventually(() => assert.ok(workspace.has("built.txt")));
    await editor.openFile("mine.txt");
    await editor.replaceText("typed\n");
    await editor.save();
    await editor.palette("File: New File...");
    await editor.page.locator(".explorer-item input").fill("created.txt");
    await editor.page.keyboard.press("Enter");
    await editor.tab("created.txt").waitFor();
    await eventually(() => assert.equal(workspace.read("mine.txt"), "typed\n"));
    workspace.write({ "terminal.txt": "by another program\n", "../go": "" });
    await session().results();

    await editor.palette("Assent: Undo the Run");
    await editor.pick("terminal.txt");
    assert.equal(await editor.quickInput.getByText("while a command ran").count(), 2);
    await editor.screenshot("undo");
    await editor.quickInput.getByRole("button", { name: "OK" }).click();
    await editor.notification("1 file restored").waitFor();
    assert.deepEqual(
      [
        workspace.has("built.txt"),
        workspace.read("mine.txt"),
        workspace.has("created.txt"),
        workspace.has("terminal.txt"),
      ],
      [false, "typed\n", true, true],
    );
  });

  it("asks before it undoes a run that is not open, and takes an undo back after a reload", async () => {
    const { editor } = session();
    const { workspace } = editor;
    await session().start(write("kept.txt", "new\n"));
    await editor.answer("Approve once", "kept.txt");
    await session().results();
    await editor.palette("Assent: Undo the Run");
    await eventually(() => assert.ok(!workspace.has("kept.txt")));
    await editor.palette("Assent: New Run");
    await editor.reload();
    await editor.palette("Assent: Take Back the Last Undo");
    await editor.quickInput.getByRole("button", { name: "OK" }).click();
    await eventually(() => assert.equal(workspace.read("kept.txt"), "new\n"));

    await editor.palette("Assent: Undo the Run");
    await editor.quickInput.getByText("Undo the run “Do the task.”?").waitFor();
    await editor.page.keyboard.press("Escape");
    assert.ok(workspace.has("kept.txt"));
  });
});
