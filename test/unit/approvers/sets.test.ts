import assert from "node:assert/strict";
import { cardOf } from "../../../src/approvers/card";
import { layoutOf } from "../../../src/approvers/chat/layout";
import { terminalRequest, type Line } from "../../../src/approvers/terminal-request";
import type { FileTool } from "../../../src/gate/tool";
import { edit, remove, write } from "../../support/calls";
import { REJECT, scripted } from "../gate/scripted-gate";

const added = Array.from({ length: 200 }, (_, at) => `generated/file-${at}.txt`);
const textOf = (lines: readonly Line[]) => lines.map((line) => line.join(""));

async function longSet(settings = {}) {
  const { project, use, tools, asked } = scripted({ replies: [REJECT], settings });
  project.write({ "SECURITY.md": "Report it.\n", "notes.txt": "a\nb\nc\n", "main.py": "a\nb\nc\n" });
  const calls = [
    ...added.map((file) => write(file, "x\n")),
    edit("main.py", "b", "B"),
    write("notes.txt", "gone\n"),
    remove("SECURITY.md"),
  ];
  await use(
    calls.map(({ tool, input }, id) => ({
      id: `${id}`,
      input,
      tool: tools.find(({ name }) => name === tool) as FileTool,
    })),
  );
  return { request: asked[0], root: project.root };
}

describe("a change to more files than a prompt can show", () => {
  for (const settings of [{}, { allow: ["edit(**)"], ask: ["edit(main.py)"] }]) {
    it(`is named whole in the terminal, with the losses next to the prompt, under ${JSON.stringify(settings)}`, async () => {
      const { request, root } = await longSet(settings);
      const { files, reasons } = terminalRequest(request, root, 80);
      const [creates, ...others] = textOf(files);
      assert.deepEqual(creates.match(/generated\S+txt/g), added);
      assert.deepEqual(others, ["It edits main.py", "It overwrites notes.txt", "It deletes SECURITY.md"]);
      assert.doesNotMatch(textOf(reasons(false)).join(), /more/);
    });
  }

  it("starts with the losses on a chat's card, whose attachment names every file", async () => {
    const { request, root } = await longSet();
    const card = cardOf(request, { run: "run", root, mask: (text) => text });
    const { body, file } = layoutOf(card, 500);
    assert.match(
      body,
      /^Change 203 files \(1 deleted, 1 overwritten\) \+202 −5, .*\n\nSECURITY.md \(deleted\) −1\nnotes.txt \(overwritten\) \+1 −3\n/,
    );
    assert.ok(added.every((name) => file!.text.includes(`${name} (new)`)));
    assert.match(card.diff!, /^--- a\/SECURITY.md/);
  });
});
