import { hash as hashOf } from "node:crypto";
import { mkdirSync } from "node:fs";
import path from "node:path";
import type * as Lockfile from "proper-lockfile";
import type WriteFileAtomic from "write-file-atomic";
import { hasCode, messageOf } from "../base/errors";
import { JsonFile } from "../store/json-file";
import { FORMAT, parseEntry, type LogEntry } from "./entry";
import type { Segments } from "./segments";

interface Link {
  readonly seq: number;
  readonly hash: string;
}

/** What the records alone cannot show: where the chain ends, and where it may start after a rotation. */
interface Head {
  /** The last link in each file, oldest first. */
  readonly ends: readonly (Link & { readonly segment: number })[];
}

export interface Verification {
  /** The first fault; none where the chain is whole. */
  readonly problem?: string;
  /** The records that were found to be in order. */
  readonly chained: number;
  /** Records that were not written in strict mode, for which nothing vouches. */
  readonly unchained: number;
  /** The last good hash. A copy that is kept elsewhere also shows a chain that was rewritten whole. */
  readonly head?: string;
}

const START: Link = { seq: 0, hash: "" };
const OWN_HASH = /,"hash":"([0-9a-f]{64})"\}$/;
const STALE_MS = 5000;

/** Links each record to the one before it, across processes and files. */
export class Chain {
  private readonly head: JsonFile<Head>;

  constructor(private readonly segments: Segments) {
    this.head = new JsonFile<Head>(path.join(segments.folder, "head.json"), {
      version: FORMAT,
      empty: { ends: [] },
      fits: ({ ends }) => Array.isArray(ends),
    });
  }

  append(entry: LogEntry): void {
    this.whileLocked(() => {
      const last = this.lastLink();
      const body = JSON.stringify({ ...entry, seq: last.seq + 1, prev: last.hash });
      const hash = hashOf("sha256", body);
      const segment = this.segments.append(`${body.slice(0, -1)},"hash":"${hash}"}`, true);
      this.advance({ seq: last.seq + 1, hash, segment });
    });
  }

  /** Takes no lock: the head is read first, and records that come meanwhile only lengthen the chain. */
  verify(): Verification {
    let [chained, unchained, last] = [0, 0, START];
    const found = (problem?: string): Verification => ({ problem, chained, unchained, head: last.hash || undefined });
    let ends: Head["ends"];
    try {
      ends = this.head.read().ends;
    } catch (error) {
      return found(messageOf(error));
    }
    const numbers = this.segments.numbers();
    const oldest = this.segments.oldestKept(numbers.at(-1));
    last = ends.findLast(({ segment }) => segment < oldest) ?? START;
    for (const segment of numbers.filter((number) => number >= oldest)) {
      for (const { line } of [...this.segments.newestFirst([segment])].reverse()) {
        const entry = parseEntry(line);
        if (entry?.seq === undefined) {
          // A torn line was never a record. Had it been one, the next link would not fit.
          if (entry) unchained++;
          continue;
        }
        const { seq, prev, hash = "" } = entry;
        if (!isIntact(line)) return found(`Record ${seq} was changed.`);
        if (seq !== last.seq + 1) return found(`Record ${last.seq + 1} is missing or out of order.`);
        if (prev !== last.hash) return found(`Record ${last.seq} was changed.`);
        if (ends.some((end) => end.seq === seq && end.hash !== hash)) return found(`Record ${seq} was changed.`);
        [last, chained] = [{ seq, hash }, chained + 1];
      }
    }
    const end = ends.at(-1) ?? START;
    if (last.seq < end.seq) return found(`The log is cut off: it ends at record ${last.seq} of ${end.seq}.`);
    if (ends.length === 0 && last.seq > 1 && this.head.read().ends.length === 0)
      return found(`${this.head.path} is missing, so the log's end cannot be checked.`);
    return found();
  }

  private lastLink(): Link {
    const end = this.head.read().ends.at(-1);
    const known = end ?? START;
    const numbers = this.segments.numbers().filter((number) => number >= (end?.segment ?? 0));
    for (const { line, segment } of this.segments.newestFirst(numbers)) {
      const entry = OWN_HASH.test(line) ? parseEntry(line) : undefined;
      if (!entry) continue;
      if (entry.seq !== known.seq + 1 || entry.prev !== known.hash || !isIntact(line)) break;
      // A process was killed between writing its record and the head.
      const link = { seq: entry.seq, hash: entry.hash!, segment };
      this.advance(link);
      return link;
    }
    return known;
  }

  private advance(end: Head["ends"][number]): void {
    const earlier = this.head.read().ends.filter(({ segment }) => segment !== end.segment);
    const oldest = this.segments.oldestKept();
    const lastGone = earlier.findLastIndex(({ segment }) => segment < oldest);
    const ends = [...earlier.slice(Math.max(lastGone, 0)), end];
    // eslint-disable-next-line @typescript-eslint/no-require-imports -- only the secure backend needs it
    const writeFileAtomic = require("write-file-atomic") as typeof WriteFileAtomic;
    writeFileAtomic.sync(this.head.path, `${JSON.stringify({ version: FORMAT, ends })}\n`, { mode: 0o600 });
  }

  /** A recorder cannot wait for a promise, and `lockSync` takes no retries. */
  private whileLocked(work: () => void): void {
    mkdirSync(this.segments.folder, { recursive: true, mode: 0o700 });
    const deadline = Date.now() + 2 * STALE_MS;
    // eslint-disable-next-line @typescript-eslint/no-require-imports -- only the secure backend needs it
    const { lockSync } = require("proper-lockfile") as typeof Lockfile;
    let release: (() => void) | undefined;
    while (!release) {
      try {
        release = lockSync(this.head.path, { realpath: false, stale: STALE_MS });
      } catch (error) {
        if (!hasCode(error, "ELOCKED") || Date.now() > deadline) throw error;
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2);
      }
    }
    try {
      work();
    } finally {
      release();
    }
  }
}

function isIntact(line: string): boolean {
  return OWN_HASH.exec(line)?.[1] === hashOf("sha256", line.replace(OWN_HASH, "}"));
}
