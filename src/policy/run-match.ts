import type { RunEffect } from "./effects";
import { memoized } from "../base/memo";
import { COMPUTED, fitsWildcards, WILDCARD } from "./words";

const ASSIGNMENT = /^[A-Za-z_]\w*=/;

/** A program's name without its folder, its Windows extension or its case. */
export const bareName = memoized((program) => {
  const name = program.slice(Math.max(program.lastIndexOf("/"), program.lastIndexOf("\\")) + 1);
  return name.toLowerCase().replace(/\.(exe|cmd|bat|com|ps1)$/, "");
});

/** `pip3.12` is a `pip`. */
export function unversioned(name: string): string {
  return /\d$/.test(name) ? name.replace(/-?[\d.]{1,8}$/, "") : name;
}

/** The words of a rule as a restriction reads them: no variables, and the program by its bare name. */
export function bareRule(words: readonly string[]): string[] {
  const start = words.findIndex((word) => !ASSIGNMENT.test(word));
  return start < 0 ? [...words] : [bareName(words[start]!), ...words.slice(start + 1)];
}

/** `git -C WORKSPACE push` as `git push`. */
export function withoutOwnFolder(run: RunEffect): RunEffect {
  const { ownFolderAt: at, words, grantLength, pinned } = run;
  if (at === undefined) return run;
  return {
    ...run,
    words: words.filter((_, index) => index !== at && index !== at + 1),
    grantLength: grantLength && grantLength - 2,
    pinned: pinned?.flatMap((index) => (index > at + 1 ? index - 2 : [])),
    ownFolderAt: undefined,
  };
}

/** Strictly: word by word, and no `*` covers a destructive or pinned word, or a variable that the rule does not name. */
export function allowsRun(rule: readonly string[], { words, destructive = [], pinned = [] }: RunEffect): boolean {
  const open = rule.at(-1) === WILDCARD;
  const fixed = open ? rule.slice(0, -1) : rule;
  if (open ? words.length < fixed.length : words.length !== fixed.length) return false;
  if (!fixed.every((pattern, index) => fitsWildcards(pattern, words[index]!, WILDCARD))) return false;
  const program = words.findIndex((word) => !ASSIGNMENT.test(word));
  if (words.some((_, index) => index < program && !ASSIGNMENT.test(rule[index] ?? ""))) return false;
  return destructive.every((word) => fixed.includes(word)) && pinned.every((at) => fixed[at] === words[at]);
}

/** Generously: options may stand anywhere, and a word that is computed at run time may be anything. */
export function restrictsRun(rule: readonly string[], { bareWords }: RunEffect): boolean {
  const open = rule.at(-1) === WILDCARD;
  const [program = WILDCARD, ...patterns] = open ? rule.slice(0, -1) : rule;
  const [name = "", ...args] = bareWords;
  if (![name, unversioned(name)].some((each) => fitsWildcards(program, each, WILDCARD))) return false;
  if (!patterns.filter(isOption).every((option) => holdsOption(args, option))) return false;
  const operands = patterns.filter((pattern) => !isOption(pattern));
  let next = 0;
  for (const [index, arg] of args.entries()) {
    const pattern = operands[next];
    if (arg === COMPUTED && pattern !== undefined) return true;
    if (pattern !== undefined && mayBe(arg, pattern)) next++;
    // What follows an option may be its value, and `+nightly` picks a toolchain.
    else if (isOption(arg) || isOption(args[index - 1] ?? "") || arg.startsWith("+")) continue;
    // Once the subcommand has matched, further operands may stand anywhere.
    else if (!open || (next === 0 && pattern !== undefined)) return false;
  }
  return next === operands.length;
}

function isOption(word: string): boolean {
  return word.length > 1 && word.startsWith("-");
}

function mayBe(arg: string, pattern: string): boolean {
  return fitsWildcards(pattern, arg, WILDCARD) || (arg.includes(COMPUTED) && fitsWildcards(arg, pattern, COMPUTED));
}

function holdsOption(args: readonly string[], option: string): boolean {
  if (args.some((arg) => mayBe(arg, option) || arg.startsWith(`${option}=`))) return true;
  if (option.startsWith("--")) return args.some((arg) => arg.length > 3 && option.startsWith(arg));
  // `-rf` is also `-fr` and `-r -f`.
  const letters = args.filter((word) => /^-[A-Za-z]+$/.test(word)).join("");
  return /^-[A-Za-z]{1,3}$/.test(option) && [...option].every((letter) => letters.includes(letter));
}
