import ignore, { type Ignore } from "ignore";
import { below, join } from "../policy/places";
import type { FolderEntry, Listing } from "./listings";
import type { Resolver } from "./resolver";
import { textOf } from "../base/files";

const MAX_BYTES = 1_000_000;
const MAX_KEPT = 2000;
// The library matches by backtracking. A file with such a line is not read, so all that it names counts as opened.
const SLOW_PATTERN = /\*[^*\n]+(\*+[^*\n]+){4}/;

interface IgnoreFile {
  readonly folder: string;
  readonly name: string;
  /** `undefined` where the file cannot be read. */
  readonly rules: Ignore | undefined;
}

/** The ignore files that hold in a folder. Where it is in doubt, a file is not ignored. */
export class IgnoreFiles {
  /** `names` are in order of precedence, as `.rgignore`, `.ignore`, `.gitignore`. */
  constructor(
    private readonly names: readonly string[],
    private readonly files: readonly IgnoreFile[] = [],
    private readonly inRepository = false,
  ) {}

  entering(folder: string, { hidden }: Listing, resolver?: Resolver): IgnoreFiles {
    if (hidden.length === 0) return this;
    const startsRepository = hidden.includes(".git");
    const inRepository = this.inRepository || startsRepository;
    const own = this.names
      .filter((name) => hidden.includes(name) && (inRepository || name !== ".gitignore"))
      .map((name) => ({ folder, name, rules: rulesIn(join(folder, name), resolver) }));
    const outer = this.files.filter(({ name }) => !startsRepository || name !== ".gitignore");
    const files = this.names.flatMap((name) => [...own, ...outer].filter((file) => file.name === name));
    return new IgnoreFiles(this.names, files, inRepository);
  }

  /** `true` where a rule ignores it, and `false` where one brings it back, even if it is hidden. */
  ignores({ path, kind }: FolderEntry): boolean | undefined {
    for (const { folder, rules } of this.files) {
      const relative = below(folder, path);
      if (!rules || !relative || !ignore.isPathValid(relative)) return false;
      const slash = kind === "folder" ? "/" : "";
      const { ignored, unignored } = rules.test(relative + slash);
      // A walk that is already inside an ignored folder does not ignore all that is in it.
      if (ignored) return !relative.includes("/") || !rules.ignores(relative.replace(/[^/]*$/, ""));
      if (unignored) return false;
    }
    return undefined;
  }
}

/** `undefined` where they are too slow to match. */
export function ignoreRulesOf(text: string): Ignore | undefined {
  return SLOW_PATTERN.test(text) ? undefined : ignore({ ignorecase: false }).add(text);
}

const kept = new Map<string, { readonly text: string; readonly rules: Ignore }>();

function rulesIn(file: string, resolver: Resolver | undefined): Ignore | undefined {
  const text = resolver ? resolver.textAt(file, MAX_BYTES) : textOf(file, MAX_BYTES);
  if (text === undefined) return undefined;
  if (kept.get(file)?.text !== text) {
    const rules = ignoreRulesOf(text);
    if (!rules) return undefined;
    if (kept.size > MAX_KEPT) kept.clear();
    kept.set(file, { text, rules });
  }
  return kept.get(file)!.rules;
}
