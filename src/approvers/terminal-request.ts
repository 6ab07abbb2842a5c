import path from "node:path";
import type { FileChange } from "../workspace/change-set";
import { hunkLines } from "../workspace/unified-diff";
import type { ApprovalRequest } from "../gate/approver";
import { beyondFiles, fileAction, filesOfSet } from "../gate/file-actions";
import { askerOf, gravestActions, losesContent } from "../present/wording";
import { subjectOf } from "../gate/subject";
import { oneLine, visible } from "../base/text";
import { grouped } from "../present/phrases";
import { containedResultOf } from "../present/contained";
import { withShortFolder } from "./short-folder";
import { diffStyle, type Span, type Style } from "./terminal-text";

const MAX_ACTIONS = 10;

export type Line = readonly Span[];

/** One line of what is proposed, without a line break. */
type Content = readonly [Style | undefined, string];

export function headingOf(request: ApprovalRequest): Line {
  const { kind, call, calls, verdict, changes } = request;
  const who = askerOf(request);
  const tools = oneLine([...new Set(calls.map(({ tool }) => tool))].join(", "), 100);
  if (kind !== "call") return [["bold", `${who} ${oneLine(verdict.reasons[0]!.action, 300)}.`]];
  const rehearsal = containedResultOf(request);
  if (rehearsal) {
    return [
      ["bold", `${who} ran this in the sandbox. `],
      ["red", rehearsal.exitCode ? `It failed, with exit code ${oneLine(rehearsal.exitCode, 20)}. ` : ""],
      ["bold", `Approving ${changes ? "writes what it changed" : "gives the agent its output"}.`],
    ];
  }
  if (call.changed) return [["bold", `${who} asks to bring output from the sandbox into the workspace.`]];
  const { risk } = verdict;
  return [
    ["bold", `${who} asks: ${tools}, `],
    [risk === "critical" ? "red" : "yellow", `${risk} risk`],
  ];
}

/** The diff, code, plan or arguments, as rows of the screen. The bar in front keeps them from passing for a prompt. */
export function bodyOf(request: ApprovalRequest, root: string, columns: number): Line[] {
  const piece = new RegExp(`.{1,${Math.max(columns - 3, 20)}}`, "gu");
  return contentOf(request, root).flatMap(([style, text]) =>
    (visible(text).replaceAll("\t", "    ").match(piece) ?? [""]).map((row, index): Line => [
      ["dim", index === 0 ? "│ " : "┆ "],
      style ? [style, row] : row,
    ]),
  );
}

/** Names every file of a set, as its diff may not fit a page. The gravest come last, next to the prompt. */
export function filesOf(request: ApprovalRequest, root: string): Line[] {
  const actions = filesOfSet(request).map((change) => fileAction(change, (file) => nameOf(file, root)));
  return grouped(actions)
    .reverse()
    .map((action): Line => [`It ${action}`]);
}

/** Why it asks. */
export function reasonsOf(request: ApprovalRequest, all: boolean): Line[] {
  const { kind, verdict, changes, policy } = request;
  if (kind !== "call") return [];
  const reasons = filesOfSet(request).length > 0 ? beyondFiles(verdict.reasons) : verdict.reasons;
  const max = all ? Infinity : Math.max(MAX_ACTIONS, reasons.filter(losesContent).length);
  const { shown, rest } = gravestActions(reasons, max, changes);
  const message = policy?.message === undefined ? "" : `: ${oneLine(policy.message.trim(), 1000)}`;
  return [
    ...grouped(shown.map((action) => oneLine(action, 300))).map((action): Line => [`It ${action}`]),
    ...(rest > 0 ? [[["yellow", `and ${rest} more: v lists them`]] as const] : []),
    ...(policy ? [[["yellow", `Policy ${oneLine(policy.name, 100)}${message}`]] as const] : []),
  ];
}

function linesOf(text: string, style?: Style): Content[] {
  return text.split("\n").map((line) => [style, line]);
}

function contentOf(request: ApprovalRequest, root: string): Content[] {
  const { kind, call, changes, attachment } = request;
  const diffs = changes?.files.flatMap((file) => diffOf(file, root));
  const printed = containedResultOf(request)?.printed;
  if (printed !== undefined) {
    const output: Content[] = printed ? [["bold", "Output"], ...linesOf(printed, "dim")] : [["bold", "No output"]];
    return [...linesOf(subjectOf(call.args), "cyan"), ...(diffs ?? []), ...output];
  }
  if (diffs) return diffs;
  if (kind === "question") return [];
  const { command, ...others } = withShortFolder(call.args, root);
  const text = attachment?.text ?? (typeof command === "string" ? command : undefined);
  const args = Object.entries(text === undefined ? call.args : others).filter(([, value]) => value !== text);
  return [
    ...(text === undefined ? [] : linesOf(text, attachment ? undefined : "cyan")),
    ...args.flatMap(([name, value]) => linesOf(`${name}: ${JSON.stringify(value, null, 2)}`)),
  ];
}

function nameOf(file: string, root: string): string {
  return oneLine(file.startsWith(root + path.sep) ? path.relative(root, file) : file, 4096);
}

function diffOf(change: FileChange, root: string): Content[] {
  const { path: file, before, after, movedFrom, note } = change;
  const state = after === undefined ? "deleted" : before === undefined ? "new" : "changed";
  const title = `${nameOf(file, root)} (${movedFrom === undefined ? state : `moved from ${nameOf(movedFrom, root)}`}${note ? `, ${note}` : ""})`;
  const lines = hunkLines(change);
  const count = (mark: string): string => mark + lines.filter((line) => line.startsWith(mark)).length;
  return [["bold", `${title} ${count("+")} ${count("-")}`], ...lines.map((line): Content => [diffStyle(line), line])];
}
