import { posix } from "node:path";
import picomatch from "picomatch";
import { below, join, parentOf, type Places } from "./places";
import type { RuleEntry } from "./rule";

interface PathRule {
  readonly entry: RuleEntry;
  /** Tests the part of a path below the rule's folder. */
  readonly test: (rest: string) => boolean;
}

const ANYWHERE = "";

/** Path rules, indexed by the folder that each starts from, so that their number costs nothing. */
export class PathRules {
  private readonly byFolder = new Map<string, PathRule[]>();
  private readonly ignoreCase: boolean;

  /** Generous rules are restrictions: they ignore case, follow links and cover all below what they name. */
  constructor(
    private readonly places: Places,
    private readonly generous: boolean,
  ) {
    this.ignoreCase = generous || places.ignoresCase;
  }

  get isEmpty(): boolean {
    return this.byFolder.size === 0;
  }

  add(written: string, entry: RuleEntry): void {
    const glob = this.withSlashes(this.generous ? written.normalize() : written)
      .replace(/(?<=.)\/{2,}/g, "/")
      .replace(/(?<=.)\/$/, "/**");
    const bareName = !glob.includes("/") && !/^(~|\.\.?)$/.test(glob);
    if (this.generous && (bareName || glob.startsWith("**/"))) {
      this.index(ANYWHERE, { entry, test: this.matcher(`**/${glob}`) });
      return;
    }
    // As in .gitignore, a restriction's first slash may stand for the workspace folder.
    if (this.generous && glob.startsWith("/")) this.add(`.${glob}`, entry);
    const names = glob.split("/");
    const wild = names.findIndex((name) => (this.generous ? /[*?{[]/ : /[*?{]/).test(name));
    const literal = wild < 0 ? glob : names.slice(0, wild).join("/") || (glob.startsWith("/") ? "/" : ".");
    const test = this.matcher(wild < 0 ? "" : names.slice(wild).join("/"));
    for (const folder of this.folders(literal, entry.root)) this.index(folder, { entry, test });
  }

  find(path: string, accept: (entry: RuleEntry) => boolean = () => true): RuleEntry | undefined {
    if (this.isEmpty) return undefined;
    const key = this.keyOf(path);
    const at = (folder: string, rest: string): RuleEntry | undefined =>
      this.byFolder.get(folder)?.find(({ entry, test }) => test(rest) && accept(entry))?.entry;
    for (let folder = key; ; folder = parentOf(folder)) {
      const found = at(folder, below(folder, key) ?? "");
      if (found || folder.endsWith("/")) return found ?? at(ANYWHERE, this.ownNames(key));
    }
  }

  /** An accent may be typed as one character and stored as two. */
  private keyOf(path: string): string {
    return this.generous ? path.normalize().toLowerCase() : this.ignoreCase ? path.toLowerCase() : path;
  }

  /** `edit(tmp)` is not meant for a workspace that happens to be below /tmp. */
  private ownNames(path: string): string {
    const inRoots = this.places.roots.flatMap(
      ({ real, spelled }) => below(this.keyOf(real), path) ?? below(this.keyOf(spelled), path) ?? [],
    );
    return inRoots.sort((a, b) => b.length - a.length)[0] ?? path.slice(path.indexOf("/") + 1);
  }

  private withSlashes(glob: string): string {
    // A restriction that was written on Windows must hold for the rest of the team.
    if (!this.places.platform.windows) return this.generous ? glob.replace(/\\(?![()[\] ])/g, "/") : glob;
    return glob.replaceAll("\\", "/").replace(/^\/\/?([a-z])\//i, "$1:/");
  }

  private folders(literal: string, onlyRoot: string | undefined): Set<string> {
    const { roots, home, platform } = this.places;
    const fromHome = below("~", literal);
    let starts = roots.filter((root) => onlyRoot === undefined || root.spelled === this.withSlashes(onlyRoot));
    if (fromHome !== undefined) starts = [home];
    const folders = /^(\/|[a-z]:)/i.test(literal)
      ? [posix.normalize(literal).replace(/^([a-z]:)$/i, "$1/")]
      : starts.flatMap(({ spelled, real }) => [spelled, real].map((start) => posix.join(start, fromHome ?? literal)));
    const linked = folders.flatMap((folder) => {
      if (this.generous) return this.places.real(folder);
      // An allowing rule follows no link that a repository or an agent could have made.
      const known = [...Object.entries(platform.aliases), ...[home, ...roots].map((root) => [root.spelled, root.real])];
      return known.flatMap(([from, to]) => {
        const rest = below(from!, folder);
        return rest === undefined ? [] : join(to!, rest);
      });
    });
    return new Set([...folders, ...linked]);
  }

  private index(folder: string, rule: PathRule): void {
    const key = this.keyOf(folder);
    this.byFolder.set(key, [...(this.byFolder.get(key) ?? []), rule]);
  }

  private matcher(glob: string): (rest: string) => boolean {
    if (glob === "**" || (glob === "" && this.generous)) return () => true;
    if (glob === "") return (rest) => rest === "";
    // Folders such as `(auth)` and `[id]` are common, so brackets are text; a restriction reads `[…]` both ways.
    const asText = glob.replace(/[()[\]|!+@^$"]/g, "\\$&");
    const spellings = this.generous ? [asText, glob.replace(/[()|]/g, "\\$&")] : [asText];
    const globs = this.generous ? spellings.flatMap((each) => [each, `${each}/**`]) : spellings;
    let test: picomatch.Matcher | undefined;
    // `.` in picomatch's expressions stops at a line break, which a file name may hold.
    return (rest) =>
      (test ??= picomatch(globs, { dot: true, nocase: this.ignoreCase, windows: false }))(
        rest.replace(/[\n\r\u2028\u2029]/g, " "),
      );
  }
}
