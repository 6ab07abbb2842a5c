import { randomBytes } from "node:crypto";
import path from "node:path";
import { includedFiles, type FileChange } from "../workspace/change-set";
import type { ApprovalRequest } from "../gate/approver";
import type { Deadline } from "../gate/deadlines";
import { effectText, fileLabel, phraseText, shortPath } from "../present/actions";
import { consequencesText } from "../present/consequences";
import { diffHeading } from "../present/diff";
import { onOptional } from "../present/draft";
import { alwaysText, savingOf } from "../present/grants";
import { codeText } from "../present/headline";
import { lineCounts, withCounts } from "../present/line-counts";
import { tailOf } from "../present/outcome";
import { bulleted, describeRequest } from "../present/request";
import type { CodePart, Consequence } from "../present/request-parts";
import type { Risk } from "../policy/risk";
import { MASK, secretsIn } from "../policy/secret-text";
import { oneLine, visible } from "../base/text";
import { cardDraftOf, type CardDraft } from "./card-draft";
import { MAY_HIDE_CODE, mayBeCode, safeHunks, secretPaths, withTexts } from "./masking";

/**
 * A request as every backend shows it. Secrets are masked and control characters made visible, but all of it is
 * untrusted text that may hold markup and mentions.
 */
export interface Card {
  /** Unguessable: 22 letters, digits, `-` and `_`. An answer must name it. */
  readonly id: string;
  readonly kind: ApprovalRequest["kind"];
  readonly run: string;
  readonly workspace: string;
  readonly agent?: string;
  /** One short line, such as "Edit cart.js +1 −1". */
  readonly title: string;
  readonly tool: string;
  readonly risk: Risk;
  /** A file tool's texts are left out: `diff` has them. */
  readonly arguments: Readonly<Record<string, unknown>>;
  /** The command, code or plan, whole; else the path or address. */
  readonly subject: string;
  /** `subject` in parts, where it is a command. */
  readonly code?: readonly CodePart[];
  /** An approval policy asks that `subject` be shown only on request, as in an attachment. */
  readonly hidesSubject: boolean;
  /** Warnings to read first, such as that the command which made these changes failed. */
  readonly message?: string;
  /** A mask hides text that may be code, so only a person can judge the request. */
  readonly masksCode?: boolean;
  /** The end of what that command printed in the sandbox. `hidesSubject` holds for it too. */
  readonly output?: string;
  /** What needs consent, and why. */
  readonly reasons: readonly string[];
  readonly consequences: readonly Consequence[];
  /** All that the call does. */
  readonly effects: readonly string[];
  readonly diff?: string;
  /** Where it is the review of a draft. `subject` and `diff` then hold only what approving writes. */
  readonly draft?: CardDraft;
  /** What Approve always would save. Without it, that answer is not offered. */
  readonly always?: string;
  /** A sentence that says what that answer allows, and what it saves. */
  readonly alwaysText?: string;
  readonly deadline?: Deadline;
}

export interface CardContext {
  readonly run: string;
  readonly root: string;
  readonly mask: (text: string) => string;
}

const FILE_TEXTS = ["content", "old_string", "new_string", "patch"];

