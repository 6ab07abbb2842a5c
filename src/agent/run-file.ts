import { randomUUID } from "node:crypto";
import { appendFileSync, existsSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import path from "node:path";
import { messageOf } from "../base/errors";
import { oneLine } from "../base/text";
import { writeFailure, writing } from "../store/write-failures";
import { runMigration } from "./run-migration";
import {
  dropOldestRuns,
  FORMAT_VERSION,
  isHeld,
  JOBS_ONLY,
  ownerOf,
  runFile,
  summaryIn,
  type RunSummary,
} from "./saved-runs";
import type { TranscriptEntry } from "./transcript";

const PRIVATE = { mode: 0o600 };
const NEWLINE = 10;

/** One saved run: a line of JSON for each entry. Only the process that last claimed it may add to it. */
export class RunFile {
  private readonly path: string;
  private readonly token = `${process.pid} ${randomUUID()}`;
  private readonly migrate = runMigration();
  private bytesRead = 0;
  private isTorn = false;
  title = "";

  constructor(
    private readonly storeFolder: string,
    readonly id: string,
  ) {
    this.path = runFile(storeFolder, id, "jsonl");
  }

  static create(storeFolder: string, task: string): RunFile {
    const at = Date.now();
    const id = `${new Date(at).toISOString().replace(/\D/g, "")}-${randomUUID().slice(0, 13)}`;
    const file = new RunFile(storeFolder, id);
    const summary: RunSummary = { version: FORMAT_VERSION, id, title: oneLine(task.trim(), 100), at };
    try {
      mkdirSync(path.dirname(file.path), { recursive: true, mode: 0o700 });
      dropOldestRuns(storeFolder);
      writeFileSync(file.path, `${JSON.stringify(summary)}\n`, { ...PRIVATE, flag: "wx" });
    } catch (error) {
      // An empty file would pass for the last run.
      if (existsSync(file.path)) rmSync(file.path);
      throw writeFailure(path.dirname(file.path), error);
    }
    return file;
  }

  /** Hands on the entries that this object has neither read nor written. A torn last line never took effect. */
  readUnread(take: (entry: TranscriptEntry) => void): void {
    if (!existsSync(this.path)) throw new Error("This run is no longer saved. Start a new one.");
    if (this.bytesRead > 0 && statSync(this.path).size === this.bytesRead) return;
    const bytes = readFileSync(this.path);
    for (let end; (end = bytes.indexOf(NEWLINE, this.bytesRead)) >= 0;) {
      const [start, line] = [this.bytesRead, bytes.toString("utf8", this.bytesRead, end)];
      if (!line.endsWith("\0")) this.readLine(line, start === 0, take);
      this.bytesRead = end + 1;
    }
    if (this.bytesRead === 0) throw new Error(`${this.path} cannot be read: it is damaged`);
    this.isTorn = this.bytesRead < bytes.length;
  }

  /** Read what is unread after this, and not before: see `append`. */
  claim(): void {
    const owner = runFile(this.storeFolder, this.id, "owner");
    writing(owner, () => writeFileSync(owner, this.token, PRIVATE));
  }

  /** Between turns, so that another window can see that jobs run, and end them. */
  keepForJobs(): void {
    if (this.isOurs) appendFileSync(runFile(this.storeFolder, this.id, "owner"), JOBS_ONLY);
  }

  /** With `resumable`, the next window finds the run abandoned. */
  release(resumable: boolean): void {
    if (!this.isOurs) return;
    const owner = runFile(this.storeFolder, this.id, "owner");
    if (resumable) writeFileSync(owner, "0");
    else rmSync(owner);
  }

  append(entry: TranscriptEntry): void {
    this.checkOwner();
    // A null marks a torn line as void.
    const line = `${this.isTorn ? "\0\n" : ""}${JSON.stringify(entry)}\n`;
    this.isTorn = true;
    writing(this.path, () => appendFileSync(this.path, line));
    this.isTorn = false;
    this.bytesRead = statSync(this.path).size;
    // A window that claims the run now reads this line, or we see its claim: the call cannot run in both.
    if (entry.type === "started") this.checkOwner();
  }

  get isOurs(): boolean {
    return ownerOf(this.storeFolder, this.id)?.startsWith(this.token) ?? false;
  }

  get isElsewhere(): boolean {
    return isHeld(this.storeFolder, this.id) && !this.isOurs;
  }

  private checkOwner(): void {
    if (!this.isOurs) throw new Error("This run now goes on in another window.");
  }

  private readLine(line: string, isHeader: boolean, take: (entry: TranscriptEntry) => void): void {
    try {
      if (isHeader) this.title = summaryIn(line).title;
      else take(this.migrate(JSON.parse(line) as TranscriptEntry));
    } catch (error) {
      const cause = error instanceof TypeError ? "a line is not what Assent wrote" : messageOf(error);
      throw new Error(`${this.path} cannot be read: ${cause}`, { cause: error });
    }
  }
}
