import { stringify } from "csv-stringify/sync";
import { visible } from "../base/text";
import type { LogEntry, LoggedReason } from "./entry";

const ofReasons =
  (part: (reason: LoggedReason) => string | undefined) =>
  ({ reasons }: LogEntry): string =>
    [...new Set(reasons.flatMap((reason) => part(reason) ?? []))].join("; ");

const COLUMNS: Readonly<Record<string, (entry: LogEntry) => string | undefined>> = {
  time: ({ time }) => time,
  result: ({ result }) => result,
  tool: ({ tool }) => tool,
  subject: ({ subject }) => subject,
  decision: ({ decision }) => decision,
  risk: ({ risk }) => risk,
  why: ofReasons(({ action, because }) => `${action} (${because})`),
  rule: ofReasons(({ rule, policy }) => rule ?? policy),
  source: ofReasons(({ source }) => source),
  by: ({ by }) => by,
  mode: ({ mode }) => mode,
  surface: ({ surface }) => surface,
  agent: ({ agent }) => agent,
  run: ({ run }) => run,
  diff_hash: ({ diffHash }) => diffHash,
  left_out: ({ leftOut }) => leftOut?.join("; "),
};

export function toJsonLines(entries: readonly LogEntry[]): string {
  return entries.map((entry) => `${JSON.stringify(entry)}\n`).join("");
}

/** No cell is a formula. The byte order mark makes Excel read it as UTF-8. */
export function toCsv(entries: readonly LogEntry[]): string {
  // Where the list separator is a semicolon, Excel ignores these quotes and starts a cell at each `;` and line.
  const cell = (text = ""): string => visible(text.trimStart()).replace(/([;\t\n][ "]*)(?=[=+@-])/g, "$1'");
  const rows = entries.map((entry) => Object.values(COLUMNS).map((column) => cell(column(entry))));
  return stringify([Object.keys(COLUMNS), ...rows], {
    bom: true,
    quoted: true,
    escape_formulas: true,
    record_delimiter: "windows",
  });
}
