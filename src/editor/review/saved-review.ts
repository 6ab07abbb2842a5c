import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import path from "node:path";
import * as vscode from "vscode";
import * as z from "zod/mini";
import type { ApprovalRequest } from "../../gate/approver";
import { storeHome } from "../../store/locations";
import { messageOf } from "../../base/errors";
import { showWarning } from "../messages";

const MAX_AGE_MS = 30 * 24 * 60 * 60 * 1000;

const remarks = z.readonly(
  z.array(z.object({ start: z.int(), end: z.int(), quote: z.string(), bodies: z.readonly(z.array(z.string())) })),
);

const progress = z.object({
  /** By a file's path, or an attachment's name. */
  edited: z.record(z.string(), z.string()),
  rejected: z.array(z.string()),
  /** Files that start unticked, and were ticked. */
  ticked: z.optional(z.array(z.string())),
  comments: z.optional(z.readonly(z.array(z.object({ path: z.string(), text: z.string(), remarks })))),
  /** The workspace's folders. */
  roots: z.optional(z.array(z.string())),
  /** The person was told that these edits were not used. */
  isOffered: z.optional(z.boolean()),
});

/** What a reviewer has done to a request. */
export type Progress = z.infer<typeof progress>;

export const NO_PROGRESS: Progress = { edited: {}, rejected: [] };

const folder = (): string => path.join(storeHome(), "reviews");
const roots = (): string[] => (vscode.workspace.workspaceFolders ?? []).map(({ uri }) => uri.fsPath);

/** A review on the disk, from the first keystroke. The editor's backups hold only unsaved text, and only after a delay. */
export class SavedReview {
  private constructor(readonly file: string) {}

  /** Edits fit only the very proposal that they were made to. */
  static of({ id, changes, attachment }: ApprovalRequest): SavedReview {
    const hash = createHash("sha256").update(`${id}${attachment?.text}`);
    for (const { path, after } of changes?.files ?? []) hash.update(`\0${path}\0${after}`);
    return new SavedReview(path.join(folder(), `${hash.digest("hex")}.json`));
  }

  /** Comments outlast a request: they stay with their draft until they are sent. */
  static commentsOn(draft: string): SavedReview {
    return new SavedReview(
      path.join(folder(), `${createHash("sha256").update(`comments ${draft}`).digest("hex")}.json`),
    );
  }

  /** Those of every workspace, newest first. Removes the ones that have expired. */
  static all(): SavedReview[] {
    const names = existsSync(folder()) ? readdirSync(folder()) : [];
    const all = names.map((name) => new SavedReview(path.join(folder(), name)));
    for (const { file, time } of all) if (Date.now() - time > MAX_AGE_MS) rmSync(file, { force: true });
    return all.filter(({ file, time }) => time > 0 && file.endsWith(".json")).sort((a, b) => b.time - a.time);
  }

  get time(): number {
    return statSync(this.file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  }

  /** Throws where the file is damaged. */
  read(): Progress {
    return existsSync(this.file) ? progress.parse(JSON.parse(readFileSync(this.file, "utf8"))) : NO_PROGRESS;
  }

  /** Where the file is damaged, it says so and gives an empty review. */
  readOrWarn(): Progress {
    try {
      return this.read();
    } catch (error) {
      showWarning(`Your earlier review of this request is lost: ${messageOf(error)}`);
      return NO_PROGRESS;
    }
  }

  /** A review that holds nothing leaves no file. */
  write(review: Progress): void {
    const { edited, rejected, ticked = [], comments = [] } = review;
    if ([Object.keys(edited), rejected, ticked, comments].every(({ length }) => length === 0))
      return rmSync(this.file, { force: true });
    mkdirSync(folder(), { recursive: true, mode: 0o700 });
    const temporary = `${this.file}.${process.pid}`;
    writeFileSync(temporary, JSON.stringify({ roots: roots(), ...review }), { mode: 0o600 });
    renameSync(temporary, this.file);
  }
}

export function isOfThisWorkspace({ roots: own = [] }: Progress): boolean {
  return own.length === 0 || own.some((root) => roots().includes(root));
}
