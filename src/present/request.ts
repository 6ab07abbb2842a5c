import { oneLine, plural } from "../base/text";
import type { ApprovalRequest, FailedEdit } from "../gate/approver";
import type { Deadline } from "../gate/deadlines";
import { filesOfSet, gravestReasons } from "../gate/gravity";
import { withoutLeftOut } from "../gate/reviewer-edits";
import { displayOf, subjectOf } from "../gate/tool-display";
import { runsUnknownCode } from "../policy/effects";
import type { Reason } from "../policy/verdict";
import { includedFiles, type FileChange } from "../workspace/change-set";
import { countOf, phraseText, reasonPhrases, shortPath, type Phrase } from "./actions";
import { consequencesOf, consequencesText, MAX_HOSTS } from "./consequences";
import { describeDraft, draftSections, onOptional, type DraftDescription } from "./draft";
import { alwaysText, savingOf } from "./grants";
import { headlineOf, isRoot } from "./headline";
import { withCounts } from "./line-counts";
import { exitCodeOf, outputIn } from "./outcome";
import type { Consequence, Headline } from "./request-parts";

const SELF_EVIDENT = ["path", "pattern", "url"];
const NOT_CONTAINED =
  "It is not contained. It starts in the draft, but there is no sandbox here, so it can reach all that you can.";
const LEAVES_SANDBOX = "It runs outside the sandbox, where it can reach all that you can.";
const MAX_NAMED = 2;
const MAX_FAILED_EDITS = 3;

/** A request in words. Each surface lays it out in the room that it has. All its text is untrusted. */
export interface Description {
  /** Such as "The subagent “find callers”" or "Claude Code". */
  readonly asker: string;
  readonly tools: string;
  /** For a plan or a question, the title completes "The agent …". */
  readonly headline: Headline;
  /** Whether it can be undone, and what leaves the machine. */
  readonly consequences: readonly Consequence[];
  /** For a list of requests: the command, path or address, the change to a file, or the count of files. */
  readonly label: string;
  /** The command, code or plan, whole, with every other argument: any of them may decide what the call does. */
  readonly text: string;
  /** Where several files change, or a draft is reviewed: those that are ticked, gravest first. No optional one. */
  readonly files: readonly FileChange[];
  /** Why it asks, gravest first. */
  readonly reasons: readonly Phrase[];
  /** The same, without what the headline, the consequences or a list of `files` say already. */
  readonly briefReasons: readonly Phrase[];
  /** The same again, for a surface whose marks in the command show which programs ask. */
  readonly unmarkedReasons: readonly Phrase[];
  /** Where the run works in a draft: whether the call leaves the sandbox, and which copy it writes. */
  readonly destination?: string;
  /** A sentence that names the edits which were proposed with these, and failed or were denied. */
  readonly failedEdits?: string;
  /** Where the changes come from the sandbox. Output that earlier commands left there has no `output`. */
  readonly sandbox?: { readonly output?: string; readonly failure?: string; readonly approving: string };
  /** Where it is the review of a draft. */
  readonly draft?: DraftDescription;
}

