import { isUnknown } from "../../policy/words";
import type { Call } from "../call";
import { namesIn } from "../options";
import type { Options } from "../program";

/** A word that only leads to subcommands. Without one, a grant would cover them all. */
export const GROUP = {
  commands: {},
  refine(call: Call): void {
    call.power = "exact";
  },
} as const;

export const EXACT = { power: "exact" } as const;
export const DESTRUCTIVE = { power: "destructive" } as const;

/** For a command whose family holds only the options that are listed. */
export function forceUnlisted(call: Call): void {
  for (const { role, at } of call.parsed.options) if (role === "unlisted") call.force(call.words[at]!);
}

/** Forces each of these options whose value fits. A rule spells out the word that holds the value. */
export function forceValues(call: Call, options: Options, fits: (value: string) => boolean): void {
  const names = namesIn(options);
  for (const { name, value, at } of call.parsed.options) {
    if (value === undefined || !names.includes(name)) continue;
    if (isUnknown(value)) call.unknown(`gives ${name} a value that is known only when it runs`);
    else if (fits(value)) call.force(call.words[at + 1] === value ? value : call.words[at]!);
  }
}
