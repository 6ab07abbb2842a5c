import { withoutMark } from "../../workspace/byte-order-marks";
import { restoreEndings } from "../../workspace/line-endings";
import { isRecord } from "../../base/records";
import type { Arguments } from "./action";
import { mixesEndings, replaced, withLf, type WriteBehaviour } from "./edits";
import type { Fields } from "./wire";

interface NotebookCell {
  id?: string;
  cell_type: string;
}

export function claudeWrite(args: Arguments): WriteBehaviour {
  return {
    written(input, before) {
      const content = args.with(input).text("content");
      return before?.startsWith("\uFEFF") ? `\uFEFF${withoutMark(content)}` : content;
    },
    inputFor: (content) => ({ content }),
  };
}

export function claudeEdit(args: Arguments): WriteBehaviour {
  const isMulti = args.call.tool === "MultiEdit";
  return {
    written(input, before) {
      const edits = isMulti ? input.edits : [input];
      if (!Array.isArray(edits) || edits.length === 0 || !edits.every(isRecord)) throw new Error("It has no edits.");
      const text = edits.reduce(
        (so: string | undefined, edit) => applied(so, args.with(edit)),
        before && withLf(before),
      )!;
      return before?.includes("\r\n") ? restoreEndings(before, text) : text;
    },
    inputFor(text, before = "") {
      if (mixesEndings(before))
        throw new Error("The file mixes line endings, which Claude Code would not keep in the reviewed text.");
      const [old_string, new_string] = [before, text].map((each) => withLf(withoutMark(each)));
      const edit = { old_string, new_string, replace_all: false };
      return isMulti ? { edits: [edit] } : edit;
    },
  };
}

function applied(text: string | undefined, edit: Arguments): string {
  const [old, fresh] = [edit.text("old_string"), edit.text("new_string")];
  // Deleting takes the line's end along.
  const takesEnding = fresh === "" && old !== "" && !old.endsWith("\n") && text?.includes(`${old}\n`);
  return replaced(text, takesEnding ? `${old}\n` : old, fresh, edit.flag("replace_all"));
}

/** A new cell also gets a random id from the host. */
export function claudeNotebookEdit(args: Arguments): WriteBehaviour {
  return {
    written(_, before) {
      if (before === undefined) throw new Error("The notebook does not exist.");
      const notebook = JSON.parse(withoutMark(before)) as { cells: (NotebookCell & Fields)[] };
      const { cells } = notebook;
      const [id, mode] = [args.text("cell_id", ""), args.text("edit_mode", "replace")];
      const source = args.text("new_source", "");
      const named = cells.findIndex((cell) => cell.id === id);
      const at = named >= 0 ? named : Number(/^cell-(\d+)$/.exec(id)?.[1] ?? -1);
      if (!cells[at] && !(mode === "insert" && id === "")) throw new Error("The notebook has no such cell.");
      const unrun = (type: string): Fields => (type === "code" ? { execution_count: null, outputs: [] } : {});
      if (mode === "delete") cells.splice(at, 1);
      else if (mode === "insert") {
        const cell_type = args.text("cell_type", "code");
        cells.splice(at + 1, 0, { cell_type, source, metadata: {}, ...unrun(cell_type) });
      } else {
        const cell = cells[at]!;
        cells[at] = { ...cell, source, ...unrun(cell.cell_type), cell_type: args.text("cell_type", cell.cell_type) };
      }
      return JSON.stringify(notebook, null, 1);
    },
  };
}
