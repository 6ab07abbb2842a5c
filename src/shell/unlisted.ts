import type { Call } from "./call";
import type { Program } from "./program";
import { needOfName, needOfTask } from "./programs/host-bound";

// What can be said of any program, from the customs of command lines alone.

const FORCING_OPTION = /^--?(force(-[a-z-]+)?|hard|delete(-[a-z-]+)?|purge|prune|destroy|no-preserve-root)$/;
export const DESTROYING =
  "delete|del|remove|rm|rmi|destroy|drop|purge|prune|clear|reset|wipe|erase|nuke|uninstall|unpublish|terminate";
const DESTROYING_COMMAND = new RegExp(`^(${DESTROYING})$`);
/** These lead to subcommands of their own, as in `prisma db pull`. */
const GROUP =
  /^(db|database|migrate|migrations?|schema|env|config|secrets?|auth|cache|projects?|apps?|functions?|domains?|dns|storage|volumes?|clusters?|stack|state|plugins?|users?|keys?|repo|kv|d1|r2|pages|alias|jobs?|services?|releases?)$/;
const READING_COMMAND = /^(list|ls|get|show|view|status|info|describe|inspect|logs?|diff|search|pull|retrieve)$/;
const CODE_OPTION = /^(-[ce]|--?(command|cmd|eval|exec|execute|script|code))$/;
const SUBCOMMAND = /^[a-z][\w:-]*$/i;
const MAX_SUBCOMMAND_DEPTH = 3;

export function isForcingOption(name: string): boolean {
  return FORCING_OPTION.test(name);
}

/** For a program, or a subcommand, that no table has: a grant names it up to its subcommand. */
export function nameUnlisted(call: Call): void {
  const { operands, parsed, words } = call;
  call.power = "named";
  const [first = ""] = operands;
  call.needs ??= needOfName(words[0]!) ?? needOfTask(first);
  if (parsed.program.commands || (SUBCOMMAND.test(first) && !call.locate(first)?.stats?.isFile())) call.nameUpTo(0);
  // `tool --help` says nothing of what else the tool can do.
  else call.named = Math.max(call.named, parsed.operands[0] ?? words.length);
  if (GROUP.test(first) && SUBCOMMAND.test(operands[1] ?? "")) call.nameUpTo(1);
  // `tool customers list` says nothing of `tool customers create`.
  const verb = operands.slice(0, MAX_SUBCOMMAND_DEPTH).findIndex((word) => READING_COMMAND.test(word));
  if (verb > 0 && SUBCOMMAND.test(first)) call.nameUpTo(verb);
  // A program that was approved without a subcommand may have any number of them.
  call.closed = operands.length === 0 || (GROUP.test(first) && operands.length === 1);
  for (const word of operands.slice(0, MAX_SUBCOMMAND_DEPTH)) if (DESTROYING_COMMAND.test(word)) call.force(word);
  for (const { name, at, value = words[at + 1] ?? "" } of parsed.options) {
    if (CODE_OPTION.test(name) && /[\s(;]/.test(value)) call.force(words[at]!);
  }
}

export const UNLISTED: Program = { power: "named" };
