import type { Resolver } from "../paths/resolver";
import type { Effect, FilePath } from "../policy/effects";
import { bareName } from "../policy/run-match";

const PLAIN = /^[\w./][\w./-]*( +[\w@%+=:,./-]+)*$/;

/** One plain command is a run that restrictions can match. Only its exact line can be granted. */
export function analyseCommand(command: string, folder: FilePath, resolver: Resolver): Effect[] {
  if (!PLAIN.test(command.trim()) || resolver.platform.windows) return [{ kind: "opaque", why: "runs a command line" }];
  const [program = "", ...args] = command.trim().split(/ +/);
  return [
    { kind: "run", words: [program, ...args], bareWords: [bareName(program), ...args], folder, understood: false },
  ];
}
