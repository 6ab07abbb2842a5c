import { existsSync, readFileSync, statSync } from "node:fs";
import { posix, sep } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { hasSettled, realPathOf, stampOf } from "../../base/files";
import { orUndefined } from "../../base/errors";
import type { ProjectLocation } from "../../config/files";
import { gitSettings } from "../../paths/git-settings";
import { listingOf, type Listing } from "../../paths/listings";
import { isSecretPath } from "../../policy/sensitive";
import { secretsOfFile } from "./values";

/** Below the home folder. Only their own entries are looked at. */
const STORES =
  ". .ssh .aws .azure .docker .kube .cargo .gem .m2 .gradle .terraform.d .claude .codex .gemini .config/gh .config/gcloud .config/rclone";
/** Other people's code, with keys that are only samples. */
const NOT_ENTERED = /^(\.git|node_modules|site-packages|__pycache__)$/;
const WITHOUT_VALUES = /_history|\/(known_hosts|authorized_keys)[^/]*$|\.pub$/;
/** Such a name is an example unless it is secret. */
const EXAMPLE = /^\.env[._-]|\.env\.(example|sample|template)$/i;

const MAX_BYTES = 4_000_000;
const MAX_FOLDERS = 50_000;
/** How many folders one look checks for new files, beside those where a secret is most likely. */
const FOLDERS_PER_LOOK = 200;
/** Unless unknown code has run, those folders are checked only this often. */
const TURN_MS = 500;
const ENTRIES_PER_TURN = 2000;

export interface SecretFile {
  /** With `/` between its names, as effects have it. */
  readonly real: string;
  readonly values: readonly string[];
  /** Its values are there for anyone to read. */
  readonly isExample: boolean;
}

/**
 * The files that hold secrets, in the workspace and in the usual stores. The first look goes through the workspace.
 * Later ones check each known file, but only some folders in turn, so that their cost does not grow with the workspace.
 */
export class SecretFiles {
  private readonly files = new Map<string, { stamp: string; file: SecretFile } | undefined>();
  /** Oldest look first. */
  private readonly folders = new Set<string>();
  private readonly seen = new WeakSet<Listing>();
  private readonly roots: string[];
  private readonly stores: string[];
  private readonly home: string;
  private listed = 0;
  private turnedAt = 0;
  private last = Promise.resolve<SecretFile[]>([]);

  constructor({ roots, home, store }: ProjectLocation) {
    this.roots = roots.map(realName);
    this.stores = STORES.split(" ").map((name) => posix.join(realName(home), name));
    this.home = realName(home);
    for (const file of [`${home}/.config/git/credentials`, `${store}/.env`]) this.note(file);
    // A workspace may be a folder inside its repository.
    for (const root of this.roots)
      for (let folder = root; folder !== posix.dirname(folder); folder = posix.dirname(folder))
        if (folder === root || existsSync(`${folder}/.git`)) this.noteGitSettings(folder);
  }

  /** An unchanged file is the same object each time. `touched` are the paths of a call. */
  look(touched: readonly string[], ranUnknownCode = false): Promise<SecretFile[]> {
    return (this.last = this.last.then(async () => {
      await this.search(touched, ranUnknownCode || Date.now() - this.turnedAt > TURN_MS);
      return [...this.files.keys()].flatMap((path) => this.read(path) ?? []);
    }));
  }

  private async search(touched: readonly string[], takesTurn: boolean): Promise<void> {
    for (const folder of this.stores) this.enter(folder);
    const near = touched.filter((path) => this.roots.some((root) => path.startsWith(`${root}/`)));
    const due = new Set([
      ...this.roots,
      ...near.slice(0, FOLDERS_PER_LOOK).flatMap((path) => [posix.dirname(path), path]),
    ]);
    const limit = due.size + FOLDERS_PER_LOOK;
    if (takesTurn) this.turnedAt = Date.now();
    for (const folder of takesTurn ? this.folders : []) if (due.add(folder).size >= limit) break;
    let paused = this.listed;
    for (const folder of due) {
      if (this.folders.delete(folder)) this.folders.add(folder);
      for (const inner of this.enter(folder)) {
        if (this.folders.has(inner) || this.folders.size >= MAX_FOLDERS) continue;
        this.folders.add(inner);
        due.add(inner);
      }
      if (this.listed - paused > ENTRIES_PER_TURN) paused = await nextTurn(this.listed);
    }
  }

  /** Notes the secret files of a folder that changed, and gives the folders in it. */
  private enter(folder: string): string[] {
    const listing = orUndefined(() => listingOf(folder));
    if (!listing || this.seen.has(listing)) return [];
    this.seen.add(listing);
    this.listed += listing.entries.length;
    const inner: string[] = [];
    for (const { name, path, kind, sensitive } of listing.entries) {
      if (name === ".git") this.noteGitSettings(folder);
      else if (kind === "folder") inner.push(...(NOT_ENTERED.test(name) ? [] : [path]));
      else if (EXAMPLE.test(name) || (sensitive && isSecretPath(path) && !WITHOUT_VALUES.test(path))) this.note(path);
    }
    return inner;
  }

  private noteGitSettings(top: string): void {
    const { files, included } = gitSettings(top, this.home);
    for (const file of [...files, ...included]) this.note(file);
  }

  private note(path: string): void {
    if (!this.files.has(path)) this.files.set(path, undefined);
  }

  /** What cannot be opened here cannot be opened by a tool either. */
  private read(path: string): SecretFile | undefined {
    return orUndefined(() => {
      const stats = statSync(path, { throwIfNoEntry: false });
      // Reading a named pipe, as some password managers put in the place of `.env`, would wait.
      if (!stats?.isFile() || stats.size > MAX_BYTES) return undefined;
      const stamp = stampOf(stats);
      const known = this.files.get(path);
      if (known?.stamp === stamp) return known.file;
      const name = posix.basename(path);
      const file = {
        real: realName(path),
        values: secretsOfFile(name, decoded(readFileSync(path))),
        isExample: EXAMPLE.test(name) && !isSecretPath(path),
      };
      this.files.set(path, { stamp: hasSettled(stats.ctimeMs) ? stamp : "", file });
      return file;
    });
  }
}

function realName(path: string): string {
  return (realPathOf(path) ?? path).replaceAll(sep, "/");
}

/** Windows PowerShell writes UTF-16. A binary file has no values that output could show as they are. */
function decoded(bytes: Buffer): string {
  const encoding = bytes[0] === 0xff ? "utf-16le" : bytes[0] === 0xfe ? "utf-16be" : "utf-8";
  const text = new TextDecoder(encoding).decode(bytes);
  return text.includes("\0") ? "" : text.replace(/\r\n?/g, "\n");
}
