import { realpathSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { hasSettled, isAtOrBelow, isBelow, stampOf, statsOf } from "../../base/files";
import { type Repository, repositoryOf } from "./git";
import { GitView, type Unwatched } from "./git-view";

export interface Found {
  readonly repositories: { readonly repository: Repository; readonly assumed: readonly string[] }[];
  /** Folders of which git can give nothing back. */
  readonly plainFolders: string[];
}

/** The repositories that hold a workspace's folders, and their submodules. Git is asked again only after a change. */
export class Repositories {
  private readonly known = new Map<string, Repository>();
  private readonly unwatched = new Map<string, Unwatched & { readonly stamp: string | undefined }>();

  constructor(private readonly roots: readonly string[]) {}

  async find(): Promise<Found> {
    const found: Found = { repositories: [], plainFolders: [] };
    for (const root of this.roots.filter((each) => statsOf(each)).map((each) => realpathSync.native(each))) {
      const repository = await this.repositoryOf(root);
      // A repository of dotfiles would make the whole home folder a part of each project.
      const isOwn = repository && (repository.top === root || !isAtOrBelow(homedir(), repository.top));
      if (isOwn) await this.add(repository, found);
      else found.plainFolders.push(root);
    }
    return found;
  }

  private async add(repository: Repository, found: Found): Promise<void> {
    if (found.repositories.some((each) => each.repository.top === repository.top)) return;
    const { submodules, assumed } = await this.unwatchedIn(repository);
    found.repositories.push({ repository, assumed });
    for (const folder of submodules) {
      const inner = statsOf(path.join(folder, ".git")) && (await this.repositoryOf(folder));
      // Where git's data is in the submodule's own folder, it would be deleted with the files.
      if (inner?.top === folder && !isBelow(inner.data, folder)) await this.add(inner, found);
      else found.plainFolders.push(folder);
    }
  }

  private async repositoryOf(folder: string): Promise<Repository | undefined> {
    const known = this.known.get(folder);
    if (known && statsOf(path.join(known.data, "HEAD"))) return known;
    const repository = await repositoryOf(folder).catch(() => undefined);
    if (repository) this.known.set(folder, repository);
    return repository;
  }

  private async unwatchedIn(repository: Repository): Promise<Unwatched> {
    const index = path.join(repository.data, "index");
    const [stats, known] = [statsOf(index), this.unwatched.get(index)];
    if (!stats) return { submodules: [], assumed: [] };
    if (known?.stamp === stampOf(stats)) return known;
    const stamp = hasSettled(stats.ctimeMs) ? stampOf(stats) : undefined;
    const unwatched = await new GitView(repository, index).unwatched();
    this.unwatched.set(index, { ...unwatched, stamp });
    return unwatched;
  }
}
