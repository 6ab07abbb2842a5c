import { randomUUID } from "node:crypto";
import { appendFileSync, existsSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import path from "node:path";
import { messageOf } from "../policy/errors";
import { oneLine } from "../policy/text";
import { dropOldestRuns, FORMAT_VERSION, ownerOf, runFile, type RunSummary } from "./saved-runs";
import type { Entry } from "./transcript";

const PRIVATE = { mode: 0o600 };
const NEWLINE = 10;

/** One saved run: a line of JSON for each entry. Only the process that last claimed it may add to it. */
export class RunFile {
  private readonly path: string;
  private readonly token = `${process.pid} ${randomUUID()}`;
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
    const file = new RunFile(
      storeFolder,
      `${new Date(at).toISOString().replace(/\D/g, "")}-${randomUUID().slice(0, 13)}`,
    );
    const summary: RunSummary = { version: FORMAT_VERSION, id: file.id, title: oneLine(task.trim(), 100), at };
    mkdirSync(path.dirname(file.path), { recursive: true, mode: 0o700 });
    dropOldestRuns(storeFolder);
    writeFileSync(file.path, `${JSON.stringify(summary)}\n`, { ...PRIVATE, flag: "wx" });
    return file;
  }

  /** The entries that this object has neither read nor written. A last line that was cut short never took effect. */
  *unread(): Generator<Entry> {
    if (!existsSync(this.path)) throw new Error("This run is no longer saved. Start a new one.");
    if (statSync(this.path).size === this.bytesRead) return;
    const bytes = readFileSync(this.path);
    for (let end; (end = bytes.indexOf(NEWLINE, this.bytesRead)) >= 0;) {
      const [start, line] = [this.bytesRead, bytes.toString("utf8", this.bytesRead, end)];
      const entry = line.endsWith("\0") ? undefined : this.parse(line, start === 0);
      this.bytesRead = end + 1;
      if (entry) yield entry;
    }
    this.isTorn = this.bytesRead < bytes.length;
  }

  /** Read what is unread after this, and not before: see `append`. */
  claim(): void {
    writeFileSync(runFile(this.storeFolder, this.id, "owner"), this.token, PRIVATE);
  }

  /** With `resumable`, the next window finds the run abandoned. */
  release(resumable: boolean): void {
    if (!this.isOurs) return;
    const owner = runFile(this.storeFolder, this.id, "owner");
    if (resumable) writeFileSync(owner, "0");
    else rmSync(owner);
  }

  append(entry: Entry): void {
    this.checkOwner();
    // A null marks a torn line as void.
    const line = `${this.isTorn ? "\0\n" : ""}${JSON.stringify(entry)}\n`;
    this.isTorn = true;
    appendFileSync(this.path, line);
    this.isTorn = false;
    this.bytesRead = statSync(this.path).size;
    // A window that claims the run now reads this line, or we see its claim: the call cannot run in both.
    if (entry.type === "started") this.checkOwner();
  }

  private get isOurs(): boolean {
    return ownerOf(this.storeFolder, this.id) === this.token;
  }

  private checkOwner(): void {
    if (!this.isOurs) throw new Error("This run now goes on in another window.");
  }

  private parse(line: string, isHeader: boolean): Entry | undefined {
    try {
      const parsed = JSON.parse(line) as Entry & RunSummary;
      if (!isHeader) return parsed;
      if (parsed.version !== FORMAT_VERSION) throw new Error(`it has format ${parsed.version}; update Assent`);
      this.title = parsed.title;
      return undefined;
    } catch (error) {
      throw new Error(`${this.path} cannot be read: ${messageOf(error)}`, { cause: error });
    }
  }
}
