import type { Call } from "../call";

/** A word that only leads to subcommands. Without one, a grant would cover them all. */
export const GROUP = {
  commands: {},
  refine(call: Call): void {
    call.power = "exact";
  },
} as const;

export const DESTRUCTIVE = { power: "destructive" } as const;

/** For a command whose family holds only the options that are listed. */
export function forceUnlisted(call: Call): void {
  for (const { role, at } of call.parsed.options) if (role === "unlisted") call.force(call.words[at]!);
}
