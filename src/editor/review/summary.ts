import { oneLine, visible } from "../../base/text";
import type { ApprovalRequest } from "../../gate/approver";
import type { Deadline } from "../../gate/deadlines";
import { displayOf } from "../../gate/tool-display";
import { countOf, filePhrase, grouped, type Phrase } from "../../present/actions";
import { consequencesText } from "../../present/consequences";
import { allowanceOf, alwaysText, ruleInBrief, savingOf } from "../../present/grants";
import { codeText } from "../../present/headline";
import { withCounts } from "../../present/line-counts";
import { deadlineText, describeRequest, type Description } from "../../present/request";
import type { CodePart } from "../../present/request-parts";
import type { CallSummary } from "../conversation/request-protocol";
import { firstFolder } from "../folders";
import { shownName } from "./request-files";
import type { FileChange } from "../../workspace/change-set";

const MAX_SUBJECT = 240;
/** The card scrolls. */
const MAX_CODE = 4000;
export const MAX_OUTPUT = 140;
const MAX_ACTIONS = 3;
const MAX_FILE_NAMES = 320;
/** The editor cuts a longer one short. */
export const MAX_NOTIFICATION = 900;

export interface Summary {
  /** For a notification, which has one paragraph and never changes. */
  readonly text: string;
  /** For the card. */
  readonly lines: readonly string[];
  /** What stands around those lines, where the request is about a call. */
  readonly call?: CallSummary;
  /** Something was left out, so the request's details must be shown too. */
  readonly partial: boolean;
  /** Whether `text` names every file that an answer decides. */
  readonly namesAll: boolean;
}

export function descriptionOf(request: ApprovalRequest, leftOut?: ReadonlySet<string>): Description {
  return describeRequest(request, firstFolder(), leftOut);
}

/** A request in the 1,000 characters that a notification shows. `deadline` is given while it counts down. */
export function summaryOf(request: ApprovalRequest, leftOut: ReadonlySet<string>, deadline?: Deadline): Summary {
  const { kind, agent, verdict, always, attachment, policy } = request;
  const { asker, headline, consequences, files, briefReasons, unmarkedReasons, destination, failedEdits, sandbox } =
    descriptionOf(request, leftOut);
  if (kind !== "call") {
    const text =
      kind === "plan"
        ? `${asker} has a plan, which you can edit. Approve it, and auto-accept its changes or review each?`
        : `${asker} ${headline.title}. Should it go on?`;
    return { text, lines: [text], partial: false, namesAll: true };
  }
  let partial = briefReasons.length > MAX_ACTIONS;
  const fit = (text: string, max: number): string => {
    const line = oneLine(text, max);
    partial ||= line.endsWith("…") && line.length === max;
    return line;
  };
  const hasRun = sandbox?.output !== undefined;
  const what = withCounts(headline.title, headline.counts);
  // Code to run opens in a tab of its own.
  const isHidden = policy?.hidesCode || (!hasRun && attachment && displayOf(request.call.tool).kind === "code");
  const code = isHidden ? [] : headline.code;
  const quoted = code.length > 0 ? fit(codeText(code), hasRun ? MAX_OUTPUT : MAX_SUBJECT) : undefined;
  const showsMarks = code.length > 0 && codeText(code).length <= MAX_SUBJECT;
  const who = agent === undefined ? undefined : `${asker} asks.`;
  const offer = leftOut.size === 0 ? always : undefined;
  const allowance = offer && fit(allowanceOf(offer), 240);
  const isNamed = verdict.reasons.some(({ approvalPolicy }) => approvalPolicy?.name === policy?.name);
  const rest = (listed: readonly FileChange[], reasons: readonly Phrase[]): string[] =>
    [
      destination,
      failedEdits,
      policy?.message && `${isNamed ? "" : `${policy.name.slice(0, 40)}: `}${fit(policy.message, 200)}`,
      sandbox?.failure,
      hasRun && outputEnd(sandbox.output),
      listed.length > 0 && listingOf(listed).sentence,
      reasons.length > 0 &&
        `It ${files.length > 0 ? "asks because it " : ""}${grouped(reasons, MAX_ACTIONS, 100).join(", ")}.`,
      sandbox && `Approving ${sandbox.approving}${hasRun ? " and does not run it again" : ""}.`,
      sandbox?.failure && request.detour && "To run it outside the sandbox, discard the preview.",
    ].flatMap((line) => line || []);
  const text = [
    who,
    deadline && `It is ${deadlineText(deadline, false)}.`,
    quoted === undefined ? `${what}.` : `${what}: “${quoted}”.`,
    ...rest(files, briefReasons),
    consequencesText(consequences),
    offer && alwaysText(offer, fit(savingOf(offer, ruleInBrief), 200), allowance),
  ]
    .filter(Boolean)
    .join(" ");
  const { sentence, isWhole } = listingOf(files);
  return {
    text,
    namesAll: files.length === 0 || (isWhole && text.lastIndexOf(sentence) + sentence.length <= MAX_NOTIFICATION),
    // The card has a row for each file.
    lines: [
      ...rest([], showsMarks ? unmarkedReasons : briefReasons),
      ...(request.deadline ? [countdownLine(deadline)] : []),
    ],
    call: {
      ...headline,
      asker: who,
      code: shownCode(code),
      consequences,
      always: offer && visible(alwaysText(offer, undefined, allowance)),
    },
    partial: (partial || text.length > MAX_NOTIFICATION) && !policy?.hidesCode,
  };
}

function shownCode(code: readonly CodePart[]): CodePart[] {
  let room = MAX_CODE;
  return code.flatMap(({ text, isMarked }) => {
    if (room < 0) return [];
    const shown = text.length > room ? `${text.slice(0, room)}…` : text;
    room -= text.length;
    return { text: visible(shown), isMarked };
  });
}

export function countdownLine(deadline: Deadline | undefined): string {
  return deadline ? `It is ${deadlineText(deadline)}.` : "The countdown is stopped: it waits for your answer.";
}

/** Names as many files as fit, in their order, and counts the others. */
export function listingOf(files: readonly FileChange[]): { sentence: string; isWhole: boolean } {
  const named = (count: number): string[] => grouped(files.slice(0, count).map((file) => filePhrase(file, shownName)));
  let count = 0;
  while (count < files.length && named(count + 1).join().length <= MAX_FILE_NAMES) count++;
  const rest = count < files.length ? [`${count > 0 ? "and also " : ""}changes ${countOf(files.slice(count))}`] : [];
  return { sentence: `It ${[...named(count), ...rest].join("; ")}.`, isWhole: count === files.length };
}

function outputEnd(output: string): string {
  const line = visible(output.slice(-2 * MAX_OUTPUT).trim()).replaceAll("\n", " ⏎ ");
  return output ? `Output: “${line.length > MAX_OUTPUT ? `…${line.slice(1 - MAX_OUTPUT)}` : line}”.` : "No output.";
}
