import { orUndefined } from "../base/errors";
import type { Surface } from "../config/options";
import type { Effect } from "../policy/effects";
import type { Mode } from "../policy/modes";
import type { Risk } from "../policy/risk";
import type { Decision } from "../policy/verdict";
import type { DecisionRecord } from "../gate/recorder";

export const FORMAT = 1;

export const RESULTS: readonly DecisionRecord["result"][] = [
  "allowed",
  "contained",
  "approved",
  "rejected",
  "denied",
  "unanswered",
  "unwritten",
];

export interface LoggedReason {
  readonly action: string;
  readonly because: string;
  readonly rule?: string;
  /** The name of an approval policy. */
  readonly policy?: string;
  /** The file or setting that holds the rule or the policy. */
  readonly source?: string;
}

/** One decided call. Secrets are masked, but all its text is still untrusted. */
export interface LogEntry {
  readonly format: typeof FORMAT;
  /** ISO 8601, in UTC. */
  readonly time: string;
  readonly run: string;
  readonly id: string;
  readonly agent?: string;
  readonly surface: Surface | "library";
  readonly mode: Mode;
  readonly tool: string;
  /** The command, path or address. */
  readonly subject: string;
  /** Those that `subject` does not already give. Content is replaced by its size. */
  readonly args: Readonly<Record<string, unknown>>;
  /** A command's line as `exact(…)` spells it, where that is not `subject`. */
  readonly line?: string;
  readonly effects: readonly Effect[];
  /** The effects are what the call changed in the sandbox. */
  readonly contained?: boolean;
  /** The files that the reviewer unticked. */
  readonly leftOut?: readonly string[];
  /** The call had more effects, or a command more words, than a record holds. */
  readonly partial?: boolean;
  readonly decision: Decision;
  readonly risk: Risk;
  readonly reasons: readonly LoggedReason[];
  readonly result: DecisionRecord["result"];
  /** Who answered; `user` is the person at that surface. */
  readonly by?: string;
  /** What was said with a rejection, what became of an unanswered call, or why nothing was written. */
  readonly feedback?: string;
  /** The rules that the answer granted. */
  readonly granted?: readonly string[];
  /** SHA-256 of the request's changes, as the reviewer left them. */
  readonly diffHash?: string;
  /** Only in a strict log: the record's number in the chain, the hash of the one before, and its own. */
  readonly seq?: number;
  readonly prev?: string;
  readonly hash?: string;
}

/** Nothing for a torn or damaged line, or for one of another format. */
export function parseEntry(line: string): LogEntry | undefined {
  return orUndefined(() => {
    const entry = JSON.parse(line) as LogEntry;
    const { time, tool, subject, run, id, agent, surface, mode, decision, risk, by, feedback, diffHash } = entry;
    const needed = [time, tool, subject].concat(
      entry.effects.map(({ kind }) => kind),
      entry.reasons.flatMap(({ action, because }) => [action, because]),
    );
    const others = [run, id, agent, surface, mode, decision, risk, by, feedback, diffHash].concat(
      entry.granted?.flat() ?? [],
      entry.leftOut?.flat() ?? [],
      entry.reasons.flatMap(({ rule, policy, source }) => [rule, policy, source]),
    );
    const texts = [...needed, ...others.filter((text) => text !== undefined)];
    const hasTexts = texts.every((text) => typeof text === "string");
    return entry.format === FORMAT && hasTexts && RESULTS.includes(entry.result) ? entry : undefined;
  });
}
