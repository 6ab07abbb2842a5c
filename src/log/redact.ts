import { createHash } from "node:crypto";
import type { Effect, RunEffect, ToolCall } from "../policy/effects";
import { isSecretName, MASK, maskWith, secretsIn } from "../policy/secret-text";
import { memoized } from "../base/memo";
import { plural } from "../base/text";
import type { DecisionRecord } from "../gate/recorder";
import { gravestReasons } from "../gate/gravity";
import { subjectOf } from "../gate/tool-display";
import { FORMAT, type LogEntry } from "./entry";

const MAX_TEXT = 2000;
/** Far more than is kept, so that a secret which starts in the kept part is seen whole. */
const MAX_SCANNED = 10_000;
const MAX_ARGUMENT = 200;
const MAX_ARGUMENTS = 30;
const MAX_EFFECTS = 500;
const MAX_WORDS = 500;
const MAX_REASONS = 50;

/** Arguments that are kept at any length, and those that are never kept. */
const SUBJECT = /^(command|cwd|path|src|dst|url|pattern)$/;
const CONTENT = /content|string|text|patch|diff|code|body|data|source|plan/i;
const HERE_DOCUMENT = /(?<!<)<<-?[ \t]*["'\\]?([^\s"'<>;|&()]+)/;
const HERE_STRING = /(@(["'])\r?\n)[^]*?(^\2@|(?![^]))/gm;

/** What the log keeps of a decision: no file's content, and none of the `known` secrets or those that show by form. */
export function entryOf(decided: DecisionRecord, surface: LogEntry["surface"], values: readonly string[]): LogEntry {
  const known = [...values, ...(decided.secrets ?? [])];
  const { run, id, agent, mode, call, verdict, result, answer } = decided;
  const args = keptArguments(call.args);
  const subject = subjectOf({
    ...call,
    args: call.tool === "apply_patch" ? { patch: patchHeaders(call.args.patch) } : args,
  });
  // A command's words stand apart from the option that marks one of them as a secret.
  const inLine = [...new Set(secretsIn(verdict.line ?? ""))];
  const clean = (text: string, values = known): string =>
    cut(maskWith(withoutBodies(text).slice(0, MAX_SCANNED), values));
  const inWords = [...known, ...inLine.filter(({ length }) => length > 3)];
  const cleanWords = (text: string): string => clean(text, inWords);
  const keptWords = (words: readonly string[]): string[] =>
    words.slice(0, MAX_WORDS).map((word) => (inLine.includes(word) ? MASK : cleanWords(word)));
  const isLong = (effect: Effect): boolean => effect.kind === "run" && effect.words.length > MAX_WORDS;
  const ranked = gravestReasons(verdict.reasons, decided.changes);
  // However many there are, each rule or policy that decided keeps a reason.
  const byRule = new Map(ranked.toReversed().map((reason) => [reason.rule ?? reason.approvalPolicy, reason]));
  const kept = new Set([...new Set([...byRule.values(), ...ranked])].slice(0, MAX_REASONS));
  const told = ranked.filter((reason) => kept.has(reason));
  const reasons = told.map(({ action, because, rule, source, approvalPolicy }) => ({
    action: cleanWords(action),
    because,
    rule,
    policy: approvalPolicy?.name,
    source,
  }));
  const keptRun = (run: RunEffect): RunEffect => ({
    ...run,
    words: keptWords(run.words),
    bareWords: keptWords(run.bareWords),
    onHost: run.onHost && keptRun(run.onHost),
  });
  const untrusted = {
    agent,
    tool: call.tool,
    subject,
    args: Object.fromEntries(Object.entries(args).filter(([, value]) => value !== subject)),
    line: verdict.line === subject ? undefined : verdict.line,
    effects: verdict.effects.slice(0, MAX_EFFECTS).map((effect) => (effect.kind === "run" ? keptRun(effect) : effect)),
    reasons,
    leftOut: decided.leftOut?.length ? decided.leftOut.slice(0, MAX_EFFECTS) : undefined,
    by: answer && (answer.by ?? "user"),
    feedback: answer?.choice === "reject" ? answer.feedback : decided.note,
    granted: answer?.choice === "always" ? (answer.grants ?? verdict.grants).map(({ rule }) => rule) : undefined,
  };
  // One path stands in several places of a record.
  const cleanOnce = memoized((text) => clean(text));
  const cleaned = JSON.parse(
    JSON.stringify(untrusted, (key, value: unknown) =>
      typeof value === "string" && key !== "kind" ? cleanOnce(value) : value,
    ),
  ) as typeof untrusted;
  return {
    format: FORMAT,
    time: new Date().toISOString(),
    run,
    id,
    surface,
    mode,
    decision: verdict.decision,
    risk: verdict.risk,
    result,
    ...cleaned,
    contained: call.changed && true,
    partial: verdict.effects.length > MAX_EFFECTS || verdict.effects.some(isLong) || undefined,
    diffHash: diffHash(decided),
  };
}

function keptArguments(args: ToolCall["args"]): Record<string, unknown> {
  const kept = (name: string, value: unknown): unknown => {
    if (isSecretName(name)) return MASK;
    if (value === undefined || value === null || typeof value === "number" || typeof value === "boolean") return value;
    if (typeof value !== "string") return `(${plural(JSON.stringify(value)?.length ?? 0, "character")} of JSON)`;
    const isShort = value.length <= MAX_ARGUMENT && !value.includes("\n") && !CONTENT.test(name);
    return isShort || SUBJECT.test(name) ? value : `(${plural(value.length, "character")})`;
  };
  const named = Object.entries(args).slice(0, MAX_ARGUMENTS);
  return Object.fromEntries(named.map(([name, value]) => [cut(maskWith(name, [])), kept(name, value)]));
}

/** An added line that starts with `++ ` looks like a header, but for the `---` line before it. */
function patchHeaders(patch: unknown): string {
  const headers = String(patch).match(/^\*\*\* \w+ File: .+|(?<=^--- .+\r?\n)\+\+\+ .+(?=\r?\n@@)/gm);
  return headers?.join("\n") ?? "";
}

/** A here-document is how a command carries a file's content. */
function withoutBodies(text: string): string {
  if (!text.includes("\n")) return text;
  const kept: string[] = [];
  let end: string | undefined;
  for (const line of text.split("\n")) {
    if (end !== undefined && line.replace(/^\t+|\r$/g, "") !== end) continue;
    end = end === undefined ? HERE_DOCUMENT.exec(line)?.[1] : undefined;
    kept.push(end === undefined ? line : `${line}\n…`);
  }
  return kept.join("\n").replace(HERE_STRING, "$1…\n$3");
}

function cut(text: string): string {
  return text.length > MAX_TEXT ? `${text.slice(0, MAX_TEXT - 1)}…` : text;
}

// Each call of a request has the same change set, which may be large.
const hashes = new WeakMap<object, { edits: DecisionRecord["edits"]; hash: string }>();

function diffHash({ changes, edits }: DecisionRecord): string | undefined {
  if (!changes) return undefined;
  const known = hashes.get(changes);
  if (known && known.edits === edits) return known.hash;
  const digest = createHash("sha256");
  for (const { path, movedFrom, before, after } of changes.files) {
    const edit = edits?.get(path);
    if (edit !== null) digest.update(JSON.stringify([path, movedFrom, before, edit ?? after]));
  }
  const hash = digest.digest("hex");
  hashes.set(changes, { edits, hash });
  return hash;
}
