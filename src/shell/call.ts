import type { Located } from "../paths/resolver";
import type { Effect, FilePath, HostNeed, RunEffect } from "../policy/effects";
import { rootOf } from "../policy/places";
import { hostOf } from "../policy/rule";
import { isProtected } from "../policy/sensitive";
import { COMPUTED, isComputed, isUnknown, SPLIT } from "../policy/words";
import type { Findings } from "./findings";
import { namesIn, type Parsed } from "./options";
import { pathsIn } from "./paths-in-word";
import type { Options, Power, Role } from "./program-spec";
import { changeTree, search, type Search } from "./trees";
import { isHarmless } from "./variables";

/** An option of a check that may load or start something other than the project's own code. */
export const EXTENDING_OPTION =
  /exec|shell|command|cmd|eval|runner|wrapper|require|import|load|plugin|hook|install|publish|deploy|upload/i;

/** Where Linux keeps files. A word such as `/api/users` only looks like a path. */
const SYSTEM_TREE = /^\/(home|root|tmp|var|etc|opt|mnt|media|srv|run|dev|proc|sys|data|workspaces?|Users)(\/|$)/;

/** What flows through a pipe: text, which may be `COMPUTED`, or some of a list of paths, one on each line. */
export type Stream = string | PathList;

export interface PathList {
  /** `undefined` where there are too many. */
  readonly paths: () => readonly string[] | undefined;
  readonly nullSeparated?: boolean;
}

/** Where, and with what, a program starts. */
export interface Site {
  readonly findings: Findings;
  /** `undefined` where it is known only at run time. */
  readonly folder: FilePath | undefined;
  /** The environment variables that the line sets for it. */
  readonly variables: ReadonlyMap<string, string>;
  /** What a pipe or a here-document gives this very command; `undefined` for any other input. */
  readonly input?: Stream;
  readonly depth: number;
  readonly analysers: Analysers;
}

/** The ways into analysis, which a program that runs other code takes again. */
export interface Analysers {
  /** Adds a program's effects, and its `run`. Returns what it prints. */
  readonly program: (words: readonly string[], site: Site) => Stream;
  /** The same, but its `run` only faces restrictions: the caller takes over its power. */
  readonly wrapped: (words: readonly string[], site: Site) => Call;
  readonly bash: (script: string, site: Site, args?: readonly string[]) => Stream;
  readonly powershell: (script: string, site: Site) => void;
}

/** One use of a program, as its table entry sees it. Words may be computed: the methods here allow for that. */
export class Call {
  power: Power;
  /** How many words a grant names; `Infinity` where any further word could pick another task, so only the line will do. */
  named: number;
  /** What a grant has in the place of some of those words. */
  patterns: RunEffect["grantPatterns"];
  /** Words that a rule must spell out. */
  readonly forced: string[] = [];
  /** The indexes of words that a rule must name in their place. Unlike forced ones, they leave a grant its `*`. */
  readonly pinned = new Set<number>();
  /** A grant names all of its words, and no `*`. */
  closed = false;
  /** Why a `known` program is not understood after all. */
  doubt: string | undefined;
  /** It passes on an option that loads other code, or that points elsewhere. */
  redirects = false;
  needs: HostNeed | undefined;
  /** The words of all that it asks of the host from inside the sandbox, where those are not its own. */
  transport: readonly string[] | undefined;
  /** Its family goes by the repository as it is now, which such an effect of the same line may change. */
  leavesFamilyBeside: ((other: Effect) => boolean) | undefined;
  loginLength: RunEffect["loginLength"];
  /** The paths outside the workspace that it mentions. */
  outside: string[] | undefined;
  folder: FilePath | undefined;
  output: Stream = COMPUTED;
  /** It hands its variables on to a program that is judged with them. */
  delegates = false;
  readonly operands: readonly string[];
  readonly findings: Findings;
  private readonly mentioned: { readonly word: string; readonly path: FilePath }[] = [];
  private optionNames: string[] | undefined;

