import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { statSync } from "node:fs";
import { command, numberedLines } from "../support/calls";
import { ConversationView } from "../support/conversation";
import { useSession } from "../support/use-session";

describe("rehearsing a command", () => {
  // The offer changes this user setting, so no other test may share the editor.
  const session = useSession({ settings: { "assent.sandbox": "preview" } });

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
    await editor.notification("It edits messy/a.js, messy/b.js and messy/c.js.").waitFor();
    assert.equal(await editor.notification("Assent can contain commands").count(), 0);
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
    await view.call("it ran contained, and changed no project file").waitFor();
  });
});

describe("a preview", () => {
  const session = useSession();

  it("says that it is in the sandbox while it runs, and leaves nothing at Stop", async () => {
    const { editor } = session();
    await session().start(
      command(`node -e 'fs.writeFileSync("slow.txt", ""); console.log(6 * 7); http.createServer().listen()'`),
    );
    await editor.answer("Preview");
    const view = new ConversationView(editor);
    await view.call("42").waitFor();
    await view.log.getByText("Previewing in the sandbox…").waitFor();
    await editor.palette("Assent: Stop");
    await editor.idle();
    assert.equal(editor.workspace.has("slow.txt"), false);
  });

  it("shows a change of mode, and leaves out a reverted hunk", async () => {
    const { editor } = session();
    const middle = numberedLines(8);
    editor.workspace.write({ "a-mode.sh": "true\n", "blocks.txt": `top\n${middle}bottom\n` });
    await session().start(command(`perl -pi -e 's/top|bottom/\\U$&/' blocks.txt && chmod 700 a-mode.sh`));
    await editor.answer("Preview");
    await editor.diffEntry("→ 700").waitFor();
    const entry = editor.diffEntry("blocks.txt");
    await entry.locator(".editor.modified").getByText("BOTTOM", { exact: true }).click();
    await entry.locator(".gutterItem.showAlways").getByRole("button", { name: "Revert Block" }).click();
    await editor.page.locator(".tab.active.dirty").waitFor();
    await editor.titleButton("Approve once").click();
    await session().results();
    assert.equal(editor.workspace.read("blocks.txt"), `TOP\n${middle}bottom\n`);
    assert.equal(statSync(editor.workspace.path("a-mode.sh")).mode & 0o777, 0o700);
  });
});

describe("containing a command", () => {
  const session = useSession({ settings: { "assent.sandbox": "contain" } });

  it("shows that it failed, in its review and in its row", async () => {
    const { editor } = session();
    const view = new ConversationView(editor);
    await session().start(command(`node -e 'fs.writeFileSync("half.txt", ""); console.log("oops"); process.exit(4)'`));
    await view.card(/It failed, with exit code 4\.\s*Output: “oops”/).waitFor();
    await editor.answer("Approve once");
    await session().results();
    await view.call("exit code 4").waitFor();
  });

  it("brings its review back after a reload, and then its git-ignored output on request", async () => {
    const { editor } = session();
    const { workspace } = editor;
    execFileSync("git", ["init", "-q"], { cwd: workspace.root });
    workspace.write({ ".gitignore": "built.txt\n" });
    await session().start(command(`node -e 'for (const f of ["source", "built"]) fs.writeFileSync(f + ".txt", f)'`), {
      tool: "keep_output",
      input: {},
    });
    await editor.notification("It creates source.txt.").waitFor();
    await editor.reload();
    await editor.answer("Approve once", "It creates source.txt.");
    await editor.notification(/Output from the sandbox.*Approving writes 1 file/).waitFor();
    assert.equal(workspace.has("built.txt"), false);
    await editor.answer("Approve once");
    await session().results();
    assert.deepEqual([workspace.read("source.txt"), workspace.read("built.txt")], ["source", "built"]);
  });

  it("names the subagent whose command changed a file", async () => {
    const { editor, model } = session();
    model.script(
      { calls: [{ tool: "subagent", input: { task: "Make it.", permission_mode: "default" } }] },
      { calls: [command(`node -e 'fs.writeFileSync("sub.txt", "made")'`)] },
      { text: "Made." },
      { text: "Done." },
    );
    await editor.runAgent("Delegate.");
    await editor.answer("Approve once", /The subagent .* asks\. Ran in the sandbox/);
    await editor.idle();
    assert.equal(editor.workspace.read("sub.txt"), "made");
  });
});