/** `leftOut` are the files that the reviewer has unticked so far. */
export function describeRequest(
  request: ApprovalRequest,
  root?: string,
  leftOut: ReadonlySet<string> = new Set(),
): Description {
  const { kind, call, calls, verdict, changes, attachment, agent, isOutside } = request;
  const draft = request.draft && describeDraft(request.draft, changes, { root, leftOut });
  const all = includedFiles(changes);
  const unticked = all.filter((file) => leftOut.has(file.path));
  const isSet = draft !== undefined || filesOfSet(request).length > 0;
  const files = isSet ? all.filter((file) => !leftOut.has(file.path)) : [];
  const counted = `${unticked.length > 0 ? `${all.length - unticked.length} of ` : ""}${plural(all.length, "file")}`;
  const tools = [...new Set(calls.map(({ tool }) => tool))].join(", ");
  const headline =
    kind === "call" && !draft
      ? headlineOf(request, root, leftOut)
      : { title: draft?.headline ?? oneLine(verdict.reasons[0]!.action, 300), code: [] };
  const remaining = withoutLeftOut(verdict, unticked);
  const isOptional = onOptional(changes);
  const reasons = gravestReasons(remaining.reasons, changes).flatMap((reason) => {
    if (!isOptional(reason.effect)) return reason;
    return reason.routine ? [] : { ...reason, because: `only if it is brought along; ${reason.because}` };
  });
  const namesFiles = isSet || (all.length > 0 && !call.changed);
  const brief = namingPoliciesOnce(reasons).filter((reason) => !isSaid(reason, request, namesFiles));
  const marks = headline.code.flatMap(({ text, isMarked }) => (isMarked ? text : []));
  const output = outputIn(request.contained);
  const exitCode = exitCodeOf(output?.ending);
  const { command, cwd } = call.args;
  const isElsewhere = typeof command === "string" && typeof cwd === "string" && !isRoot(cwd, root);
  const subject =
    all.length > 0 && !call.changed
      ? withCounts(headline.title, headline.counts)
      : subjectOf(call) + (isElsewhere ? ` (in ${shortPath(cwd, root)})` : "");
  const name = agent === undefined ? undefined : oneLine(agent, 40);
  return {
    asker: name === undefined ? "The agent" : isOutside ? name : `The subagent “${name}”`,
    tools,
    headline,
    consequences: consequencesOf({ ...request, verdict: remaining }),
    label: draft
      ? `Draft: ${draft.contents}`
      : { plan: "Plan", question: "Go on?", call: isSet ? countOf(files) : subject }[kind],
    text: draft ? "" : kind === "call" ? callText(call, root) + evidenceIn(request) : (attachment?.text ?? ""),
    files,
    reasons: reasonPhrases(reasons),
    briefReasons: reasonPhrases(brief),
    unmarkedReasons: reasonPhrases(brief.filter((reason) => !marks.some((mark) => onlyRuns(reason, mark)))),
    destination:
      [containmentText(request), destinationText(request, root, leftOut)].filter(Boolean).join(" ") || undefined,
    failedEdits: failedEditsText(request, root),
    sandbox: call.changed && {
      output: output?.text,
      failure: exitCode && `It failed, with exit code ${oneLine(exitCode, 20)}.`,
      approving: changes ? `writes ${counted}` : "gives the agent its output",
    },
    draft,
  };
}

/** Whether a reason would only repeat the rest of the request. */
function isSaid(reason: Reason, { call, verdict }: ApprovalRequest, namesFiles: boolean): boolean {
  const { routine, effect } = reason;
  if (!routine) return false;
  switch (effect.kind) {
    case "write":
    case "delete":
      return namesFiles;
    case "run":
      return onlyRuns(reason, subjectOf(call).trim());
    case "fetch":
    case "send": {
      const remote = verdict.effects.filter((each) => "host" in each);
      return !effect.family && remote.length <= MAX_HOSTS && remote.every(({ kind }) => kind === effect.kind);
    }
    default:
      return effect.kind === "tool" && displayOf(call.tool).intent === undefined;
  }
}

/** Whether a reason says no more than that this command runs. */
function onlyRuns({ routine, effect }: Reason, command: string): boolean {
  if (!routine || effect.kind !== "run") return false;
  const { part, words, doubt, destructive = [], family } = effect;
  return part === command && part.startsWith(words[0]!) && !doubt && destructive.length === 0 && family !== "@packages";
}

/** One path outside the workspace takes a whole line out of the sandbox, with all its unknown code. */
function containmentText({ call, verdict }: ApprovalRequest): string | undefined {
  if (verdict.isUncontained) return NOT_CONTAINED;
  const runs = ["command", "code"].includes(displayOf(call.tool).kind ?? "") && verdict.effects.some(runsUnknownCode);
  return runs && verdict.inDraft && !verdict.containable ? LEAVES_SANDBOX : undefined;
}

function destinationText(
  { destinations, policy }: ApprovalRequest,
  root: string | undefined,
  leftOut: ReadonlySet<string>,
): string | undefined {
  const ticked = (files: readonly string[] = []): string[] => files.filter((file) => !leftOut.has(file));
  const place = (all: readonly string[] | undefined, where: string): string[] => {
    const files = ticked(all);
    const isCounted = files.length > MAX_NAMED || policy?.hidesCode;
    const names = isCounted ? [plural(files.length, "file")] : files.map((file) => oneLine(shortPath(file, root), 80));
    return files.length > 0 ? [`${names.join(" and ")} ${where}`] : [];
  };
  const real = [
    ...place(destinations?.workspace, "in your workspace"),
    ...place(destinations?.outside, "outside your workspace"),
  ];
  const usesDraft = ticked(destinations?.draft).length > 0;
  if (real.length === 0) return usesDraft ? "It writes in the draft." : undefined;
  const rest = usesDraft ? ", and the rest in the draft" : "";
  return `It writes ${real.join(" and ")}, at once${rest}. Discarding the draft does not take that back.`;
}

