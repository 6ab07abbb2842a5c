import { platformFacts } from "../policy/places";
import { secretsIn } from "../policy/secret-text";
import { WILDCARD } from "../policy/words";
import { parseWords } from "../shell/options";
import { programNamed } from "../shell/programs";

const SHELL_BUILTINS = /^(cd|pushd|popd|echo|printf|pwd|true|false|test)$/;

/** Known for some operands only: a script or an archive may hold anything. */
const SOMETIMES_KNOWN = /^((ba|z|da|k|pw)?sh|powershell|cmd|tar|unzip|zip|g(un)?zip|b(un)?zip2|(un)?xz|(un)?zstd)$/;

/** Whether what a `run` rule with these words matches is decided by its effects alone, so that allowing it is idle. */
export function isJudgedByEffects(ruleWords: readonly string[], platform: NodeJS.Platform): boolean {
  const words = ruleWords.at(-1) === WILDCARD ? ruleWords.slice(0, -1) : ruleWords;
  const [name = ""] = words;
  if (SHELL_BUILTINS.test(name)) return true;
  const program = programNamed(name, platformFacts(platform));
  if (!program?.power || SOMETIMES_KNOWN.test(name)) return false;
  const parsed = parseWords(words, program, program.power);
  if (parsed.power !== "known" || parsed.program.commands || parsed.program.wraps) return false;
  // An option that forces, or that is not known, does need a rule.
  return parsed.unclear === undefined && !parsed.options.some(({ forces, role }) => forces || role === "unlisted");
}

/** The words of a `run` rule that may be destructive: all but the program and its harmless subcommands. */
export function mayForce(words: readonly string[], platform: NodeJS.Platform): string[] {
  const program = programNamed(words[0]!, platformFacts(platform));
  const parsed = program?.power && parseWords(words, program, program.power);
  const harmless = parsed && parsed.power !== "destructive" ? parsed.path : [0];
  return words.filter((word, at) => word !== WILDCARD && !harmless.includes(at));
}

/** The secrets in a rule of Assent's or of Claude Code's, whose `:*` would read as the value of a name. */
export function secretsInRule(rule: string): string[] {
  return secretsIn(rule.replace(/(:\*)?\)\s*$/, ""));
}
