import path from "node:path";
import { plural } from "../base/text";
import type { Surface } from "../config/options";
import { messageOf } from "../base/errors";
import { secretValues, type Variables } from "../policy/secret-text";
import type { Recorder } from "../gate/recorder";
import { Chain, type Verification } from "./chain";
import { parseEntry, type LogEntry } from "./entry";
import { entryOf } from "./redact";
import { Segments, type Limits } from "./segments";

export { RESULTS, type LogEntry } from "./entry";

export interface LogOptions {
  readonly surface?: Surface;
  /** The values of the secret ones are masked. The process's environment, unless given. */
  readonly variables?: () => Variables;
  /** Hears, once, that the log cannot be written. */
  readonly warn?: (message: string) => void;
  /** Records are hash-chained and flushed to disk, and a failed write throws, so that its call does not run. */
  readonly strict?: boolean;
  readonly limits?: Limits;
}

export interface LogFilter {
  /** Each word must be in the call, its reasons, or the answer, in any case. */
  readonly text?: string;
  readonly result?: LogEntry["result"];
  readonly tool?: string;
  readonly run?: string;
  /** Only the newest this many. */
  readonly limit?: number;
}

/** A workspace's append-only record of decided calls. */
export class DecisionLog {
  private readonly segments: Segments;
  private hasWarned = false;

  constructor(
    storeFolder: string,
    private readonly options: LogOptions = {},
  ) {
    this.segments = new Segments(path.join(storeFolder, "log"), options.limits);
  }

  get folder(): string {
    return this.segments.folder;
  }

  /** Changes with each record, and costs one listing. */
  get stamp(): string {
    return this.segments.stamp();
  }

  readonly record: Recorder = (decided) => {
    const { surface = "library", variables, strict, warn } = this.options;
    try {
      const entry = entryOf(decided, surface, secretValues(variables?.() ?? process.env));
      if (strict) new Chain(this.segments).append(entry);
      else this.segments.append(JSON.stringify(entry));
    } catch (error) {
      const message = `The decision log cannot be written: ${messageOf(error)}`;
      if (strict) throw new Error(message, { cause: error });
      if (!this.hasWarned) warn?.(`${message}. The run goes on, but its calls may be missing from the history.`);
      this.hasWarned = true;
    }
  };

  /** Oldest first. `warn` hears, once, of the damaged lines that were met. */
  read(filter: LogFilter = {}, warn?: (message: string) => void): LogEntry[] {
    let damaged = 0;
    const entries = [...this.newestFirst(filter, () => damaged++)].reverse();
    if (damaged > 0) warn?.(damageNote(damaged, this.folder));
    return entries;
  }

  *newestFirst(filter: LogFilter = {}, onDamaged?: () => void): Generator<LogEntry> {
    const { text = "", result, tool, run, limit = Infinity } = filter;
    const words = text.toLowerCase().split(/\s+/).filter(Boolean);
    const fields = Object.entries({ result, tool, run }).filter(([, value]) => value !== undefined);
    // Most lines can be passed over without being parsed.
    const needles = [...words, ...fields.map(([, value]) => value!.toLowerCase())].map((word) =>
      JSON.stringify(word).slice(1, -1),
    );
    let left = limit;
    if (left <= 0) return;
    for (const { line } of this.segments.newestFirst()) {
      // A torn line may have lost the very words that are sought.
      if (line.startsWith("{") && line.endsWith("}") && !holdsAll(line, needles)) continue;
      const entry = parseEntry(line);
      if (!entry && line.trim() !== "") onDamaged?.();
      if (!entry || fields.some(([name, value]) => entry[name as keyof LogEntry] !== value)) continue;
      if (words.length > 0 && !holdsAll(searchedText(entry), words)) continue;
      yield entry;
      if (--left <= 0) return;
    }
  }

  /** Checks the records that were written in strict mode. */
  verify(): Verification {
    return new Chain(this.segments).verify();
  }
}

function holdsAll(text: string, words: readonly string[]): boolean {
  if (words.length === 0) return true;
  const lower = text.toLowerCase();
  return words.every((word) => lower.includes(word));
}

function searchedText({ tool, subject, result, reasons, by, agent, feedback, granted = [] }: LogEntry): string {
  const whys = reasons.flatMap(({ action, because }) => [action, because]);
  return [tool, subject, result, by, agent, feedback, ...granted, ...whys].join("\n");
}

export function damageNote(lines: number, place = "the log"): string {
  return `Skipped ${plural(lines, "damaged line")} in ${place}, so calls may be missing.`;
}
