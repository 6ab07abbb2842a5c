import { realpath } from "node:fs/promises";
import path from "node:path";
import fuzzysort, { type Snapshot } from "fuzzysort";
import { visible } from "../../base/text";
import { ripgrepLines } from "../../tools/search/ripgrep";

const MAX_FILES = 100_000;
const MAX_MATCHES = 20;
const FRESH_MS = 10_000;

/** The workspace's files, as links and mentions name them: relative to the first folder, or absolute. */
export class WorkspaceFiles {
  private listing?: Promise<{ names: string[]; index: Snapshot }>;

  constructor(
    private readonly roots: readonly string[],
    private readonly ripgrep: string,
  ) {}

  /** The best matches first. Ignored files are left out. */
  async matching(query: string): Promise<string[]> {
    const { names, index } = await (this.listing ??= this.list());
    if (query === "") return names.slice(0, MAX_MATCHES);
    return fuzzysort.go(query, index, { limit: MAX_MATCHES, threshold: 0 }).map(({ target }) => target);
  }

  /** Where the file is, unless it is missing or, after links, outside the workspace. */
  async locate(spelled: string): Promise<string | undefined> {
    const real = (file: string): Promise<string | undefined> => realpath(file).catch(() => undefined);
    const realRoots = await Promise.all(this.roots.map(real));
    for (const root of this.roots) {
      const file = path.resolve(root, spelled);
      // Checked before it is touched: on Windows, a look at a network path signs in to its host.
      if (!isWithin(this.roots, file)) continue;
      const target = await real(file);
      if (target && isWithin(realRoots, target)) return file;
    }
    return undefined;
  }

  private async list(): Promise<{ names: string[]; index: Snapshot }> {
    const names: string[] = [];
    const { signal } = new AbortController();
    try {
      for (const folder of this.roots) {
        const search = { ripgrep: this.ripgrep, folder, operand: "./", signal, notes: new Set<string>() };
        for await (const printed of ripgrepLines(search, ["--files", "--null"], "\0")) {
          const name = folder === this.roots[0] ? printed.slice("./".length) : path.join(folder, printed);
          // A mention can hold no quotation mark, and must read as what it is.
          if (!/["\n]/.test(name) && visible(name) === name && names.push(name) >= MAX_FILES) break;
        }
      }
    } finally {
      setTimeout(() => (this.listing = undefined), FRESH_MS).unref();
    }
    names.sort((a, b) => a.length - b.length);
    return { names, index: fuzzysort.snapshot(names) };
  }
}

function isWithin(folders: readonly (string | undefined)[], file: string): boolean {
  return folders.some((folder) => {
    const relative = folder === undefined ? ".." : path.relative(folder, file);
    return relative.split(path.sep)[0] !== ".." && !path.isAbsolute(relative);
  });
}