  constructor(
    readonly words: readonly string[],
    readonly parsed: Parsed<Call>,
    readonly site: Site,
  ) {
    this.power = parsed.power;
    this.needs = parsed.needs;
    this.named = parsed.path.at(-1)! + 1;
    this.folder = site.folder;
    this.operands = parsed.operands.map((at) => words[at]!);
    this.findings = site.findings;
  }

  /** Whether `@checks` covers these very words. */
  get isCheck(): boolean {
    const extended = this.parsed.options.some(({ role, name }) => role === "unlisted" && EXTENDING_OPTION.test(name));
    return this.power === "@checks" && !this.strays && !extended;
  }

  /** It may reach a path that is protected or outside the workspace, so it is no mere check. */
  get strays(): boolean {
    return this.redirects || this.strayWords.size > 0;
  }

  private get strayWords(): Set<string> {
    const { resolver } = this.findings;
    const strays = this.mentioned.filter(({ path }) => !rootOf(path.real, resolver) || isProtected(path, resolver));
    return new Set(strays.map(({ word }) => word));
  }

  /** The indexes of the pinned words, and of those that name a path which is protected or outside the workspace. */
  get pins(): number[] {
    const { words, parsed, strayWords } = this;
    const attached = parsed.options.filter(({ at, valueAt, value = "" }) => valueAt === at && strayWords.has(value));
    const whole = [...words.keys()].filter((at) => at > 0 && strayWords.has(words[at]!));
    return [...new Set([...this.pinned, ...attached.map(({ at }) => at), ...whole])];
  }

  /** Those that the line sets for it, but for harmless ones. */
  get variables(): [string, string][] {
    if (this.site.variables.size === 0) return [];
    return [...this.site.variables].filter(([name, value]) => !isHarmless(name, value));
  }

  has(options: Options): boolean {
    this.optionNames ??= [...new Set(this.parsed.options.map(({ name }) => name))];
    return this.optionNames.some((name) => options.includes(name) && namesIn(options).includes(name));
  }

  /** In the order given. */
  values(options: Options): string[] {
    const given = this.parsed.options.filter(({ name }) => options.includes(name) && namesIn(options).includes(name));
    return given.flatMap(({ value }) => value ?? []);
  }

  /** Declares what the program does with a word. `-` is a standard stream. */
  use(role: Role, word: string): void {
    if (role === "data" || (word === "-" && role !== "deletes")) return;
    if (role === "searches") this.search(word);
    else if (role === "mentions") this.mention(word);
    else if (role === "writes") this.findings.file("write", word, this.folder);
    else if (role === "deletes") changeTree(this.findings, "delete", word, this.folder);
    else this.findings.file("read", word, this.folder, { namesOnly: role === "lists" });
  }

  /** A word that may be a path, or hold some. */
  mention(word: string): void {
    if (isUnknown(word)) return this.unknownWord();
    const { resolver } = this.findings;
    for (const each of pathsIn(word, resolver.home.spelled)) {
      const found = this.findings.mention(each, this.folder);
      if (!found) continue;
      const isOutside = !rootOf(found.real, resolver);
      this.mentioned.push({ word, path: found });
      if (isOutside && (found.stats || SYSTEM_TREE.test(found.real))) (this.outside ??= []).push(found.real);
    }
  }

  search(word: string, how?: Search): void {
    search(this.findings, word, this.folder, how);
  }

  /** What is at a path now. It declares no effect. */
  locate(word: string): Located | undefined {
    return this.findings.locate(word, this.folder);
  }

  /** The program works in this folder from here on. */
  enter(word: string): void {
    this.folder = this.locate(word);
    if (this.folder && !rootOf(this.folder.real, this.findings.resolver))
      this.mentioned.push({ word, path: this.folder });
  }

