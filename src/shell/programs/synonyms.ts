import type { Call } from "../call";
import type { Program } from "../program";
import { lookUp } from "../program-spec";

type Commands = NonNullable<Program["commands"]>;

/** Restrictions also see the words that `usual` gives, so a rule against `npm install` stops `npm i`. */
export function alsoSpelled<T extends Program>(program: T, usual: (call: Call) => readonly string[]): T {
  const commands = Object.entries(program.commands ?? {}).map(([names, each]) => [names, alsoSpelled(each, usual)]);
  return {
    ...program,
    commands: program.commands && (Object.fromEntries(commands) as Commands),
    refine(call: Call) {
      program.refine?.(call);
      call.site.analysers.wrapped(usual(call), call.site);
    },
  };
}

/** `synonyms` has the other names of each subcommand, by its usual one. */
export function withSynonyms(commands: Commands, synonyms: Readonly<Record<string, string>>): Commands {
  const others = Object.entries(synonyms).map(([name, names]): [string, Program] => [
    names,
    alsoSpelled(lookUp(commands, name) ?? {}, ({ words, parsed }) => words.with(parsed.path[1]!, name)),
  ]);
  return { ...commands, ...Object.fromEntries(others) };
}

/** Each way to cut `name` short, down to `shortest`. */
export function cutShort(name: string, shortest: string): string {
  return Array.from(name.slice(shortest.length), (_, index) => name.slice(0, shortest.length + index)).join(" ");
}
