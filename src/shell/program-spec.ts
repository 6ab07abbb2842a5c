import type { HostNeed } from "../policy/effects";
import type { Family } from "../policy/families";

/**
 * What approving a program means:
 * - `known`: its effects are all declared, and they alone are judged;
 * - a family: one grant covers all of its members;
 * - `named`: a grant names the program and its subcommand;
 * - `exact`: only the whole line is granted, as for inline code;
 * - `destructive`: as `exact`, and no `*` in a rule covers this subcommand.
 */
export type Power = "known" | Family | "named" | "exact" | "destructive";

/**
 * What a word is to its program. `data` is never a path. `lists` reads only a name or a folder's names, and `searches`
 * also all below a folder. `mentions` may be a path, which matters if it is secret or restricted.
 */
export type Role = "data" | "reads" | "lists" | "searches" | "writes" | "deletes" | "mentions";

/**
 * Options, separated by spaces: `-n --lines`. A single dash before a word, as in `-race`, is one option and no cluster.
 * A final `?` means that the value is optional, and so must be attached: `--color?`, `-i?`. `-NUM` stands for `-20`.
 */
export type Options = string;

/** One program or subcommand. Each option is listed once, by what its value is. `Use` is what its hooks get. */
export interface ProgramSpec<Use = never> extends Readonly<Partial<Record<Role, Options>>> {
  /** A subcommand takes its parent's unless it has its own. */
  readonly power?: Power;
  /** Why it cannot work in the sandbox. A subcommand takes its parent's unless it has its own, or `nothing`. */
  readonly needs?: HostNeed | "nothing";
  /** Options without a value. */
  readonly flags?: Options;
  /** Options whose value is the folder that the program works in. */
  readonly enters?: Options;
  /** Options that force, destroy or run other code. A rule must spell them out. List one also where it takes a value. */
  readonly forces?: Options;
  /**
   * The role of each operand; the last repeats. A `known` program takes none unless this says so, and for any other
   * they are `mentions`. Use `data` for those that `refine` deals with.
   */
  readonly operands?: readonly Role[];
  /** Options end at the first operand, as for a wrapper or an interpreter. */
  readonly ordered?: boolean;
  /** It starts another program. Where the table cannot tell which, restrictions try each of its first words. */
  readonly wraps?: boolean;
  /** No word, not even an option, can make it do more than print. */
  readonly anyWords?: boolean;
  /** Words that, as its only one, make it print and load nothing of the project: `--version`. A `known` program has that and `--help`. */
  readonly prints?: Options;
  /** These options may also follow a subcommand. */
  readonly global?: boolean;
  /** By name; `"list ls"` gives two names. One that is not listed is `named`, unless the program takes operands. */
  readonly commands?: Readonly<Record<string, ProgramSpec<Use>>>;
  /** Where the BSD program of macOS differs. There, either may be on the PATH, so both readings are judged. */
  readonly bsd?: ProgramSpec<Use>;
  /** What a table cannot say. It runs after the roles above were applied. */
  readonly refine?: (call: Use) => void;
  /** As `refine`, but for each use of the program, whichever its subcommand. */
  readonly guard?: (call: Use) => void;
  /** Lines, each with its effects in the notation of `test/unit/shell/notation.ts`. The tests run them all. */
  readonly examples?: Readonly<Record<string, string>>;
}

const indexes = new WeakMap<object, ReadonlyMap<string, ProgramSpec>>();

export function lookUp<Spec extends ProgramSpec>(
  table: Readonly<Record<string, Spec>>,
  name: string,
): Spec | undefined {
  let index = indexes.get(table);
  if (!index) {
    const entries = Object.entries(table);
    index = new Map(entries.flatMap(([names, program]) => names.split(/\s+/).map((each) => [each, program] as const)));
    indexes.set(table, index);
  }
  return index.get(name) as Spec | undefined;
}
