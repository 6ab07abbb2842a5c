import { randomUUID } from "node:crypto";
import {
  chmodSync,
  constants,
  copyFileSync,
  linkSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import path from "node:path";
import { writeFailure } from "../../store/write-failures";
import { statsOf } from "../../base/files";
import { type DiskState, hashFile, hashOf, isRegularFile, MAX_FILE_BYTES } from "../file-state";
import type { GitRef } from "./git-refs";

export interface KeptFile {
  readonly kind: "file";
  readonly hash: string;
  readonly mode?: number;
}

/** A state as the journal has it. A file's bytes are in a blob; `lost` is something of which there is no copy. */
export type Kept =
  | Exclude<DiskState, { kind: "file" | "large" }>
  | KeptFile
  | GitRef
  | { readonly kind: "lost"; readonly why: string; readonly stamp?: string };

export function sameKept(a: Kept, b: Kept): boolean {
  if (a.kind === "file" && b.kind === "file") return a.hash === b.hash && a.mode === b.mode;
  if (a.kind === "link" && b.kind === "link") return a.target === b.target;
  if (a.kind === "lost" && b.kind === "lost") return a.stamp !== undefined && a.stamp === b.stamp;
  return a.kind === b.kind;
}

/** A folder of files' contents, each under its hash. */
export class Blobs {
  /** The bytes that this object has added. */
  written = 0;

  constructor(readonly folder: string) {}

  keep(state: DiskState): Kept {
    if (!isRegularFile(state)) return state;
    const { mode } = state;
    if (state.kind === "large") {
      this.add(state.hash, state.size, (blob) => copyFileSync(state.source, blob, constants.COPYFILE_FICLONE));
      return { kind: "file", hash: state.hash, mode };
    }
    const hash = hashOf(state.bytes);
    this.add(hash, state.bytes.length, (blob) => writeFileSync(blob, state.bytes, { mode: 0o600 }));
    return { kind: "file", hash, mode };
  }

  /** Takes in a copy that is in the store already and will not change, which needs no more space. */
  adopt(copy: string, hash: string): void {
    this.add(hash, statsOf(copy)!.size, (blob) => {
      try {
        linkSync(copy, blob);
      } catch {
        // Not every volume has hard links.
        copyFileSync(copy, blob);
      }
    });
  }

  /** Takes in the blob of a state from another folder, if that has it. */
  adoptFrom(other: Blobs, kept: Kept | undefined): void {
    if (kept?.kind === "file" && statsOf(other.pathOf(kept))) this.adopt(other.pathOf(kept), kept.hash);
  }

  /** Throws, saying why, where there is no sound copy. */
  load(kept: Kept): DiskState {
    if (kept.kind === "lost") throw new Error(kept.why);
    if (kept.kind === "ref") throw new Error("it is not a file");
    if (kept.kind !== "file") return kept;
    const [{ hash, mode }, source] = [kept, this.pathOf(kept)];
    const size = statsOf(source)?.size;
    if (size !== undefined && size > MAX_FILE_BYTES) {
      if (hashFile(source) === hash) return { kind: "large", source, hash, size, mode };
    } else if (size !== undefined) {
      const bytes = readFileSync(source);
      if (hashOf(bytes) === hash) return { kind: "file", bytes, mode };
    }
    throw new Error("its copy in the journal is missing or damaged");
  }

  private pathOf({ hash }: Pick<KeptFile, "hash">): string {
    return path.join(this.folder, hash);
  }

  private add(hash: string, size: number, write: (blob: string) => void): void {
    // A power cut can leave a copy short.
    if (statsOf(this.pathOf({ hash }))?.size === size) return;
    const temporary = path.join(this.folder, `${randomUUID()}.tmp`);
    try {
      mkdirSync(this.folder, { recursive: true, mode: 0o700 });
      write(temporary);
      chmodSync(temporary, 0o600);
      renameSync(temporary, this.pathOf({ hash }));
    } catch (error) {
      if (statsOf(temporary)) rmSync(temporary);
      throw writeFailure(`The undo journal in ${this.folder}`, error);
    }
    this.written += size;
  }
}
