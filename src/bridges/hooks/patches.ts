import { parsePatch, type FilePatch, type Hunk } from "../../check/patch";
import type { ToolCall } from "../../policy/effects";
import { applyHunks } from "../../workspace/hunks";
import type { Arguments, HostAction, Proposed } from "./action";
import { proposedBy } from "./edits";

/** A host trims a line before it looks for a header, so it could change a file that nobody judged. */
const UNCLEAR_HEADER = /^(?:[^\S\n]|\x85)+\*\*\* |^\*\*\* .*\x85/m;

/** The `apply_patch` of Codex and Copilot CLI. */
export function patching(args: Arguments, patch: string): HostAction {
  if (!patch.trimStart().startsWith("*** Begin Patch")) throw new Error("A patch starts with `*** Begin Patch`.");
  if (UNCLEAR_HEADER.test(patch.trimStart())) throw new Error("The patch has white space around a `***` line.");
  const files = parsePatch(patch).map((file): FilePatch => {
    const isMoved = file.kind === "update" && file.movedTo !== undefined;
    return { ...file, path: args.resolve(file.path), ...(isMoved && { movedTo: args.resolve(file.movedTo) }) };
  });
  return {
    calls: files.map(callOf),
    propose() {
      const proposals = files.flatMap((file) => proposalsOf(file, args));
      if (new Set(proposals.map(({ original }) => original.real)).size < proposals.length)
        throw new Error("The patch names a file twice. Put all of its hunks in one section.");
      return proposals;
    },
  };
}

function callOf(file: FilePatch): ToolCall {
  if (file.kind === "update" && file.movedTo) return { tool: "move_file", args: { src: file.path, dst: file.movedTo } };
  return {
    tool: { add: "write_file", update: "edit_file", delete: "delete_file" }[file.kind],
    args: { path: file.path },
  };
}

function proposalsOf(file: FilePatch, { call }: Arguments): Proposed[] {
  const writing = (path: string, written: (before: string | undefined) => string | undefined): Proposed =>
    proposedBy({ written: (_, before) => written(before) }, path, call.input);
  if (file.kind === "add") return [writing(file.path, () => file.text)];
  const removal = writing(file.path, () => undefined);
  const { before } = removal.change;
  if (before === undefined) throw new Error(`${file.path} is not a file that exists.`);
  if (file.kind === "delete") return [removal];
  const patched = applyHunks(before, file.hunks.map(withoutAnchors));
  const after = call.host === "codex" ? patched.replace(/(?<=[^\n])$/, "\n") : patched;
  return [...(file.movedTo ? [removal] : []), writing(file.movedTo ?? file.path, () => after)];
}

/** Each host reads the text after `@@` in its own way, so a hunk must fit in one place without it. */
function withoutAnchors(hunk: Hunk): Hunk {
  if (hunk.anchors.length > 0 && hunk.lines.every(({ kind }) => kind === "+"))
    throw new Error("A hunk has only added lines. Give it context lines.");
  return { ...hunk, anchors: [] };
}
