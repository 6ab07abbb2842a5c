import { randomBytes } from "node:crypto";
import path from "node:path";
import type { FileChange } from "../changes/change-set";
import { hunkLines } from "../changes/unified-diff";
import type { ApprovalRequest } from "../gate/approver";
import type { Deadline } from "../gate/deadlines";
import { actionsOf, savingOf, subjectOf } from "../gate/wording";
import type { Effect } from "../policy/effects";
import type { Risk } from "../policy/risk";
import { isSecretPath } from "../policy/sensitive";
import { oneLine, plural, visible } from "../policy/text";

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

const FILE_TEXTS = ["content", "old_string", "new_string", "patch"];

export function cardOf(request: ApprovalRequest, { run, root, mask }: Setting): Card {
  const { kind, call, calls, verdict, changes, attachment, policy, always, deadline } = request;
  const shown = (text: string): string => visible(mask(text));
  const nameOf = (file: string): string =>
    (file.startsWith(root + path.sep) ? path.relative(root, file) : file).replaceAll(path.sep, "/");
  const tool = [...new Set(calls.map((each) => each.tool))].join(", ");
  const files = changes?.files ?? [];
  const args = Object.fromEntries(Object.entries(call.args).filter(([name]) => !changes || !FILE_TEXTS.includes(name)));
  const titles = {
    plan: "A plan to approve",
    question: "Should the agent go on?",
    call: `${files.length > 1 ? plural(files.length, "file") : tool}, ${verdict.risk} risk`,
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
    arguments: maskedValue(args, "", shown) as Card["arguments"],
    subject: shown(
      attachment?.text ??
        (changes ? files.map((file) => nameOf(file.path)).join("\n") : kind === "call" ? wholeSubject(args) : ""),
    ),
    hidesSubject: policy?.hidesCode ?? false,
    message: policy?.message && shown(policy.message),
    reasons: actionsOf(verdict.reasons, changes).map((reason) => shown(reason)),
    effects: [...new Set(verdict.effects.flatMap((effect) => effectText(effect, nameOf) ?? []))].map(shown),
    diff: changes && shown(files.map((file) => diffOf(file, nameOf)).join("")),
    always: always && shown(savingOf(always)),
    deadline,
  };
}

/** All of a card as plain text, to attach where a message cannot hold it. */
export function wholeText({ title, workspace, agent, message, subject, reasons, effects, always, diff }: Card): string {
  const list = (lead: string, items: readonly string[]): string =>
    items.length > 0 ? [lead, ...items].join("\n  - ") : "";
  const lead = `${title}, in ${workspace}${agent ? `, from the subagent “${agent}”` : ""}`;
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

/** One argument says all only where it is the only one that matters. */
function wholeSubject(args: Record<string, unknown>): string {
  const { command, cwd, background } = args;
  if (typeof command === "string")
    return `${command}${typeof cwd === "string" ? `\n(in ${cwd})` : ""}${background ? "\n(in the background)" : ""}`;
  return Object.keys(args).length === 1 ? subjectOf(args) : JSON.stringify(args, null, 2);
}

/** A value is masked along with its key, which may be what marks it as a secret. */
function maskedValue(value: unknown, key: string, shown: (text: string) => string): unknown {
  if (typeof value === "string")
    return shown(`${key}="`.repeat(Number(key !== "")) + value).slice(key === "" ? 0 : shown(key).length + 2);
  if (Array.isArray(value)) return value.map((item) => maskedValue(item, key, shown));
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [shown(name), maskedValue(item, name, shown)]));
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

function diffOf(change: FileChange, nameOf: (file: string) => string): string {
  const { path: file, movedFrom = file, before, after } = change;
  const side = (prefix: string, name: string, text: string | undefined): string =>
    text === undefined ? "/dev/null" : prefix + oneLine(nameOf(name), 4096);
  // No pattern knows all that a secret file holds, so only its names and its shape leave the machine.
  const isSecret = [file, movedFrom].some((name) => isSecretPath(name.replaceAll("\\", "/")));
  const hidden = (line: string): string =>
    line.startsWith("@@") ? line : `${/^.(\s*(export )?[A-Za-z_]\w{0,60}=(?!=|$))?/.exec(line)?.[0] ?? ""}***`;
  const lines = isSecret ? hunkLines(change).map(hidden) : hunkLines(change);
  return [`--- ${side("a/", movedFrom, before)}`, `+++ ${side("b/", file, after)}`, ...lines, ""].join("\n");
}
