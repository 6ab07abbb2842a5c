import { oneLine, visible } from "../base/text";
import type { ApprovalRequest } from "../gate/approver";
import { isLoss } from "../gate/gravity";
import { fileLabel, filePhrase, grouped, shortPath, type Namer } from "../present/actions";
import { describeRequest, type Description } from "../present/request";
import type { FileChange } from "../workspace/change-set";
import { hunkLines } from "../workspace/unified-diff";
import { diffStyle, type Span, type Style } from "./terminal-text";

const MAX_ACTIONS = 10;

export const YES = ["y", "yes", "o", "once"];
export const NO = ["n", "no", "reject"];

export type Line = readonly Span[];

/** One line of what is proposed, without a line break. */
type Content = readonly [Style | undefined, string];

export interface TerminalRequest {
  readonly heading: Line;
  /** The diff, code, plan or arguments, as rows of the screen. The bar in front keeps them from passing for a prompt. */
  readonly body: () => Line[];
  /** Names every file of a set, as its diff may not fit a page. The gravest come last, next to the prompt. */
  readonly files: readonly Line[];
  /** Why it asks. */
  readonly reasons: (all: boolean) => Line[];
}

export function terminalRequest(
  request: ApprovalRequest,
  root: string,
  columns: number,
  leftOut?: ReadonlySet<string>,
): TerminalRequest {
  const description = describeRequest(request, root, leftOut);
  const nameOf: Namer = (file) => oneLine(shortPath(file, root), 4096);
  const piece = new RegExp(`.{1,${Math.max(columns - 3, 20)}}`, "gu");
  return {
    heading: headingOf(request, description),
    body: () =>
      contentOf(request, description, nameOf).flatMap(([style, text]) =>
        (visible(text).replaceAll("\t", "    ").match(piece) ?? [""]).map((row, index): Line => [
          ["dim", index === 0 ? "│ " : "┆ "],
          style ? [style, row] : row,
        ]),
      ),
    files: grouped(description.files.map((change) => filePhrase(change, nameOf)))
      .reverse()
      .map((action) => [`It ${action}`]),
    reasons: (all) => (request.kind === "call" ? reasonsOf(request, description, all) : []),
  };
}

export function choiceLine([key, label]: readonly [key: string, label: string]): Line {
  return [["bold", `  ${key}  `], label];
}

/** The message in “n MESSAGE”. */
export function feedbackIn(typed: string): string | undefined {
  return /^no?[\s,:]+(.+)/is.exec(typed)?.[1];
}

export function countdown({ deadline }: ApprovalRequest): string {
  if (!deadline) return "";
  const seconds = Math.max(0, Math.ceil((deadline.at - Date.now()) / 1000));
  return `(${deadline.choice === "once" ? "approves" : "rejects"} itself in ${seconds} s) `;
}

function headingOf({ kind, verdict: { risk } }: ApprovalRequest, { asker, tools, intent, sandbox }: Description): Line {
  if (kind !== "call") return [["bold", `${asker} ${intent}.`]];
  if (!sandbox) {
    return [
      ["bold", `${asker} asks: ${oneLine(tools, 100)}, `],
      [risk === "critical" ? "red" : "yellow", `${risk} risk`],
    ];
  }
  if (sandbox.output === undefined)
    return [["bold", `${asker} asks to bring output from the sandbox into the workspace.`]];
  return [
    ["bold", `${asker} ran this in the sandbox. `],
    ["red", sandbox.failure ? `${sandbox.failure} ` : ""],
    ["bold", `Approving ${sandbox.approving}.`],
  ];
}

function reasonsOf(
  { policy }: ApprovalRequest,
  { reasons, briefReasons, destination, failedEdits }: Description,
  all: boolean,
): Line[] {
  const phrases = all ? reasons : briefReasons;
  const max = all ? Infinity : Math.max(MAX_ACTIONS, phrases.filter(({ verb }) => isLoss(verb)).length);
  const lines = grouped(phrases.slice(0, max), max, 300).map((action): Line => [`It ${action}`]);
  if (phrases.length > max) lines.push([["yellow", `and ${phrases.length - max} more: v lists them`]]);
  if (destination) lines.push([["bold", destination]]);
  if (failedEdits) lines.push([["yellow", failedEdits]]);
  const message = policy?.message === undefined ? "" : `: ${oneLine(policy.message.trim(), 1000)}`;
  return policy ? [...lines, [["yellow", `Policy ${oneLine(policy.name, 100)}${message}`]]] : lines;
}

function linesOf(text: string, style?: Style): Content[] {
  return text ? text.split("\n").map((line) => [style, line]) : [];
}

function contentOf({ changes, attachment }: ApprovalRequest, { text, sandbox }: Description, nameOf: Namer): Content[] {
  const diffs = changes?.files.flatMap((file) => (file.isOptional ? [] : diffOf(file, nameOf)));
  if (sandbox?.output === undefined) return diffs ?? linesOf(text, attachment ? undefined : "cyan");
  const heading: Content = ["bold", sandbox.output ? "Output" : "No output"];
  return [...linesOf(text, "cyan"), ...(diffs ?? []), heading, ...linesOf(sandbox.output, "dim")];
}

function diffOf(change: FileChange, nameOf: Namer): Content[] {
  const lines = hunkLines(change);
  const count = (mark: string): string => mark + lines.filter((line) => line.startsWith(mark)).length;
  const title = `${fileLabel(change, nameOf)} ${count("+")} ${count("-")}`;
  return [["bold", title], ...lines.map((line): Content => [diffStyle(line), line])];
}
