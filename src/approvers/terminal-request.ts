import { oneLine, visible } from "../base/text";
import type { ApprovalRequest } from "../gate/approver";
import { isLoss } from "../gate/gravity";
import { fileLabel, filePhrase, grouped, shortPath, type Namer } from "../present/actions";
import { codeText } from "../present/headline";
import { lineCounts, withCounts } from "../present/line-counts";
import { describeRequest, type Description } from "../present/request";
import { includedFiles, type FileChange } from "../workspace/change-set";
import { hunkLines } from "../workspace/unified-diff";
import { diffStyle, type Span, type Style } from "./terminal-text";

const MAX_ACTIONS = 10;

export const YES = ["y", "yes", "o", "once"];
export const NO = ["n", "no", "reject"];

export type Line = readonly Span[];

/** One line of what is proposed, without a line break. */
type Content = readonly Piece[];
type Piece = readonly [Style | undefined, string];

export interface TerminalRequest {
  readonly heading: Line;
  /** The diff, code, plan or arguments, as rows of the screen. The bar in front keeps them from passing for a prompt. */
  readonly body: () => Line[];
  /** Names every file of a set, as its diff may not fit a page. The gravest come last, next to the prompt. */
  readonly files: readonly Line[];
  /** Why it asks, and what follows from approving. */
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
  const width = Math.max(columns - 3, 20);
  return {
    heading: headingOf(request, description),
    body: () => contentOf(request, description, nameOf).flatMap((content) => rowsOf(content, width)),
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

function rowsOf(content: Content, width: number): Line[] {
  const rows: Span[][] = [[["dim", "│ "]]];
  let room = width;
  for (const [style, text] of content) {
    const chars = [...visible(text).replaceAll("\t", "    ")];
    for (let at = 0; at < chars.length;) {
      if (room === 0) rows.push([["dim", "┆ "]]);
      room ||= width;
      const taken = chars.slice(at, at + room);
      rows.at(-1)!.push(style ? [style, taken.join("")] : taken.join(""));
      at += taken.length;
      room -= taken.length;
    }
  }
  return rows;
}

function headingOf({ kind, agent }: ApprovalRequest, { asker, headline, sandbox }: Description): Line {
  if (kind !== "call") return [["bold", `${asker} ${headline.title}.`]];
  if (!sandbox)
    return [agent === undefined ? "" : `${asker} asks: `, ["bold", withCounts(headline.title, headline.counts)]];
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
  { reasons, briefReasons, consequences, destination, failedEdits }: Description,
  all: boolean,
): Line[] {
  const phrases = all ? reasons : briefReasons;
  const max = all ? Infinity : Math.max(MAX_ACTIONS, phrases.filter(({ verb }) => isLoss(verb)).length);
  const lines = grouped(phrases.slice(0, max), max, 300).map((action): Line => [`It ${action}`]);
  if (phrases.length > max) lines.push([["yellow", `and ${phrases.length - max} more: v lists them`]]);
  if (consequences.length > 0)
    lines.push(
      consequences.map(({ level, text }, at) => [
        level === "caution" ? "yellow" : "dim",
        `${at > 0 ? " " : ""}${text}.`,
      ]),
    );
  if (destination) lines.push([["bold", destination]]);
  if (failedEdits) lines.push([["yellow", failedEdits]]);
  const message = policy?.message === undefined ? "" : `: ${oneLine(policy.message.trim(), 1000)}`;
  return policy ? [...lines, [["yellow", `Policy ${oneLine(policy.name, 100)}${message}`]]] : lines;
}

function linesOf(text: string, style?: Style): Content[] {
  return text ? text.split("\n").map((line) => [[style, line]]) : [];
}

/** The call's text, in which the parts of a command that need consent stand out. */
function markedLines({ text, headline: { code } }: Description): Content[] {
  const command = codeText(code);
  if (!text.startsWith(command)) return linesOf(text, "cyan");
  const lines: Piece[][] = [[]];
  for (const { text: part, isMarked } of [...code, { text: text.slice(command.length), isMarked: false }]) {
    for (const [at, piece] of part.split("\n").entries()) {
      if (at > 0) lines.push([]);
      lines.at(-1)!.push([isMarked ? "yellow" : "cyan", piece]);
    }
  }
  return lines;
}

function contentOf({ changes, attachment }: ApprovalRequest, description: Description, nameOf: Namer): Content[] {
  const { text, sandbox, files, draft } = description;
  // The heading names a single file.
  const isTitled = files.length > 0 || sandbox !== undefined || draft !== undefined;
  const diffs = changes && includedFiles(changes).flatMap((file) => diffOf(file, isTitled ? nameOf : undefined));
  if (sandbox?.output === undefined) return diffs ?? (attachment ? linesOf(text) : markedLines(description));
  const heading = linesOf(sandbox.output ? "Output" : "No output", "bold");
  return [...linesOf(text, "cyan"), ...(diffs ?? []), ...heading, ...linesOf(sandbox.output, "dim")];
}

function diffOf(change: FileChange, nameOf: Namer | undefined): Content[] {
  const title: Content[] = nameOf ? [[["bold", withCounts(fileLabel(change, nameOf), lineCounts([change]))]]] : [];
  return [...title, ...hunkLines(change).map((line): Content => [[diffStyle(line), line]])];
}
