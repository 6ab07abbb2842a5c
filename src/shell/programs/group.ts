import type { HostNeed } from "../../policy/effects";
import { isUnknown } from "../../policy/words";
import type { Call } from "../call";
import { namesIn, type Given } from "../options";
import type { Program, Table } from "../program";
import type { Options, Power } from "../program-spec";

export type Tool = Program & { readonly power: Power };

export const NAMED = { power: "named" } as const;
export const EXACT = { power: "exact" } as const;
export const DESTRUCTIVE = { power: "destructive" } as const;

/** A word that leads to subcommands, each with its own grant. */
export function group(commands: NonNullable<Program["commands"]>, program: Program = {}): Tool {
  return { ...NAMED, commands, ...program };
}

/** Gives a need to each program of a table that has none of its own. */
export function needing(needs: HostNeed, table: Table): Table {
  return Object.fromEntries(Object.entries(table).map(([names, program]) => [names, { needs, ...program }]));
}

/** For a command whose family holds only the options that are listed. */
export function forceUnlisted(call: Call): void {
  for (const { role, at } of call.parsed.options) if (role === "unlisted") call.force(call.words[at]!);
}

/** Forces each of these options whose value fits. */
export function forceValues(call: Call, options: Options, fits: (value: string) => boolean): void {
  const names = namesIn(options);
  for (const given of call.parsed.options) {
    const { name, value = "" } = given;
    if (!names.includes(name)) continue;
    if (isUnknown(value)) call.unknown(`gives ${name} a value that is known only when it runs`);
    else if (fits(value)) forceGiven(call, given);
  }
}

/** For options that are harmless with some values and run other code with the rest. */
export function forceUnless(call: Call, options: Options, harmless: RegExp): void {
  forceValues(call, options, (value) => !harmless.test(value));
}

/** Adds the effects of these words and shows them to restrictions, but leaves the call's power as it is. */
export function alsoRuns({ site, folder }: Call, words: readonly string[]): void {
  if (words.length > 0) site.analysers.wrapped(words, { ...site, folder, depth: site.depth + 1 });
}

/** Analyses shell code that the program runs by the way, so that rules hold for it too. */
export function runsAside(call: Call, script: string, folder: Call["folder"]): void {
  const { folder: own, output } = call;
  call.folder = folder;
  call.runsScript("bash", script);
  [call.folder, call.output] = [own, output];
}

/** A rule spells out the word that holds the value. */
export function forceGiven(call: Call, { valueAt }: Given): void {
  call.force(call.words[valueAt]!);
}
