import assert from "node:assert/strict";
import path from "node:path";
import { ROOT } from "../../scripts/project";
import { command } from "../support/calls";
import { ConversationView } from "../support/conversation";
import { useSession } from "../support/use-session";

describe("rehearsing a command", () => {
  // The sandbox shows the folders on the PATH, and the packages that their programs belong to.
  const session = useSession({ env: { PATH: `${path.join(ROOT, "node_modules/.bin")}:${process.env.PATH}` } });

  it("previews a formatter, writes all but a rejected file, and offers contain once", async () => {
    const { editor } = session();
    const { workspace } = editor;
    const names = ["a", "b", "c"].map((name) => `messy/${name}.js`);
    workspace.write(Object.fromEntries(names.map((name) => [name, "let  x=1\n"])));
    await session().start(command("prettier --write messy"));
    await editor.notification("Assent can contain commands").waitFor();
    await editor.screenshot("preview-offer");
    await editor.answer("Preview");
    await editor.diffEntry("c.js").waitFor();
    const view = new ConversationView(editor);
    await view.card(/Output:.*messy\/c\.js/).waitFor();
    assert.equal(workspace.read("messy/a.js"), "let  x=1\n");
    await view.card().getByRole("checkbox", { name: "b.js" }).click();
    await view.card("writes 2 of 3 files").waitFor();
    await editor.screenshot("preview-changes");
    await editor.titleButton("Approve once").click();
    assert.match((await session().results())[0]!, /rejected the change to .*b\.js/);
    assert.deepEqual(
      names.map((name) => workspace.read(name)),
      ["let x = 1;\n", "let  x=1\n", "let x = 1;\n"],
    );

    await editor.reset();
    await session().start(command(`node -p '6 * 7'`));
    await editor.notification("6 * 7").waitFor();
    assert.equal(await editor.notification("Assent can contain commands").count(), 0);
    await editor.palette("Assent: Check the Sandbox");
    await editor.answer("Use contain");
    assert.match((await session().results())[0]!, /^42/);
    await view.call("it ran contained, and changed no file").waitFor();
  });
});
