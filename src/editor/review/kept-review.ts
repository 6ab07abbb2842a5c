import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import path from "node:path";
import type { ApprovalRequest } from "../../gate/approver";
import { storeHome } from "../../store/locations";

const MAX_AGE_MS = 30 * 24 * 60 * 60 * 1000;

/** What a reviewer has done to a request so far. */
export interface Progress {
  /** By the name of the draft. */
  readonly edited: Readonly<Record<string, string>>;
  readonly rejected: readonly string[];
}

export const NO_PROGRESS: Progress = { edited: {}, rejected: [] };

/** Keeps a review across a restart. The editor's backups hold only unsaved text, and only after a delay. */
export class KeptReview {
  private readonly folder = path.join(storeHome(), "reviews");
  private name: string | undefined;

  constructor(private readonly request: ApprovalRequest) {}

  /** Throws where the file is damaged. */
  read(): Progress {
    const isKept = existsSync(this.folder) && existsSync(this.file);
    return isKept ? (JSON.parse(readFileSync(this.file, "utf8")) as Progress) : NO_PROGRESS;
  }

  write(progress: Progress): void {
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    writeFileSync(this.file, JSON.stringify(progress), { mode: 0o600 });
  }

  /** Also removes those of requests that never came back. */
  remove(): void {
    if (!existsSync(this.folder)) return;
    for (const file of readdirSync(this.folder).map((name) => path.join(this.folder, name))) {
      const age = Date.now() - (statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0);
      if (file === this.file || age > MAX_AGE_MS) rmSync(file, { force: true });
    }
  }

  /** Edits fit only the very proposal that they were made to. */
  private get file(): string {
    if (this.name === undefined) {
      const { id, changes, attachment } = this.request;
      const hash = createHash("sha256").update(`${id}${attachment?.text}`);
      for (const { path, after } of changes?.files ?? []) hash.update(`\0${path}\0${after}`);
      this.name = `${hash.digest("hex")}.json`;
    }
    return path.join(this.folder, this.name);
  }
}
