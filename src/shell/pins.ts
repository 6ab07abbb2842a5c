import { isComputed } from "../policy/words";
import type { Call } from "./call";
import { DESTROYING, isForcingOption } from "./unlisted";

// Which words a rule must name in their place, from the customs of command lines alone.

const POWERS = `${DESTROYING}|deploy|redeploy|publish|push|upload|ship|promote|rollback|revert|undo|restore|apply|migrate|seed|install|upgrade|downgrade|provision|teardown|truncate|flush|flushall|flushdb|overwrite|revoke|kill|prod|production`;
/** `deploy`, `db:drop`, `publish-docs`. */
const POWER_TASK = new RegExp(`(^|[:_.-])(${POWERS}|release|clean|up|down|exec|execute|send|merge)($|[:_-])`, "i");
const POWER_OPTION = new RegExp(
  `^--?(?!(no|skip|dry)-)([a-z]+-){0,3}(${POWERS}|reverse|clean|write|execute|commit|live|remote(?!-)|global|admin|yes|confirm|auto-?approve|data-loss|unsafe|dangerously)(-[a-z-]+)?(=|$)|^--?[\\w-]+=prod(uction)?$`,
  "i",
);
/** Many parsers take the start of an option for all of it. */
const ABBREVIATED = ["--clear", "--delete", "--force", "--overwrite", "--purge", "--destroy"];
const TASK_NAME = /^[a-z][\w:.-]{0,99}$/i;
const ADDS_PACKAGES = /^(i|install|reinstall|binstall|add|require|inject)$/;

const DRY_RUN = /^-{0,2}(dry([-_]?run)?|no-?op|no-act|simulate|what-?if|pretend|just-print|recon)([=:]|$)/i;
const MAY_REHEARSE =
  /^(--?([a-z]+-)?(check|preview|plan|diff|validate|verify|test|list|show|print|stat|numstat|summary|draft|help|version)(-[a-z-]+)?(=|$)|--(dr|no-(exec|write|apply|commit|push|publish|deploy|upload))|-h$|-[a-z]{0,3}n[a-z]{0,3}$)/i;
const ENDS_REHEARSAL = /^(--no-?(dry|check|noop|simulate)|(-[\w-]+[=:])?\$?(false|none|no|off|0)$)/i;

/** The words after the program that are neither subcommands of its table nor an option's plain data. */
function freeWords({ words, parsed }: Call): number[] {
  const data = parsed.options.flatMap(({ role, at, valueAt }) => (role === "data" && valueAt > at ? valueAt : []));
  const taken = new Set([...parsed.path, ...data]);
  return [...words.keys()].filter((at) => !taken.has(at));
}

/** The operands of a script or of an unknown program may choose what it does, as may those that a program passes on. */
function pinTasks(call: Call, isUnlisted: boolean): void {
  const { words, parsed } = call;
  const from = isUnlisted || parsed.operands[0]! < call.named ? 0 : (parsed.separator ?? Infinity);
  for (const at of parsed.operands)
    if (at > from && TASK_NAME.test(words[at]!) && POWER_TASK.test(dashed(words[at]!))) call.pin(at);
}

/** `dropAll` is `drop-All`. */
function dashed(word: string): string {
  return word.replace(/(?<=[a-z])(?=[A-Z])/g, "-");
}

/** Each operand may name a package, and so code that nobody approved. */
export function pinOperands(call: Call): void {
  for (const at of call.parsed.operands) call.pin(at);
}

export function pinPowers(call: Call, isUnlisted: boolean): void {
  const { words, parsed } = call;
  pinTasks(call, isUnlisted);
  const command = [parsed.path.at(-1)!, ...(parsed.program.operands ? [] : parsed.operands.slice(0, 1))];
  if (words[0] !== "git" && command.some((at) => at > 0 && ADDS_PACKAGES.test(words[at]!))) pinOperands(call);
  let rehearses = false;
  for (const at of freeWords(call)) {
    const word = words[at]!;
    const isAbbreviated = word.length > 3 && ABBREVIATED.some((option) => option.startsWith(word));
    if (POWER_OPTION.test(word) || isAbbreviated || isForcingOption(word) || (rehearses && ENDS_REHEARSAL.test(word)))
      call.pin(at);
    rehearses ||= DRY_RUN.test(word) || MAY_REHEARSE.test(word);
  }
}

export function isDryRun(call: Call): boolean {
  return (
    freeWords(call).some((at) => DRY_RUN.test(call.words[at]!)) ||
    call.parsed.options.some(({ name, role }) => name === "-n" && role === "flags")
  );
}

/** Whether the call may only show what it would do. Any option that no table has may hold a deployment back. */
export function mayRehearse(call: Call): boolean {
  const { words, parsed } = call;
  const listed = new Set(parsed.options.flatMap(({ role, at }) => (role === "unlisted" ? [] : at)));
  const options = freeWords(call).filter((at) => /^--?[a-z]/i.test(words[at]!) && !isComputed(words[at]!));
  const unlisted = options.filter((at) => !listed.has(at));
  const isPowerful = words.slice(0, call.named).some((word) => POWER_TASK.test(word.replace(/^.*\/|\.\w+$/g, "")));
  return (
    isDryRun(call) ||
    options.some((at) => (!listed.has(at) || words[at]!.startsWith("--")) && MAY_REHEARSE.test(words[at]!)) ||
    // As in Ansible.
    unlisted.some((at) => words[at] === "-C") ||
    (isPowerful && unlisted.length > 0)
  );
}
