import path from "node:path";
import { isSamePath } from "../base/files";
import { oneLine, plural } from "../base/text";
import type { ApprovalRequest } from "../gate/approver";
import { verbOf } from "../gate/gravity";
import { displayOf, subjectOf } from "../gate/tool-display";
import type { Effect } from "../policy/effects";
import { includedFiles, type FileChange } from "../workspace/change-set";
import { lossesOf, shortPath } from "./actions";
import { lineCounts } from "./line-counts";
import { outputIn } from "./outcome";
import type { CodePart, Headline } from "./request-parts";

const VERBS = { deletes: "Delete", overwrites: "Overwrite", edits: "Edit", moves: "Move", creates: "Create" };
const MAX_NAME = 200;
const MAX_MARKED_PARTS = 50;

export function headlineOf(request: ApprovalRequest, root: string | undefined, leftOut: ReadonlySet<string>): Headline {
  const { call, changes, contained } = request;
  const files = includedFiles(changes);
  if (call.changed) {
    if (!outputIn(contained)) return { title: "Output from the sandbox", code: [] };
    return { title: "Ran in the sandbox", code: [{ text: subjectOf(call), isMarked: false }] };
  }
  if (files.length > 0) {
    const ticked = files.filter((file) => !leftOut.has(file.path));
    return { title: changeTitle(request, files, ticked, root), counts: lineCounts(ticked), code: [] };
  }
  const { intent = `use the tool ${oneLine(call.tool, 100)}`, kind } = displayOf(call.tool);
  const title = intent[0]!.toUpperCase() + intent.slice(1);
  const subject = subjectOf(call);
  if (kind === "command") return { title: title + circumstances(request, root), code: marked(subject, request) };
  return { title, code: subject === "{}" ? [] : [{ text: subject, isMarked: false }] };
}

function changeTitle(
  { call }: ApprovalRequest,
  files: readonly FileChange[],
  ticked: readonly FileChange[],
  root: string | undefined,
): string {
  if (files.length > 1) {
    const some = ticked.length < files.length ? `${ticked.length} of ` : "";
    return `Change ${some}${plural(files.length, "file")}${lossesOf(ticked)}`;
  }
  const file = files[0]!;
  const nameOf = (name: string): string => {
    const short = shortPath(name, root);
    // The end of a path says most.
    return oneLine(short.length > MAX_NAME ? `…${short.slice(1 - MAX_NAME)}` : short, Infinity);
  };
  if (ticked.length === 0) return `Leave out ${nameOf(file.path)}`;
  if (file.movedFrom !== undefined) {
    const onto = verbOf(file) === "overwrites" ? ", and overwrite it" : "";
    return `Move ${nameOf(file.movedFrom)} to ${nameOf(file.path)}${onto}`;
  }
  // Any edit of a very short file replaces most of its lines.
  const verb = call.tool === "edit_file" && verbOf(file) === "overwrites" ? "edits" : verbOf(file);
  return `${VERBS[verb]} ${nameOf(file.path)}${file.note ? ` (${oneLine(file.note, 80)})` : ""}`;
}

function circumstances({ call: { args } }: ApprovalRequest, root: string | undefined): string {
  const { cwd, background, uncontained } = args;
  const notes = [
    typeof cwd === "string" && !isRoot(cwd, root) && `in ${oneLine(shortPath(cwd, root), MAX_NAME)}`,
    background === true && "in the background",
    uncontained === true && "outside the sandbox",
  ].filter(Boolean);
  return notes.length > 0 ? ` ${notes.join(", ")}` : "";
}

export function isRoot(folder: string, root?: string, sep = path.sep): boolean {
  return folder === "." || (root !== undefined && [root, root + sep].some((each) => isSamePath(folder, each, sep)));
}

/** What is unmarked passes for harmless, so all is marked unless each reason has a sure place in the line. */
function marked(command: string, { verdict }: ApprovalRequest): CodePart[] {
  const parts = new Set(verdict.reasons.flatMap(({ effect, isBeyondUndo }) => (isBeyondUndo ? [] : partOf(effect))));
  const isPlaced = (part: string): boolean => part !== "" && command.includes(part);
  if (parts.size === 0 || parts.size > MAX_MARKED_PARTS || ![...parts].every(isPlaced))
    return [{ text: command, isMarked: true }];
  const marks = new Uint8Array(command.length);
  for (const part of parts) {
    for (let at = command.indexOf(part); at >= 0; at = command.indexOf(part, at + part.length))
      marks.fill(1, at, at + part.length);
  }
  const code: CodePart[] = [];
  for (let start = 0; start < command.length;) {
    const isMarked = marks[start] === 1;
    const next = marks.indexOf(isMarked ? 0 : 1, start);
    const end = next < 0 ? command.length : next;
    code.push({ text: command.slice(start, end), isMarked });
    start = end;
  }
  return code;
}

/** Syntax between commands, such as the words of a loop, may carry the part of the command before it. */
function partOf(effect: Effect): string {
  const { part = "" } = effect;
  if (effect.kind === "opaque") return "";
  return effect.kind === "read" && !part.includes(path.posix.basename(effect.path.spelled)) ? "" : part;
}

export function codeText(code: readonly CodePart[]): string {
  return code.map(({ text }) => text).join("");
}
