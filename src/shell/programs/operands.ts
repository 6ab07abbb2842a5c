import { COMPUTED, SPLIT } from "../../policy/words";
import type { Call, Stream } from "../call";
import { namesIn } from "../options";
import type { Options } from "../program-spec";

/** BSD programs take all that follows their first operand for operands too. */
export const UTILITY = { power: "known", bsd: { ordered: true } } as const;

export const READER = { ...UTILITY, operands: ["reads"] } as const;

/** For a word whose place decides its role. */
export function checkSingle(call: Call, word: string): void {
  if (word.includes(SPLIT) || (call.findings.globbed.get(word) ?? 0) > 1) {
    call.unknown("uses a word that may stand for several where order matters");
  }
}

/** The first operand is a pattern or a script, unless one of `options` gives that. The rest are files. */
export function scriptAndFiles(
  call: Call,
  options: Options,
  operands = call.operands,
): [script: string | undefined, files: readonly string[]] {
  if (call.has(options) || operands.length === 0) return [undefined, operands];
  checkSingle(call, operands[0]!);
  return [operands[0], operands.slice(1)];
}

export function hasOnly(call: Call, options: Options): boolean {
  const names = namesIn(options);
  return call.parsed.options.every(({ name }) => names.includes(name));
}

/** What a filter prints that, with these options, only drops or reorders lines. */
export function keptLines(call: Call, options: Options, files = call.operands): Stream {
  const { input } = call.site;
  return typeof input === "object" && !input.nullSeparated && files.length === 0 && hasOnly(call, options)
    ? input
    : COMPUTED;
}