export function cardOf(request: ApprovalRequest, { run, root, mask }: CardContext): Card {
  const { kind, call, verdict, changes, policy, always, deadline } = request;
  const shown = (text: string): string => visible(mask(text));
  const nameOf = (file: string): string => shortPath(file, root).replaceAll(path.sep, "/");
  const files = includedFiles(changes);
  const draft =
    request.draft && cardDraftOf(request.draft, changes, (file) => (file === root ? "." : nameOf(file)), mask);
  const isSet = files.length > 1 || draft !== undefined;
  const args = Object.fromEntries(Object.entries(call.args).filter(([name]) => !changes || !FILE_TEXTS.includes(name)));
  let masksCode = false;
  const content = (text: string, isSecret = false): string => {
    masksCode ||= (isSecret ? [text] : secretsIn(text)).some(mayBeCode);
    return isSecret ? MASK : shown(text);
  };
  const maskedArgs = withTexts(args, content) as Card["arguments"];
  const masked = { ...request, call: { ...call, args: maskedArgs } };
  const {
    tools: tool,
    headline,
    consequences,
    text,
    reasons,
    destination,
    failedEdits,
    sandbox,
  } = describeRequest(masked, root);
  const secrets = secretPaths(request);
  // File by file, so that what one of them opens cannot hide the next.
  const diff = changes && files.map((file) => content(diffOf(file, nameOf, secrets)).replace(/\n?$/, "\n")).join("");
  const subject = changes
    ? [
        ...(sandbox?.output === undefined ? [] : [`Changed in the sandbox by: ${text}`]),
        ...files.map((file) =>
          shown(withCounts(fileLabel(file, nameOf, isSet), isSet ? lineCounts([file]) : undefined)),
        ),
      ].join("\n")
    : kind === "call"
      ? text
      : content(text);
  const isOptional = onOptional(changes);
  const effects = verdict.effects.filter((effect) =>
    effect.kind === "run" ? !effect.understood : !isOptional(effect),
  );
  const titles = {
    plan: "A plan to approve",
    question: "Should the agent go on?",
    // A title is shown also where the subject is hidden.
    call: draft?.headline ?? (policy?.hidesCode ? `Use ${tool}` : shown(withCounts(headline.title, headline.counts))),
  };
  const command = codeText(headline.code);
  const isMarked = headline.code.some((part) => part.isMarked) && subject.startsWith(command);
  return {
    id: randomBytes(16).toString("base64url"),
    kind,
    run,
    workspace: oneLine(path.basename(root), 80),
    agent: request.agent && shown(request.agent),
    title: oneLine(titles[kind], 100),
    tool,
    risk: verdict.risk,
    arguments: maskedArgs,
    subject,
    code: isMarked ? [...headline.code, { text: subject.slice(command.length), isMarked: false }] : undefined,
    hidesSubject: policy?.hidesCode ?? false,
    message:
      [
        destination && shown(destination),
        failedEdits && shown(failedEdits),
        sandbox?.failure,
        masksCode && MAY_HIDE_CODE,
        policy?.message && shown(policy.message),
      ]
        .filter(Boolean)
        .join("\n") || undefined,
    masksCode,
    output: sandbox?.output ? visible(tailOf(mask(sandbox.output))) : undefined,
    reasons: reasons.map((reason) => shown(phraseText(reason))),
    consequences: consequences.map((each) => ({ ...each, text: shown(each.text) })),
    effects: [...new Set(effects.map((effect) => shown(effectText(effect, nameOf))))],
    diff,
    draft,
    always: always && shown(savingOf(always)),
    alwaysText: always && shown(alwaysText(always, savingOf(always))),
    deadline,
  };
}

/** What may be shown even where the subject is hidden. */
export function headOf({ title, workspace, run, agent, message }: Card): string {
  const lead = `${title}, in ${workspace}${agent ? `, asked by “${agent}”` : ""} (run ${oneLine(run, 80)})`;
  return message ? `${lead}\n\n${message}` : lead;
}

/** All of a card as plain text, to attach where a message cannot hold it. */
export function wholeText(card: Card): string {
  const { kind, tool, risk, subject, output, reasons, consequences, effects, always, diff, draft } = card;
  const sections = [
    headOf(card),
    draft?.guide,
    ...(draft?.sections ?? []).map((section) => bulleted(...section)),
    subject,
    // The bar keeps it from passing for the rest of the request.
    output && `It printed:\n${output.trimEnd().replace(/^/gm, "│ ")}`,
    consequencesText(consequences),
    bulleted("It asks because it", reasons),
    bulleted("In all, it", effects),
    always && card.alwaysText,
    kind === "call" && !draft && `Tool: ${tool}, ${risk} risk`,
    diff,
  ];
  return sections.filter(Boolean).join("\n\n");
}

function diffOf(change: FileChange, nameOf: (file: string) => string, secrets: ReadonlySet<string>): string {
  return [...diffHeading(change, nameOf), ...safeHunks(change, secrets), ""].join("\n");
}