  /** An address with a computed part sends what that part holds. */
  request(kind: "fetch" | "send", address: string, followsRedirects?: boolean): void {
    // Clients disagree about an authority with anything else in it.
    const origin = /^https?:\/\/([\w.-]+|\[[\d:.a-f]+\])(:\d+)?(?=[/?#]|$)/i.exec(address)?.[0];
    const host = origin && hostOf(origin);
    const need = isComputed(address) && /^https?:/i.test(address) ? "web" : "network";
    if (!host) return this.findings.opaque("uses an address that is not a plain http or https URL", need);
    const { part } = this.findings;
    this.findings.add({ kind: address.includes(COMPUTED) ? "send" : kind, host, followsRedirects, part });
  }

  /** Analysis ends here: the line asks, and only it can be granted. `why` completes "The call …". */
  unknown(why: string): void {
    this.findings.opaque(why);
  }

  /** Analysis ends at a computed word. */
  unknownWord(): void {
    this.unknown(`gives ${this.words[0]} a word that is known only when it runs`);
  }

  /** No `*` covers this word, and only the exact line can be granted. */
  force(word: string): void {
    this.forced.push(word);
  }

  /** No `*` covers the word at this index, so a grant names the words up to it. */
  pin(at: number): void {
    this.pinned.add(at);
  }

  /** A grant names the words up to this operand, as the script in `python x.py`. */
  nameUpTo(operand: number): void {
    const at = this.parsed.operands[operand];
    if (at !== undefined) this.named = Math.max(this.named, at + 1);
  }

  /** For a wrapper that adds no power, such as `timeout`: the inner program is judged as if it stood alone. */
  runs(words: readonly string[], changes: Partial<Pick<Site, "folder" | "variables" | "input">> = {}): void {
    if (words.length === 0) return;
    this.delegates = true;
    this.output = this.site.analysers.program(words, { ...this.inner, ...changes });
  }

  /** Runs `words` with some of `paths` after them, or with unknown words. */
  runsOn(words: readonly string[], paths: readonly string[] | undefined, mayBeNone: boolean): void {
    for (const path of paths ?? []) this.findings.globbed.set(path, Infinity);
    if (mayBeNone && paths) this.runs(words, { input: undefined });
    if (paths?.length !== 0 || !mayBeNone)
      this.runs([...words, ...(paths ?? [COMPUTED + SPLIT])], { input: undefined });
    this.output = COMPUTED;
  }

  /** Runs `words` once for each of `paths`, or for an unknown text, in the place of `placeholder`. */
  runsOnEach(words: readonly string[], placeholder: string, paths: readonly string[] | undefined): void {
    const { run } = this.findings;
    // With no match today, the program is judged all the same.
    for (const path of paths?.length === 0 ? ["./…"] : (paths ?? [COMPUTED])) {
      this.findings.globbed.set(path, this.findings.globbed.get(path) ?? 1);
      this.findings.run = ++this.findings.runs;
      this.runs(
        words.map((word) => word.split(placeholder).join(path)),
        { input: undefined },
      );
    }
    this.findings.run = run;
    this.output = COMPUTED;
  }

  /**
   * For a runner such as `uv run`, whose last words are `words`. A rule must name both. The runner takes the inner
   * program's power, and stays in `@checks` where that program is one of `checks`, or any if those are not given.
   */
  runsThrough(words: readonly string[], checks?: (name: string) => boolean): Call | undefined {
    if (words.length === 0) return undefined;
    const inner = this.site.analysers.wrapped(words, this.inner);
    const isCheck = inner.isCheck && (checks?.(words[0]!) ?? true);
    this.power = isCheck ? "@checks" : inner.power === "exact" || inner.power === "destructive" ? "exact" : "named";
    this.named = this.words.length - words.length + inner.named;
    this.forced.push(...inner.forced);
    for (const at of inner.pins) this.pin(this.words.length - words.length + at);
    if (inner.needs === "packages") this.needs ??= inner.needs;
    this.closed = inner.closed;
    this.patterns = inner.patterns;
    this.folder = inner.folder;
    return inner;
  }

  /** Analyses shell code that the program runs, with `$0`, `$1` and so on. */
  runsScript(shell: "bash" | "powershell", script: string, args?: readonly string[]): void {
    if (isComputed(script)) this.unknown("runs a script that is known only when it runs");
    else if (shell === "bash") this.output = this.site.analysers.bash(script, this.inner, args);
    else this.site.analysers.powershell(script, this.inner);
  }

  private get inner(): Site {
    return { ...this.site, folder: this.folder, depth: this.site.depth + 1 };
  }
}
