import assert from "node:assert/strict";
import { appendFileSync } from "node:fs";
import { command, edit, write } from "../support/calls";
import { useSession } from "../support/use-session";

const SETTINGS = ".vscode/settings.json";

describe("rules", () => {
  const session = useSession();

  it("from Approve always hold after a reload, which drops a proposal whose file changed and keeps the mode that was set last", async () => {
    const { editor } = session();
    const { workspace } = editor;
    workspace.write({
      [SETTINGS]: '{ "assent.deny": ["edit(locked/**)"] }',
      "count.js": 'require("fs").appendFileSync("count.txt", "x");',
      "left.ini": "a=1\n",
    });
    const commands = [command("node count.js"), command("node - <<'END'\nconsole.log('b (x')\nEND")];
    await editor.switchMode("Accept Edits");
    await editor.switchMode("Default");
    await session().start(
      ...commands,
      write("granted/a.txt", "a\n"),
      write("../notes/a.md", "a\n"),
      edit("left.ini", "1", "2"),
    );
    for (const text of ["count.js", "END", "granted/a.txt"]) await editor.answer("Approve always", text);
    // VS Code shows no fourth toast within 800 ms, and a test clicks that fast.
    await editor.tab("a.md (proposed)").waitFor();
    await editor.palette("Assent: Approve always");
    await editor.tab("left.ini (proposed)").waitFor();
    appendFileSync(workspace.path("left.ini"), "b=9\n");

    await editor.reload();
    await editor.notification("A proposal was dropped").waitFor();
    await session().results();
    await editor.tab("left.ini (proposed)").waitFor({ state: "hidden" });
    assert.match(await editor.modeItem.innerText(), /Default/);
    await session().start(
      ...commands,
      ...["granted/b.txt", "../notes/b.md", "locked/a.txt", "asks.txt"].map((file) => write(file, "b\n")),
    );
    await editor.answer("Reject", "asks.txt");
    const told = await session().results();
    assert.match(told[1]!, /b \(x/);
    assert.match(told[4]!, /^Denied/);
    assert.deepEqual(
      ["count.txt", "granted/b.txt", "../notes/b.md", "left.ini"].map((file) => workspace.read(file)),
      ["xx", "b\n", "b\n", "a=1\nb=9\n"],
    );
  });

  it("show their destination, and a personal one leaves the settings file alone", async () => {
    const { editor } = session();
    await session().start(write("personal/a.txt", "a\n"));
    assert.match(
      await editor.notification("personal/a.txt").innerText(),
      /edit\(personal\/\*\*\).*\.vscode\/settings\.json/s,
    );
    await editor.moreOptions();
    await editor.pick("only for me");
    await session().results();
    await session().unasked(write("personal/b.txt", "b\n"));
    assert.deepEqual([editor.workspace.has("personal/b.txt"), editor.workspace.has(SETTINGS)], [true, false]);
  });

  it("under an unknown key stop the agent, with a message that names the key", async () => {
    const { editor, model } = session();
    editor.workspace.write({ [SETTINGS]: '{ "assent.files": { "deny": ["certs/**"] } }' });
    model.script();
    await editor.palette("Assent: Run Agent");
    await editor.notification(/line 1: "files" is not a key.*Nothing under it is enforced/).waitFor();
    assert.deepEqual(model.requests, []);
  });

  it("that came with a pull count only where the user accepts them", async () => {
    const { editor } = session();
    editor.workspace.write({ [SETTINGS]: '{ "assent.allow": ["edit(wanted/**)", "edit(unwanted/**)"] }' });
    await editor.answer("Review");
    await editor.pick("edit(wanted/**)");
    await editor.page.locator(".quick-input-widget").getByRole("button", { name: "OK" }).click();
    await session().start(write("wanted/a.txt", "a\n"), write("unwanted/b.txt", "b\n"));
    await editor.answer("Reject", "unwanted/b.txt");
    await session().results();
    assert.deepEqual([editor.workspace.has("wanted/a.txt"), editor.workspace.has("unwanted/b.txt")], [true, false]);
  });
});
