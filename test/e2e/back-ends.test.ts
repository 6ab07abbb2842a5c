import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import path from "node:path";
import { command, write } from "../support/calls";
import { ConversationView } from "../support/conversation";
import { useSession } from "../support/use-session";
import { AVAILABLE, bubblewrapFor } from "../unit/back-ends/back-ends";

describe("a draft that is a plain copy", () => {
  const session = useSession();

  for (const backEnd of AVAILABLE.filter((each) => each !== "overlay"))
    it(`is worked in, reviewed and applied with the back end "${backEnd}"`, async () => {
      const { editor } = session();
      const { workspace } = editor;
      const view = new ConversationView(editor);
      if (process.platform === "linux")
        writeFileSync(path.join(editor.profile.folder, "bin/bwrap"), bubblewrapFor(backEnd), { mode: 0o755 });
      // The sandbox is tried once in each window.
      await editor.reload();
      await editor.switchMode("Draft");
      const [script, made] = [`${backEnd}.js`, `${backEnd}.txt`];
      await session().start(
        write(script, `require("fs").writeFileSync("${made}", "made");\n`),
        command(`node ${script}`),
      );
      if (backEnd === "none") {
        await view.card(/It is not contained/).waitFor();
        await editor.screenshot("draft-uncontained");
        await editor.answer("Approve once", script);
      }
      await editor.diffEntry(made).waitFor();
      assert.deepEqual([workspace.has(script), workspace.has(made)], [false, false]);
      await editor.titleButton("Apply Draft").click();
      await view.button("Undo").waitFor();
      assert.equal(workspace.read(made), "made");
    });
});
