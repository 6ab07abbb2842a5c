import { COMPUTED } from "../../policy/words";
import { Call, type Site } from "../call";
import type { Findings } from "../findings";
import { namesIn } from "../options";
import type { Role } from "../program-spec";
import { pathsIn, type Reading } from "./paths";
import type { Expression } from "./syntax";
import { ANY_TEXT, itemsOf, someOf, textOf, type Value } from "./values";
import type { Frame, Outcome, State } from "./state";

export interface Context {
  readonly state: State;
  readonly frame: Frame;
  /** What the stage before gives it. */
  readonly input: Value | undefined;
  /** With an `item`, script blocks are run, and that is their `$_`. */
  readonly valueOf: (expression: Expression, item?: Value) => Value;
}

/** Parameters, separated by spaces, each with its aliases: `TotalCount|First|Head Tail|Last`. */
type Parameters = string;

/** A cmdlet whose effects are all declared. A parameter that is not listed makes the line opaque. */
export interface Cmdlet {
  readonly aliases?: string;
  /** Elsewhere these are programs. */
  readonly windowsAliases?: string;
  /** Aliases in Windows PowerShell 5.1, and programs in 7. Both readings are judged. */
  readonly oldAliases?: string;
  readonly switches?: Parameters;
  /** Those that take a value. */
  readonly values?: Parameters;
  /** Those whose value may be a script block that runs for each object. */
  readonly code?: Parameters;
  /** The parameters that need no name, in order. */
  readonly positions?: string;
  /** The last of them takes all further words. */
  readonly takesRest?: boolean;
  /** What it does to the files of `-Path` and `-LiteralPath`. */
  readonly role?: Role;
  /** What a pipe gives it; it takes none unless this says so. What is `passed` comes out again, or some of it. */
  readonly input?: "paths" | "data" | "passed";
  /** What a table cannot say. */
  readonly refine?: (use: Use) => void;
  /** As for a program. They run in `pwsh -Command` on Linux. */
  readonly examples?: Readonly<Record<string, string>>;
}

export type Cmdlets = Readonly<Record<string, Cmdlet>>;

/** One argument: a parameter, a value, or both as in `-Name:value`. */
export interface Given {
  readonly parameter?: string;
  readonly expression?: Expression;
  readonly value?: Value;
}

