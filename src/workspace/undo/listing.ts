import { readdirSync, type Stats } from "node:fs";
import path from "node:path";
import { setImmediate } from "node:timers/promises";
import { hasCode } from "../../base/errors";
import { plural } from "../../base/text";
import { statsOf } from "../../base/files";
import { isGarbled } from "../file-state";
import type { Limits } from "./limits";

const GENERATED_NAMES = new Set(
  `node_modules bower_components .yarn .pnpm-store .next .nuxt .svelte-kit .turbo .parcel-cache .angular .nx __pycache__
  .mypy_cache .tox .nox .gradle .dart_tool Pods DerivedData .stack-work .zig-cache .vscode-test .direnv .pixi`.split(
    /\s+/,
  ),
);
/** The first is the mark of the Cache Directory Tagging Specification, which Cargo and many others set. */
const GENERATED_MARKS = new Set(["CACHEDIR.TAG", "pyvenv.cfg", "conda-meta", "CMakeCache.txt"]);

/** A file or folder of which no copy is kept. */
export interface Skipped {
  readonly why: string;
  /** A tool or a remote can give it back, so nobody is asked about it. */
  readonly isReplaceable?: boolean;
}

interface Allowance {
  files: number;
  bytes: number;
}

export interface ListingOptions {
  readonly limits: Limits;
  /** Whether something is passed over without a word. `names` are those in it, if it is a folder. */
  readonly excludes: (file: string, names?: readonly string[]) => boolean;
  /** Folders that were too large, with their inode numbers. They are not counted again. */
  readonly tooLarge: Map<string, number>;
}

/** All at and below some paths, without following links, and within the limits. */
export class Listing {
  readonly found = new Map<string, Stats>();
  readonly skipped = new Map<string, Skipped>();
  /** The found paths that are in folders of packages or caches. */
  readonly generated = new Set<string>();
  private visits = 0;

  constructor(private readonly options: ListingOptions) {}

  /** What a command names is listed whatever it holds. */
  async add(top: string, isNamed = false): Promise<void> {
    const { limits, tooLarge } = this.options;
    const files = isNamed ? limits.namedFiles : limits.otherFiles;
    const isKnownLarge = !isNamed && tooLarge.has(top) && tooLarge.get(top) === statsOf(top)?.ino;
    if (!isKnownLarge && (await this.addWhole(top, { files, bytes: Infinity }, isNamed ? "named" : "other"))) return;
    if (!isNamed) tooLarge.set(top, statsOf(top)?.ino ?? 0);
    this.skipped.set(top, { why: `it holds more than ${plural(files, "file")}` });
  }

  /** Adds nothing where the allowance does not suffice. */
  private async addWhole(top: string, allowance: Allowance, kind: "named" | "other" | "generated"): Promise<boolean> {
    const { excludes, limits } = this.options;
    const found: [string, Stats][] = [];
    const replaceable: string[] = [];
    const generated: string[] = [];
    const queue: [string, boolean][] = [[top, kind === "generated"]];
    for (const [file, isInGenerated] of queue) {
      // Files are read synchronously, which is fastest, so other work gets a turn now and then.
      if (++this.visits % 2000 === 0) await setImmediate();
      if (this.found.has(file) || excludes(file)) continue;
      const { stats, names } = this.read(file);
      if (!stats || (names && excludes(file, names))) continue;
      const isMade = isInGenerated || (names !== undefined && isGenerated(file, names));
      if (kind === "other" && (isMade || (names && path.basename(file) === ".git"))) {
        replaceable.push(file);
        continue;
      }
      found.push([file, stats]);
      if (isMade) generated.push(file);
      allowance.files -= names?.length ?? 0;
      allowance.bytes -= stats.isFile() ? stats.size : 0;
      if (allowance.files < 0 || allowance.bytes < 0) return false;
      for (const name of names ?? []) queue.push([file + path.sep + name, isMade]);
    }
    for (const [file, stats] of found) this.found.set(file, stats);
    for (const file of generated) this.generated.add(file);
    for (const folder of replaceable) {
      if (await this.addWhole(folder, { files: limits.generatedFiles, bytes: limits.generatedBytes }, "generated"))
        continue;
      const why = path.basename(folder) === ".git" ? "it is git's own data" : "it holds installed packages or a cache";
      this.skipped.set(folder, { why, isReplaceable: true });
    }
    return true;
  }

  private read(file: string): { stats?: Stats; names?: string[] } {
    try {
      const stats = statsOf(file);
      if (!stats && isGarbled(file)) this.skipped.set(file, { why: "its name is not UTF-8" });
      if (stats?.isDirectory()) return { stats, names: readdirSync(file) };
      // A pipe, socket or device has no content to lose.
      return stats?.isFile() || stats?.isSymbolicLink() ? { stats } : {};
    } catch (error) {
      if (!hasCode(error, "ENOENT")) this.skipped.set(file, { why: "it cannot be read" });
      return {};
    }
  }
}

/** Whether a folder holds installed packages or a cache, which a tool can make again. */
export function isGenerated(folder: string, names: readonly string[]): boolean {
  return GENERATED_NAMES.has(path.basename(folder)) || names.some((name) => GENERATED_MARKS.has(name));
}
