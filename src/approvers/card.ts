import { randomBytes } from "node:crypto";
import path from "node:path";
import type { FileChange } from "../workspace/change-set";
import type { ApprovalRequest } from "../gate/approver";
import type { Deadline } from "../gate/deadlines";
import { countOf, fileLabel, filesOfSet } from "../gate/file-actions";
import { actionsOf, savingOf } from "../present/wording";
import { subjectOf } from "../gate/subject";
import type { Effect } from "../policy/effects";
import type { Risk } from "../policy/risk";
import { MASK, secretsIn } from "../policy/secret-text";
import { oneLine, visible } from "../base/text";
import { MAY_HIDE_CODE, mayBeCode, safeHunks, secretPaths, withTexts } from "./masking";
import { withShortFolder } from "./short-folder";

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
  /** One short line, such as "execute_command, critical risk". */
  readonly title: string;
  readonly tool: string;
  readonly risk: Risk;
  /** A file tool's texts are left out: `diff` has them. */
  readonly arguments: Readonly<Record<string, unknown>>;
  /** The command, code or plan, whole; else the path or address. */
  readonly subject: string;
  /** An approval policy asks that `subject` be shown only on request, as in an attachment. */
  readonly hidesSubject: boolean;
  readonly message?: string;
  /** What needs consent, and why. */
  readonly reasons: readonly string[];
  /** All that the call does. */
  readonly effects: readonly string[];
  readonly diff?: string;
  /** What Approve always would save. Without it, that answer is not offered. */
  readonly always?: string;
  readonly deadline?: Deadline;
}

export interface Setting {
  readonly run: string;
  readonly root: string;
  readonly mask: (text: string) => string;
}

const SELF_EVIDENT = ["path", "pattern", "url"];
const FILE_TEXTS = ["content", "old_string", "new_string", "patch"];

export function cardOf(request: ApprovalRequest, { run, root, mask }: Setting): Card {
  const { kind, call, calls, verdict, changes, attachment, policy, always, deadline } = request;
  const shown = (text: string): string => visible(mask(text));
  const nameOf = (file: string): string =>
    (file.startsWith(root + path.sep) ? path.relative(root, file) : file).replaceAll(path.sep, "/");
  const tool = [...new Set(calls.map((each) => each.tool))].join(", ");
  const files = changes?.files ?? [];
  const isSet = filesOfSet(request).length > 0;
  const args = Object.fromEntries(Object.entries(call.args).filter(([name]) => !changes || !FILE_TEXTS.includes(name)));
  let masksCode = false;
  const content = (text: string, isSecret = false): string => {
    masksCode ||= (isSecret ? [text] : secretsIn(text)).some(mayBeCode);
    return isSecret ? MASK : shown(text);
  };
  const maskedArgs = withTexts(args, content) as Card["arguments"];
  const secrets = secretPaths(request);
  // File by file, so that what one of them opens cannot hide the next.
  const diff = changes && files.map((file) => content(diffOf(file, nameOf, secrets)).replace(/\n?$/, "\n")).join("");
  const subject = changes
    ? [
        ...(call.changed ? [`Changed in the sandbox by: ${subjectOf(maskedArgs)}`] : []),
        ...files.map((file) => shown(fileLabel(file, nameOf, isSet))),
      ].join("\n")
    : kind === "call"
      ? wholeSubject(withShortFolder(maskedArgs, root), attachment && !call.changed ? "code" : "command")
      : content(attachment?.text ?? "");
  const titles = {
    plan: "A plan to approve",
    question: "Should the agent go on?",
    call: `${isSet ? countOf(files) : tool}, ${verdict.risk} risk`,
  };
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
    hidesSubject: policy?.hidesCode ?? false,
    message:
      [masksCode && MAY_HIDE_CODE, policy?.message && shown(policy.message)].filter(Boolean).join("\n") || undefined,
    reasons: actionsOf(verdict.reasons, changes).map((reason) => shown(reason)),
    effects: [...new Set(verdict.effects.flatMap((effect) => effectText(effect, nameOf) ?? []))].map(shown),
    diff,
    always: always && shown(savingOf(always)),
    deadline,
  };
}

/** All of a card as plain text, to attach where a message cannot hold it. */
export function wholeText({ title, workspace, agent, message, subject, reasons, effects, always, diff }: Card): string {
  const list = (lead: string, items: readonly string[]): string =>
    items.length > 0 ? [lead, ...items].join("\n  - ") : "";
  const lead = `${title}, in ${workspace}${agent ? `, asked by “${agent}”` : ""}`;
  const sections = [
    lead,
    message,
    subject,
    list("It asks because it", reasons),
    list("In all, it", effects),
    always && `Approve always saves ${always}.`,
    diff,
  ];
  return sections.filter(Boolean).join("\n\n");
}

/** Every argument is in it: any one of them may decide what the call does. */
function wholeSubject(args: Card["arguments"], main: string): string {
  const [only, ...more] = Object.entries(args);
  if (more.length === 0 && typeof only?.[1] === "string" && SELF_EVIDENT.includes(only[0])) return only[1];
  const { [main]: text, ...others } = args;
  if (typeof text !== "string") return JSON.stringify(args, null, 2);
  const notes = Object.entries(others).flatMap(([name, value]) => {
    if (value === undefined) return [];
    if (name === "cwd" && typeof value === "string") return `(in ${value})`;
    return name === "background" && value === true ? "(in the background)" : `(${name}: ${JSON.stringify(value)})`;
  });
  return [text, ...notes].join("\n");
}

function effectText(effect: Effect, nameOf: (file: string) => string): string | undefined {
  switch (effect.kind) {
    case "read":
    case "write":
    case "delete":
      return `${effect.namesOnly ? "list" : effect.kind}s ${effect.label ?? nameOf(path.normalize(effect.path.real))}`;
    case "fetch":
      return `fetches from ${effect.host}`;
    case "send":
      return `sends to ${effect.host}`;
    case "run":
      return effect.understood ? undefined : `runs ${effect.bareWords[0]}`;
    case "tool":
      return `uses the tool ${effect.name}`;
    case "opaque":
      return effect.why;
  }
}

function diffOf(change: FileChange, nameOf: (file: string) => string, secrets: ReadonlySet<string>): string {
  const { path: file, movedFrom = file, before, after } = change;
  const side = (prefix: string, name: string, text: string | undefined): string =>
    text === undefined ? "/dev/null" : prefix + oneLine(nameOf(name), 4096);
  const lines = safeHunks(change, secrets);
  return [`--- ${side("a/", movedFrom, before)}`, `+++ ${side("b/", file, after)}`, ...lines, ""].join("\n");
}