export const PATHS = "Path LiteralPath|PSPath|LP";
const COMMON = { values: "ErrorAction|ea WarningAction|wa OutBuffer|ob", switches: "Verbose|vb" };
// A cmdlet may get `0x10` or `1.10` as the number that it stands for.
const ODD_NUMBER =
  /^(?![1-9]\d{0,8}$|0$)[-+]?(0[xb][\da-f]+|(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?)[dlnsuy]{0,2}([kmgtp]b)?$/i;

export function parametersOf(cmdlet: Cmdlet): { names: string[]; isSwitch: boolean }[] {
  const listed = (lists: (Parameters | undefined)[], isSwitch: boolean): ReturnType<typeof parametersOf> =>
    lists.flatMap(namesIn).map((names) => ({ names: names.split("|"), isSwitch }));
  return [
    ...listed([cmdlet.switches, COMMON.switches], true),
    ...listed([cmdlet.values, cmdlet.code, COMMON.values], false),
  ];
}

/** By a name or an alias in any case, or by a prefix that only one has. */
export function parameterNamed(cmdlet: Cmdlet, written: string): { name: string; isSwitch: boolean } | undefined {
  const [all, text] = [parametersOf(cmdlet), written.toLowerCase()];
  const exact = all.filter(({ names }) => names.some((name) => name.toLowerCase() === text));
  const [found, other] = exact.length > 0 ? exact : all.filter(({ names }) => names[0]!.toLowerCase().startsWith(text));
  return found && !other ? { name: found.names[0]!, isSwitch: found.isSwitch } : undefined;
}

/** Gives each argument its parameter. `words` has the parameters' full names. */
export function bind(
  name: string,
  cmdlet: Cmdlet,
  given: readonly Given[],
  findings: Findings,
): { values: Map<string, Given>; words: string[] } {
  const [values, words, unnamed] = [new Map<string, Given>(), [] as string[], [] as Given[]];
  findings.spend(given.length);
  for (let at = 0; at < given.length; at++) {
    let argument = given[at]!;
    const { parameter } = argument;
    const found = parameter === undefined ? undefined : parameterNamed(cmdlet, parameter.slice(1));
    if (found) {
      const needsValue = !found.isSwitch && !argument.value;
      if (needsValue && given[at + 1] && given[at + 1]!.parameter === undefined) argument = given[++at]!;
      else if (needsValue) findings.opaque(`gives ${parameter} no value`);
      if (values.has(found.name)) findings.opaque(`gives ${name} ${parameter} twice`);
      values.set(found.name, argument);
      words.push(`-${found.name}`);
    } else if (parameter !== undefined || (argument.value && /^[-–—―]{2}$/.test(textOf(argument.value)))) {
      findings.opaque(`gives ${name} ${parameter ?? "--"}, which Assent does not know`);
    } else unnamed.push(argument);
    for (const word of argument.value ? itemsOf(argument.value) : []) words.push(word);
  }
  const isFree = (each: string): boolean =>
    !values.has(each) && !(/^(File)?Path$/.test(each) && values.has("LiteralPath"));
  const free = namesIn(cmdlet.positions).filter(isFree);
  for (const [at, argument] of unnamed.entries()) {
    const position = free[at];
    if (position !== undefined) values.set(position, argument);
    else if (!cmdlet.takesRest) findings.opaque(`gives ${name} more words than Assent knows it to take`);
    // The line asks in any other case, but restrictions should still see each word.
    if (position === undefined) values.set(`${at}`, argument);
  }
  return { values, words };
}

/** One use of a cmdlet, as its table entry sees it. */
export class Use {
  output: Value;
  outcome: Outcome | undefined;
  readonly call: Call;
  readonly input: Value | undefined;

  constructor(
    readonly name: string,
    private readonly cmdlet: Cmdlet,
    readonly given: ReadonlyMap<string, Given>,
    readonly site: Site,
    readonly context: Context,
  ) {
    this.call = new Call([name], { program: {}, power: "known", path: [0], options: [], operands: [] }, site);
    this.input = context.input;
    this.output = cmdlet.input === "passed" && this.input ? someOf([this.input]) : ANY_TEXT;
  }

  run(): Pick<Use, "output" | "outcome"> {
    const { role, input, code, refine } = this.cmdlet;
    if (this.input && !input) this.call.unknown(`pipes into ${this.name}, whose effects Assent cannot tell`);
    for (const [name, { expression }] of code === undefined ? [] : this.given) {
      if (expression?.type === "block" && !namesIn(code).includes(name) && !/^\d/.test(name)) {
        this.call.unknown(`gives -${name} a script block`);
      }
    }
    if (role) for (const path of this.paths({ reads: role !== "writes" && role !== "deletes" })) this.use(role, path);
    refine?.(this);
    return this;
  }

  /** To a cmdlet, `-` is a file like any other. */
  use(role: Role, path: string): void {
    this.call.use(role, path === "-" ? "./-" : path);
  }

  has(...names: string[]): boolean {
    return names.some((name) => this.given.has(name));
  }

  /** Whether a switch is on for certain: `-File:$x` may be off. */
  isOn(name: string): boolean {
    return this.has(name) && !this.given.get(name)!.value;
  }

  value(name: string): Value | undefined {
    const { value, expression } = this.given.get(name) ?? {};
    const isQuoted = expression?.type === "text" && !expression.bare;
    if (value?.kind !== "texts" || isQuoted) return value;
    return { kind: "texts", items: value.items.map((item) => (ODD_NUMBER.test(item) ? COMPUTED : item)) };
  }

  text(name: string): string | undefined {
    const value = this.value(name);
    return value && textOf(value);
  }

  pathsOf(name: string, reading?: Reading): string[] {
    const value = this.value(name);
    return value ? pathsIn(value, this.site, reading) : [];
  }

  /** The files that it works on, from its parameters or its pipe. */
  paths(reading: Reading = {}): string[] {
    const surplus = this.cmdlet.takesRest ? [] : [...this.given.keys()].filter((name) => /^\d/.test(name));
    const paths = ["Path", "FilePath", ...surplus].flatMap((name) => this.pathsOf(name, reading));
    const named = [...paths, ...this.pathsOf("LiteralPath", { ...reading, literal: true })];
    const isNamed = this.has("Path", "FilePath", "LiteralPath");
    if (!this.input || (isNamed && this.cmdlet.input !== "paths")) return named;
    if (isNamed) this.call.unknown(`gives ${this.name} paths both by a pipe and as words`);
    return [...named, ...this.piped(reading)];
  }

  piped(reading: Reading = {}): string[] {
    const { input, site } = this;
    if (input?.kind === "files") return pathsIn({ ...input, kind: "names" }, site, { ...reading, literal: true });
    return input ? pathsIn(input, site, reading) : [];
  }
}
