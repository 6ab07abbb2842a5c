import path from "node:path";
import { foldersAbove, statsOf } from "../../base/files";
import { ignoredAmong, trackedIn } from "../undo/git";
import { IgnoreFiles } from "../../paths/ignore-files";
import { foldersBetween, kindOf, type WrittenPaths, type Written } from "./entries";

/** What git says of some written paths. Where there is no repository, or git fails, nothing is ignored. */
export class GitFacts {
  private readonly tops = new Map<string, string | undefined>();
  private readonly rules = new Map<string, IgnoreFiles>();
  private readonly tracked = new Map<string, Promise<ReadonlySet<string>>>();

  constructor(
    private readonly root: string,
    private readonly written: WrittenPaths,
    /** The output of earlier commands. */
    private readonly earlier: WrittenPaths,
  ) {}

  /** Throws where git cannot say. */
  private async isTracked(file: string): Promise<boolean> {
    const top = this.repositoryAt(path.dirname(file));
    if (top === undefined) return false;
    if (!this.tracked.has(top)) this.tracked.set(top, trackedIn(top));
    return (await this.tracked.get(top)!).has(path.relative(top, file));
  }

  /** The written paths that are ignored and not tracked, and the ignored folders above them. */
  async ignored(): Promise<Set<string>> {
    const byRealRules = await this.ignoredByRealRules();
    const ignored = new Set([...byRealRules].filter((folder) => !this.written.has(folder)));
    for (const [file, entry] of this.written) {
      const byNewRules = entry.real ? undefined : this.ignoredByNewRules(file, entry);
      // No rule brings back what is in an ignored folder.
      const isIgnored = byRealRules.has(file) ? byNewRules !== false || ignored.has(path.dirname(file)) : byNewRules;
      if (isIgnored && !(await this.isTracked(file).catch(() => true))) ignored.add(file);
    }
    return ignored;
  }

  private async ignoredByRealRules(): Promise<Set<string>> {
    const parents = new Set([...this.written.keys()].map((file) => path.dirname(file)));
    const above = [...parents].flatMap((parent) =>
      parent === this.root ? [] : [parent, ...foldersBetween(this.root, parent)],
    );
    const links = new Set(above.filter((folder) => this.at(folder)?.real?.isSymbolicLink()));
    const [asked, beyondLinks] = [new Map<string, string[]>(), new Map<string, string>()];
    for (const file of new Set([...above, ...this.written.keys()])) {
      // Git refuses to judge a path below what is still a link in the real tree, so the link answers for it.
      const link = links.size > 0 && foldersBetween(this.root, file).find((folder) => links.has(folder));
      if (link) beyondLinks.set(file, link);
      const [top, entry] = [link ? undefined : this.repositoryAt(path.dirname(file)), this.at(file)];
      // Git can tell that a path is a folder only where it exists.
      const name = top && path.relative(top, file) + (entry?.kind === "folder" && !entry.real ? "/" : "");
      if (name && !asked.get(top)?.push(name)) asked.set(top, [name]);
    }
    const found = await Promise.all([...asked].map(([top, names]) => ignoredAmong(top, names).catch(() => [])));
    const ignored = new Set(found.flat());
    for (const [file, link] of beyondLinks) if (ignored.has(link)) ignored.add(file);
    return ignored;
  }

  private at(file: string): Written | undefined {
    return this.written.get(file) ?? this.earlier.get(file);
  }

  /** The verdict of the nearest `.gitignore` that has one, among those in folders that the real tree lacks. */
  private ignoredByNewRules(file: string, { kind }: Pick<Written, "kind">): boolean | undefined {
    if (this.repositoryAt(path.dirname(file)) === undefined) return undefined;
    for (const folder of foldersBetween(this.root, file)) {
      if (!this.at(folder) || this.at(folder)!.real) return undefined;
      const rules = this.at(path.join(folder, ".gitignore"));
      if (rules?.kind !== "file") continue;
      const stored = path.dirname(rules.source);
      const judge = (name: string, isFolder: boolean): boolean | undefined =>
        this.rulesIn(stored).ignores({
          name: path.basename(name),
          path: path.join(stored, path.relative(folder, name)),
          kind: isFolder ? "folder" : "file",
          sensitive: false,
        });
      const verdict = foldersBetween(folder, file).some((name) => judge(name, true)) || judge(file, kind === "folder");
      if (verdict !== undefined) return verdict;
    }
    return undefined;
  }

  private rulesIn(folder: string): IgnoreFiles {
    const names = [".gitignore"];
    const listing = { entries: [], notable: [], hidden: names, sensitiveLinks: [], files: 1 };
    if (!this.rules.has(folder)) this.rules.set(folder, new IgnoreFiles(names, [], true).entering(folder, listing));
    return this.rules.get(folder)!;
  }

  /** The top of the nearest real repository. */
  private repositoryAt(folder: string): string | undefined {
    if (!this.tops.has(folder)) {
      const entry = this.at(folder);
      const isTop = (!entry || kindOf(entry.real) === "folder") && statsOf(path.join(folder, ".git"));
      const [parent] = foldersAbove(folder);
      this.tops.set(folder, isTop ? folder : parent && this.repositoryAt(parent));
    }
    return this.tops.get(folder);
  }
}
