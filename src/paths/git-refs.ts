import { join, rootOf } from "../policy/places";
import { gitFolders, gitSettings } from "./git-settings";
import { repositoryTop, type Resolver } from "./resolver";

const MAX_BYTES = 50_000_000;
const USUAL_DEFAULTS = ["main", "master", "trunk", "develop", "development", "dev", "production", "stable"];

/** The branches, tags and settings of a workspace folder's repository, read from its files. */
export class GitRefs {
  private readonly folders: ReturnType<typeof gitFolders>;
  private readonly values: ReadonlyMap<string, readonly string[]>;
  private readonly packed = new Map<Resolver, string>();

  private constructor(
    top: string,
    private readonly resolver: Resolver,
  ) {
    this.folders = gitFolders(top);
    this.values = gitSettings(top, resolver.home.real).values;
  }

  /** `undefined` in any other repository, such as a clone below the workspace folder. */
  static at(folder: string, resolver: Resolver): GitRefs | undefined {
    const root = rootOf(folder, resolver);
    const top = root && repositoryTop(root.real, resolver.host);
    return top !== undefined && top === repositoryTop(folder, resolver) ? new GitRefs(top, resolver) : undefined;
  }

  /** Each value that the real repository may have for a key, whose section and name are in lower case. */
  setting(key: string): readonly string[] {
    return this.values.get(key) ?? [];
  }

  get addresses(): string[] {
    return [...this.values].flatMap(([key, values]) => (/^remote\..+\.url$/.test(key) ? values : []));
  }

  /** The draft's, in a draft. */
  get currentBranch(): string | undefined {
    const head = join(this.folders.own, "HEAD");
    const isUnseen = this.resolver !== this.resolver.host && this.resolver.reach(head) === head;
    return isUnseen ? undefined : /^ref: refs\/heads\/(\S+)/.exec(this.resolver.textAt(head, MAX_BYTES) ?? "")?.[1];
  }

  /** By the real repository. Where that does not say, each usual name counts. */
  isDefault(remote: string, branch: string): boolean {
    const head = this.loose(`refs/remotes/${remote}/HEAD`, this.resolver.host);
    const start = `ref: refs/remotes/${remote}/`;
    const names = head?.startsWith(start)
      ? [head.slice(start.length).trim()]
      : [...USUAL_DEFAULTS, ...this.setting("init.defaultbranch")];
    return names.some((name) => name.toLowerCase() === branch.toLowerCase());
  }

  /** In the real repository or in the draft. */
  has(ref: string): boolean {
    return this.views.some((view) => this.loose(ref, view) !== undefined || this.packedIn(view).includes(` ${ref}\n`));
  }

  /** Whether it is another name for some other ref. */
  isSymbolic(ref: string): boolean {
    return this.views.some((view) => this.loose(ref, view)?.startsWith("ref:"));
  }

  private get views(): Resolver[] {
    return [...new Set([this.resolver, this.resolver.host])];
  }

  private loose(ref: string, view: Resolver): string | undefined {
    return view.textAt(join(this.folders.common, ref), MAX_BYTES);
  }

  private packedIn(view: Resolver): string {
    if (!this.packed.has(view)) this.packed.set(view, this.loose("packed-refs", view) ?? "");
    return this.packed.get(view)!;
  }
}
