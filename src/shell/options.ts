import type { HostNeed } from "../policy/effects";
import { memoized } from "../base/memo";
import { COMPUTED, SPLIT } from "../policy/words";
import { lookUp, type Options, type Power, type ProgramSpec, type Role } from "./program-spec";

export interface Given {
  /** As the table lists it; as written, for one that it does not list. */
  readonly name: string;
  readonly value?: string;
  readonly role: Role | "flags" | "enters" | "unlisted";
  readonly forces: boolean;
  /** The index of its word, and of the one that holds its value: the same or the next. */
  readonly at: number;
  readonly valueAt: number;
}

export interface Parsed<Use> {
  /** The deepest subcommand that the table has. */
  readonly program: ProgramSpec<Use>;
  readonly power: Power;
  readonly needs?: HostNeed;
  /** The indexes of the words that name the program and its subcommands. */
  readonly path: readonly number[];
  readonly options: readonly Given[];
  /** Indexes too. */
  readonly operands: readonly number[];
  /** The index of the `--` that ended the options. */
  readonly separator?: number;
  /** The index of a word that may change what all the others mean. */
  readonly unclear?: number;
}

interface Listed {
  role: Given["role"];
  optional: boolean;
  forces: boolean;
}

const LISTS = ["flags", "enters", "data", "reads", "lists", "searches", "writes", "deletes", "mentions"] as const;
const compiled = new WeakMap<ProgramSpec, ReadonlyMap<string, Listed>>();

const split = memoized((options) => options.trim().split(/\s+/));

export function namesIn(options: Options | undefined): readonly string[] {
  return options === undefined ? [] : split(options);
}

function optionsOf(program: ProgramSpec): ReadonlyMap<string, Listed> {
  const known = compiled.get(program);
  if (known) return known;
  const options = new Map<string, Listed>();
  for (const role of LISTS) {
    for (const name of namesIn(program[role])) {
      const optional = name.length > 2 && name.endsWith("?");
      options.set(optional ? name.slice(0, -1) : name, { role, optional, forces: false });
    }
  }
  for (const name of namesIn(program.forces)) {
    options.set(name, { role: "flags", optional: true, ...options.get(name), forces: true });
  }
  compiled.set(program, options);
  return options;
}

/** The one option parser: clusters, `--x=y`, abbreviations, `--` and subcommands. */
export function parseWords<Use>(words: readonly string[], top: ProgramSpec<Use>, power: Power): Parsed<Use> {
  let program = top;
  let { needs } = top;
  let scopes = [optionsOf(top)];
  const [path, options, operands] = [[0], [] as Given[], [] as number[]];
  let separator: number | undefined;
  let unclear: number | undefined;

  const find = (name: string): Listed | undefined => scopes.find((scope) => scope.has(name))?.get(name);

  // A long option may be cut short, so the start of one that forces counts as that one.
  const inFull = (name: string): string => {
    if (find(name) || !name.startsWith("--")) return name;
    const longer = scopes.flatMap((scope) => [...scope.keys()].filter((full) => full.startsWith(name)));
    return longer.find((full) => find(full)!.forces) ?? name;
  };

  /** Returns how many further words it took. */
  const add = (name: string, at: number, attached: string | undefined): number => {
    const listed = find(name);
    if (!listed) {
      // Its value could be taken for the subcommand.
      if (program.commands && !program.operands && attached === undefined && operands.length === 0) unclear ??= at;
      options.push({ name, value: attached, role: "unlisted", forces: false, at, valueAt: at });
      return 0;
    }
    const separate = listed.role !== "flags" && !listed.optional && attached === undefined;
    const [value, valueAt] = separate && at + 1 < words.length ? [words[at + 1], at + 1] : [attached, at];
    options.push({ name, value, role: listed.role, forces: listed.forces, at, valueAt });
    return Number(separate);
  };

  const readOption = (word: string, at: number): number => {
    const equals = word.indexOf("=");
    const name = equals < 0 ? word : word.slice(0, equals);
    if (word[1] === "-" || (name.length > 2 && find(name))) {
      if (name.includes(COMPUTED)) unclear ??= at;
      return add(inFull(name), at, equals < 0 ? undefined : word.slice(equals + 1));
    }
    if (find("-NUM") && /^-[\d\u0003]+$/.test(word)) return add("-NUM", at, word.slice(1));
    for (let index = 1; index < word.length; index++) {
      const letter = `-${word[index]}`;
      const listed = find(letter);
      if (listed && listed.role !== "flags") return add(letter, at, word.slice(index + 1) || undefined);
      if (listed) add(letter, at, undefined);
      else {
        // The rest may be its value, or further letters: one that forces still counts.
        const forcing = [...word.slice(index)].find((each) => find(`-${each}`)?.forces);
        if (forcing !== undefined && /^-[A-Za-z\d]{1,6}$/.test(word)) add(`-${forcing}`, at, undefined);
        if (name.includes(COMPUTED)) unclear ??= at;
        return add(name, at, equals < 0 ? undefined : word.slice(equals + 1));
      }
    }
    return 0;
  };

  for (let at = 1; at < words.length; at++) {
    const word = words[at]!;
    const optionsEnded = separator !== undefined || (program.ordered === true && operands.length > 0);
    if (!optionsEnded && word === "--") separator = at;
    else if (!optionsEnded && word.length > 1 && word.startsWith("-")) {
      const first = at;
      at += readOption(word, at);
      if (word.includes(SPLIT) || words[at]?.includes(SPLIT)) unclear ??= first;
    } else {
      if ((!optionsEnded && word.startsWith(COMPUTED)) || (word.includes(SPLIT) && !(optionsEnded && program.ordered)))
        unclear ??= at;
      const inner = operands.length === 0 && program.commands && lookUp(program.commands, word);
      if (!inner) operands.push(at);
      else {
        scopes = [optionsOf(inner), ...scopes.slice(program.global ? 0 : 1)];
        [program, power] = [inner, inner.power ?? power];
        needs = inner.needs ?? needs;
        path.push(at);
      }
    }
  }
  return {
    program,
    power,
    needs: needs === "nothing" ? undefined : needs,
    path,
    options,
    operands,
    separator,
    unclear,
  };
}
