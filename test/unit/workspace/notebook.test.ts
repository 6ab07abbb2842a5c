import assert from "node:assert/strict";
import fc from "fast-check";
import { cellsOf, EMPTY_NOTEBOOK, withCells } from "../../../src/workspace/notebook";
import { utf8Documents } from "../../../src/workspace/documents";
import { journaled } from "./notes";

const cell = (id: string, ...source: string[]) => ({
  cell_type: "code",
  execution_count: 1,
  id,
  metadata: { tags: ["é"] },
  outputs: [{ name: "stdout", output_type: "stream", text: [`out ${id}\n`] }],
  source,
});
const print = (cells: object[], indent = 1) =>
  `${JSON.stringify({ cells, metadata: { ratio: 7 }, nbformat: 4, nbformat_minor: 5 }, null, indent)}\n`
    // Spellings that parsing and printing again would lose.
    .replaceAll("é", "\\u00e9")
    .replace(/7(?=\s*\})/, "7.0");
const [A, B, C] = [cell("a", "a = 1"), cell("b", "b = 2\n", "print(b)"), cell("c", "a + b")];

describe("a notebook", () => {
  const styles = {
    "Jupyter's": print,
    "four spaces and CRLF": (cells: object[]) => print(cells, 4).replaceAll("\n", "\r\n"),
    "one line": (cells: object[]) => print(cells, 0),
  };
  for (const [name, style] of Object.entries(styles)) {
    it(`shows a changed line in its cell, and keeps every other byte: ${name}`, async () => {
      const { project, propose, make } = journaled({ "sum.ipynb": style([A, B, C]) });
      const { changes, apply } = await propose(make.edit("sum.ipynb", "b = 2", 'b = "3"'));
      const cells = "<<< cell 1: code >>>\na = 1\n<<< cell 2: code >>>\nb = 2\nprint(b)\n<<< cell 3: code >>>\na + b\n";
      assert.deepEqual([changes.files[0]!.before, changes.files[0]!.after], [cells, cells.replace("= 2", '= "3"')]);
      await apply();
      assert.equal(project.read("sum.ipynb"), style([A, cell("b", 'b = "3"\n', "print(b)"), C]));
    });
  }

  it("loses and gains cells, also by a reviewer's hand", async () => {
    const { project, propose, make } = journaled({ "sum.ipynb": print([A, B, C]) });
    const { changes, apply } = await propose(
      make.edit("sum.ipynb", "<<< cell 1: code >>>\na = 1\n", ""),
      make.edit("sum.ipynb", "<<< cell 3", "<<< new cell: markdown >>>\n# Sum\n<<< cell 3"),
    );
    await apply({ "sum.ipynb": changes.files[0]!.after!.replace("Sum", "Total") });
    const { id } = JSON.parse(project.read("sum.ipynb")).cells[1];
    assert.match(id, /^\w{8}$/);
    assert.equal(
      project.read("sum.ipynb"),
      print([B, { cell_type: "markdown", id, metadata: {}, source: ["# Total"] }, C]),
    );
  });

  it("is created from cells, and edited as text where it is broken", async () => {
    const { project, turn, make } = journaled({ "bad.ipynb": "{ oops" });
    await turn(make.write("new.ipynb", "<<< new cell: code >>>\nx\n"), make.edit("bad.ipynb", "oops", "}"));
    assert.deepEqual(JSON.parse(project.read("new.ipynb")).cells[0].source, ["x"]);
    assert.equal(project.read("bad.ipynb"), "{ }");
  });

  it("refuses JSON, outputs and cells that it does not have", async () => {
    const { propose, make } = journaled({ "sum.ipynb": print([A]) });
    for (const text of [print([B]), "<<< cell 2: code >>>\n", "<<< output of cell 1, read-only >>>\n"]) {
      await assert.rejects(propose(make.write("sum.ipynb", text)), /changed as cells/);
    }
  });

  it("comes back from its readable form unchanged, whatever its cells hold", () => {
    const source = fc.array(fc.constantFrom("a", "\n", "\r\n", "\\", "<<< ", "cell 1: code >>>", " ", "\u2028"));
    const holds = (sources: string[][]) => {
      const json = sources.length > 0 ? print(sources.map((lines) => cell("x", ...lines))) : EMPTY_NOTEBOOK;
      assert.equal(withCells(json, cellsOf("a.ipynb", json)!), json);
    };
    fc.assert(fc.property(fc.array(source, { maxLength: 4 }), holds), { seed: 3, numRuns: 500 });
  });

  it("is neither changed nor undone while its editor has unsaved cells", async () => {
    let isDirty = false;
    const { project, journal, propose, turn, make } = journaled(
      {},
      { ...utf8Documents, hasOtherUnsaved: () => isDirty },
    );
    await turn(make.write("a.ipynb", "{}"));
    const waiting = await propose(make.delete("a.ipynb"));
    isDirty = true;
    for (const attempt of [waiting.apply, () => propose(make.move("a.ipynb", "b.ipynb")), () => journal.undo()]) {
      await assert.rejects(attempt(), /a\.ipynb has unsaved changes/);
    }
    assert.equal(project.read("a.ipynb"), "{}");
  });
});