function failedEditsText({ failedEdits = [], policy }: ApprovalRequest, root: string | undefined): string | undefined {
  if (failedEdits.length === 0) return undefined;
  const nameOf = ({ tool, paths: [first, ...others] }: FailedEdit): string => {
    if (first === undefined || policy?.hidesCode) return `a call of ${tool}`;
    const rest = others.length > 0 ? ` and ${plural(others.length, "other file")}` : "";
    return `an edit of ${oneLine(shortPath(first, root), 80)}${rest}`;
  };
  const named = failedEdits
    .slice(0, MAX_FAILED_EDITS)
    .map((edit) => `${nameOf(edit)} ${edit.status === "denied" ? "was denied" : "failed"}`);
  const more = failedEdits.length - named.length;
  return `Not included: ${named.join("; ")}${more > 0 ? `; and ${plural(more, "more edit")}` : ""}.`;
}

/** All that there is to know of a request, but for its changes. Only the title names paths relative to `root`. */
export function detailsOf(request: ApprovalRequest, root?: string): string {
  const { kind, run, verdict, always, changes, policy } = request;
  const { asker, tools, text, reasons, consequences, destination, failedEdits, sandbox, draft } =
    describeRequest(request);
  const headline = kind === "call" && !draft ? headlineOf(request, root, new Set()) : undefined;
  const origin = draft
    ? `${draft.headline}. It is that of run ${run}, and takes ${draft.diskUse} on disk. Approving ${draft.approving}.`
    : `${tools}, ${verdict.risk} risk. ${asker} asks, in run ${run}.`;
  const sections = [
    // As on the card, a call leads with what will happen.
    headline ? withCounts(headline.title, headline.counts) : origin,
    destination,
    failedEdits,
    policy?.message,
    ...(draft ? draftSections(draft, String) : []).map((each) => bulleted(...each)),
    (!changes || sandbox) && text !== "{}" && text,
    sandbox?.output !== undefined && `It ran in the sandbox, and printed:\n${sandbox.output}`,
    sandbox?.failure,
    bulleted("It asks because it", reasons.map(phraseText)),
    consequencesText(consequences),
    always ? alwaysText(always, savingOf(always)) : "Approve always is not offered for this call.",
    headline && origin,
  ];
  return sections.filter(Boolean).join("\n\n");
}

/** What a command comes with beside its output, such as the commits of a push. */
function evidenceIn({ call, attachment, contained }: ApprovalRequest): string {
  return attachment && !contained && displayOf(call.tool).kind === "command" ? `\n\n${attachment.text.trimEnd()}` : "";
}

function callText({ tool, args, observed }: ApprovalRequest["call"], root: string | undefined): string {
  if (observed && typeof args.during === "string")
    return `${String(args.host)}\nYour answer holds for every program in the sandbox, until this ends:\n${args.during}`;
  const [only, ...more] = Object.entries(args);
  if (more.length === 0 && typeof only?.[1] === "string" && SELF_EVIDENT.includes(only[0])) return only[1];
  const { [displayOf(tool).kind === "code" ? "code" : "command"]: text, ...others } = args;
  if (typeof text !== "string") return JSON.stringify(args, null, 2);
  const notes = Object.entries(others).flatMap(([name, value]) => {
    if (value === undefined) return [];
    if (name === "cwd" && typeof value === "string") return isRoot(value, root) ? [] : `(in ${shortPath(value, root)})`;
    if (name === "uncontained" && value === true) return "(outside the sandbox)";
    return name === "background" && value === true ? "(in the background)" : `(${name}: ${JSON.stringify(value)})`;
  });
  return [text, ...notes].join("\n");
}

/** Of the reasons that one policy gives, only the first names it. */
function namingPoliciesOnce(reasons: readonly Reason[]): Reason[] {
  const firsts = new Map(reasons.toReversed().map(({ because, action }) => [because, action]));
  return reasons.map((reason) =>
    reason.approvalPolicy && reason.action !== firsts.get(reason.because) ? { ...reason, routine: true } : reason,
  );
}

/** Such as "approved by itself in 12 s". Text that is not redrawn gives the time of day instead. */
export function deadlineText({ at, choice }: Deadline, isRedrawn = true): string {
  const left = Math.max(0, Math.ceil((at - Date.now()) / 1000));
  const when = isRedrawn ? `in ${left} s` : `at ${new Date(at).toLocaleTimeString()}`;
  return `${choice === "once" ? "approved" : "rejected"} by itself ${when}`;
}

/** A lead with its items below it. Nothing without items. */
export function bulleted(lead: string, items: readonly string[]): string {
  return items.length > 0 ? [lead, ...items].join("\n  - ") : "";
}
