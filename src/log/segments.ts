import { appendFileSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import path from "node:path";
import { orUndefined, unlessMissing } from "../base/errors";

export interface Limits {
  /** A file that has reached this size takes no more records. */
  readonly bytes: number;
  readonly files: number;
}

const NEWLINE = 10;

/** Lines in numbered files. No file is ever renamed or rewritten, so writers need no lock. */
export class Segments {
  constructor(
    readonly folder: string,
    private readonly limits: Limits = { bytes: 8_000_000, files: 20 },
  ) {}

  /** Oldest first. */
  numbers(): number[] {
    const names = unlessMissing(() => readdirSync(this.folder)) ?? [];
    return names
      .filter((name) => /^\d{6,}\.jsonl$/.test(name))
      .map((name) => parseInt(name, 10))
      .sort((a, b) => a - b);
  }

  /** The files before this one have been rotated out. */
  oldestKept(newest = this.numbers().at(-1) ?? 1): number {
    return newest - this.limits.files + 1;
  }

  /** Changes with each line that is added. */
  stamp(): string {
    const newest = this.numbers().at(-1) ?? 0;
    return `${newest} ${this.sizeOf(newest)}`;
  }

  /** Returns the number of the file that took the line. `flush` waits for the disk. */
  append(line: string, flush = false): number {
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    const numbers = this.numbers();
    const newest = numbers.at(-1) ?? 1;
    const number = this.sizeOf(newest) < this.limits.bytes ? newest : newest + 1;
    // One write, which starts a line of its own whatever a killed process left before it.
    appendFileSync(this.pathOf(number), `\n${line}\n`, { mode: 0o600, flush });
    // On Windows a reader may hold a file. The next record tries again.
    for (const old of numbers.filter((each) => each < this.oldestKept(number)))
      orUndefined(() => rmSync(this.pathOf(old), { force: true }));
    return number;
  }

  /** Reads no further back than is asked for. */
  *newestFirst(numbers = this.numbers()): Generator<{ line: string; segment: number }> {
    for (const segment of numbers.toReversed()) {
      const bytes = unlessMissing(() => readFileSync(this.pathOf(segment))) ?? Buffer.alloc(0);
      for (let end = bytes.length; end > 0;) {
        const start = bytes.lastIndexOf(NEWLINE, end - 1) + 1;
        if (start < end) yield { line: bytes.toString("utf8", start, end), segment };
        end = start - 1;
      }
    }
  }

  private sizeOf(number: number): number {
    return statSync(this.pathOf(number), { throwIfNoEntry: false })?.size ?? 0;
  }

  private pathOf(number: number): string {
    return path.join(this.folder, `${String(number).padStart(6, "0")}.jsonl`);
  }
}
