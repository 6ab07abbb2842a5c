import { isUnknown } from "../../../policy/words";
import type { Call } from "../../call";
import { pinOperands } from "../../pins";
import type { Program } from "../../program";
import type { Options } from "../../program-spec";
import { forceGiven, NAMED, type Tool } from "../group";

/** Code or configuration from the network, from the word itself or from standard input. */
const FOREIGN_SOURCE =
  /(^|[=@\s])((data|https?|file|ssh|git(\+\w+|hub|lab)?):(?![\w:-]*$)|(npm|jsr|gist|bitbucket):)|(^|[=@])-$|\/dev\/(stdin|fd\/)/i;

export function isForeign(word: string): boolean {
  return FOREIGN_SOURCE.test(word);
}

/** A test, build, lint, format or type check. */
export function check(program: Program = {}): Tool {
  return {
    ...program,
    power: "@checks",
    refine(call) {
      forceForeign(call);
      program.refine?.(call);
    },
  };
}

/** Outside `@checks`, only this very line can be granted. */
export function wholeLine(call: Call): void {
  call.named = Infinity;
}

export function forceForeign(call: Call): void {
  const { options, path } = call.parsed;
  for (const word of call.operands) if (isForeign(word)) call.force(word);
  for (const given of options) if (given.role !== "data" && isForeign(given.value ?? "")) forceGiven(call, given);
  // Programs differ in whether a second folder replaces the first or starts from it.
  for (const given of options.filter(({ role }) => role === "enters").slice(1)) forceGiven(call, given);
  forceUnlistedBefore(call, path.at(-1)!);
}

/** An option that no table has may take the word at this index for its value. */
export function forceUnlistedBefore(call: Call, index: number): void {
  for (const { role, at } of call.parsed.options) if (role === "unlisted" && at < index) call.force(call.words[at]!);
}

/** For programs whose options follow no custom, such as `/p:Name=value`. */
export function forceMatching(call: Call, pattern: RegExp): void {
  for (const word of call.words.slice(1)) {
    if (isUnknown(word)) call.unknownWord();
    else if (pattern.test(word)) call.force(word);
  }
}

/** For parsers that take `-name` and `--name` alike. */
export function eitherDash(options: Options): Options {
  return `${options} ${options.replace(/(^|\s)-/g, "$1--")}`;
}

/** Adds packages. Those from an address or a repository, and not from the registry, must be spelled out. */
export function install(program: Program = {}): Tool {
  return {
    needs: "packages",
    ...program,
    ...NAMED,
    refine(call) {
      forceForeign(call);
      pinOperands(call);
      // Such as a file of requirements.
      for (const { role, valueAt } of call.parsed.options) if (role === "mentions") call.pin(valueAt);
      for (const word of call.operands)
        if (/^[\w-]+[:/][^\s]*$|^git@/.test(word) && !exists(call, word)) call.force(word);
      program.refine?.(call);
    },
  };
}

function exists(call: Call, word: string): boolean {
  return call.locate(word)?.stats !== undefined;
}
