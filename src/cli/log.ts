import { shortSubject } from "../present/actions";
import { notesOf } from "../present/log-entry";
import { DecisionLog, RESULTS, type LogEntry, type LogFilter } from "../log";
import { choice } from "../config/shapes";
import { plural } from "../base/text";
import { workspaceStore } from "../store/locations";
import { EXIT, failure } from "./exit";
import { print, printJson, printTable, tell } from "./print";
import { workspaceOf } from "./workspace";

const USUAL_LIMIT = 50;

interface LogFlags extends Pick<LogFilter, "tool" | "run"> {
  readonly result?: string;
  readonly limit?: string;
  readonly json?: boolean;
  readonly verify?: boolean;
}

export function log(words: readonly string[], { json, tool, run, ...flags }: LogFlags): void {
  const result = flags.result === undefined ? undefined : choice("result", RESULTS).safeParse(flags.result);
  if (result?.error) throw failure(`--result: ${result.error.issues[0]!.message}.`);
  if (!/^([1-9]\d*|all)$/.test(flags.limit ?? "all")) throw failure("--limit takes a whole number above 0, or all.");
  const limit = flags.limit === undefined && !json ? USUAL_LIMIT : Number(flags.limit) || Infinity;
  const { store, roots } = workspaceOf({});
  const decisions = new DecisionLog(workspaceStore(store, roots[0]!));
  if (flags.verify) return verify(decisions);
  const filter = { text: words.join(" "), result: result?.data, tool, run, limit: limit + 1 };
  const found = decisions.read(filter, (damage) => tell(["yellow", damage]));
  const entries = found.slice(-limit);
  if (json) return entries.forEach((entry) => printJson(entry));
  if (entries.length === 0)
    return print(filter.text || result || tool || run ? "No logged call fits." : "This workspace has no logged call.");
  const rows = entries.map((entry) => rowOf(entry, roots[0]!));
  printTable(["Time", "Result", "Tool", "Call", "Why"], rows);
  if (found.length > limit) tell(["dim", `These are the newest ${limit}. For the rest, add --limit all.`]);
}

function verify(decisions: DecisionLog): void {
  const { problem, chained, unchained, head } = decisions.verify();
  if (problem) throw failure(`The log is not whole: ${problem}`, EXIT.failed);
  if (chained === 0) throw failure("The log has no chained record. Only the secure backend writes them.", EXIT.failed);
  print(`The chain of ${plural(chained, "record")} is whole. Its last hash is ${head}`);
  if (unchained > 0) tell(["dim", `The chain does not cover the other ${plural(unchained, "record")}.`]);
}

/** Local time, in the form 2027-01-31 14:05:09. */
export function timeOf(iso: string): string {
  return new Date(iso).toLocaleString("sv-SE");
}

function rowOf(entry: LogEntry, root: string): string[] {
  const { time, result, tool, reasons, by, feedback } = entry;
  const whys = reasons.map(({ because, source }) =>
    source && !because.includes(source) ? `${because} (${source})` : because,
  );
  const why = [
    ...notesOf(entry, root),
    ...new Set(whys),
    by && `answered by ${by}`,
    result !== "unwritten" && feedback,
  ];
  return [timeOf(time), result, tool, shortSubject(entry, root), why.filter(Boolean).join("; ")];
}
