import { createHash } from "node:crypto";
import type { LogEntry } from "../../log";
import { effectText } from "../../present/actions";
import { MODES } from "../../policy/modes";
import { notesOf, resultOf } from "../../present/log-entry";
import { visible } from "../../base/text";
import { isComputed, quoteWord } from "../../policy/words";

/** The time for today, and else the date too. */
export function shortTime(iso: string): string {
  const time = new Date(iso);
  const isToday = time.toDateString() === new Date().toDateString();
  const pad = (part: number): string => String(part).padStart(2, "0");
  const clock = `${pad(time.getHours())}:${pad(time.getMinutes())}`;
  return isToday ? clock : `${time.getFullYear()}-${pad(time.getMonth() + 1)}-${pad(time.getDate())} ${clock}`;
}

export function whysOf({ reasons }: LogEntry): string[] {
  return [...new Set(reasons.map(({ action, because }) => `${action} (${because})`))];
}

/** A read-only page of all that the log holds of a call. */
export function pageOf(entry: LogEntry): [name: string, text: string] {
  const { tool, subject, args, effects, partial, time } = entry;
  const facts = {
    Result: resultOf(entry.by === "user" ? { ...entry, by: "you" } : entry),
    Note: notesOf(entry).join("; "),
    Feedback: entry.result === "unwritten" ? undefined : entry.feedback,
    Granted: entry.granted?.join(", "),
    Tool: `${tool}, ${entry.risk} risk`,
    Arguments: Object.keys(args).length > 0 ? JSON.stringify(args) : undefined,
    Time: time,
    Mode: MODES[entry.mode]?.label,
    Surface: entry.surface,
    Agent: entry.agent,
    Run: entry.run,
    "Diff hash": entry.diffHash,
  };
  const heading = { allow: "It was allowed", contain: "It was contained", ask: "It asked", deny: "It was denied" }[
    entry.decision
  ];
  const done = effects.map((effect) =>
    effect.kind === "run" ? `runs ${effect.words.map(shownWord).join(" ")}` : effectText(effect),
  );
  const more = partial ? ["and more than the log holds"] : [];
  const text = [
    subject,
    Object.entries(facts)
      .flatMap(([name, value]) => (value ? `${name.padEnd(11)}${value}` : []))
      .join("\n"),
    [`${heading} because it`, ...whysOf(entry)].join("\n  - "),
    ["Effects", ...done, ...more].join("\n  - "),
  ].join("\n\n");
  // The editor keeps a page by its name.
  return [`${createHash("sha256").update(text).digest("hex").slice(0, 12)}/Call.assent-text`, `${visible(text)}\n`];
}

function shownWord(word: string): string {
  return [...quoteWord(word)].map((char) => (isComputed(char) ? "…" : char)).join("");
}
