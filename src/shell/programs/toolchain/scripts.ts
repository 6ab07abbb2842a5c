import { isUnknown, withDigits } from "../../../policy/words";
import { EXTENDING_OPTION, type Call } from "../../call";
import type { Program } from "../../program";
import { NAMED, type Tool } from "../group";
import { needOfTask } from "../host-bound";
import { forceForeign, forceUnlistedBefore, wholeLine } from "./checks";

const CHECK_WORD =
  /^(tests?|specs?|unit|e2e|(es|style|markdown)?lint|(type)?checks?|types|typing|tsc|build|compile|assemble|format|fmt|prettier|verify|validate|coverage|cov|vet|clippy|analy[sz]e|bench|jest|vitest|pytest|mypy|ruff|rubocop|ktlint|detekt|spotless|checkstyle|credo|dialyzer)$/;
const OTHER_STEM =
  /deploy|publish|release|install|push|migrat|clean|clobber|upload|delet|remov|destroy|purge|prune|reset|docker|provision|rollback|teardown/;
const OTHER_WORD =
  /^(dev|serve|server|start|stop|kill|watch|preview|ship|promote|send|sync|seed|db|database|drop|wipe|nuke|clear|rm|setup|init|create|add|update|upgrade|bump|tag|commit|login|up|down|live|remote|image|infra|exec|shell|and|then)$/;
const MAX_NAME = 100;

/** What a script's own program may take for a place to write, or its package manager for a setting. */
const REDIRECTING_OPTION = /^--?(o$|out|basetemp|config\.|node-options)/i;
const SHELL_SYNTAX = /[^\w\s./:@,+=-]|\n/;

/** Whether a script, task or target is a check, as far as its name tells: `test:unit`, `lint-fix`, `:app:compileJava`. */
export function isCheckName(name: string): boolean {
  if (name.length > MAX_NAME || !/^[\w:][\w:-]*$/.test(name) || OTHER_STEM.test(name.toLowerCase())) return false;
  const spaced = name.replace(/([a-z\d])([A-Z])/g, "$1-$2").toLowerCase();
  const segments = spaced.split(":").map((segment) => segment.split(/[-_]/));
  const words = segments.flat();
  // In `make-test-user`, the test is neither the action nor its object.
  const telling = [...segments.map(([first]) => first!), words.at(-1)!];
  return telling.some((word) => CHECK_WORD.test(word)) && !words.some((word) => OTHER_WORD.test(word));
}

/** Words that go on to a program that only the script's definition names. */
export function judgePassed(call: Call, words: readonly string[]): void {
  const names = words.filter((word) => word.startsWith("-")).map((word) => word.split("=", 1)[0]!);
  if (names.some((name) => EXTENDING_OPTION.test(name) || REDIRECTING_OPTION.test(name))) call.redirects = true;
}

/** For runners that paste their words into a shell line unquoted. */
export function forceShellSyntax(call: Call): void {
  for (const word of call.words.slice(1)) if (SHELL_SYNTAX.test(withDigits(word))) call.force(word);
}

/** The first operand names a script, and the others are its arguments. */
export function runScript(call: Call): void {
  const [name, ...args] = call.operands;
  if (name === undefined) return wholeLine(call);
  call.power = isCheckName(name) ? "@checks" : "named";
  call.needs ??= needOfTask(name);
  call.nameUpTo(0);
  forceForeign(call);
  forceUnlistedBefore(call, call.parsed.operands[0]!);
  judgePassed(call, args);
}

export const SCRIPT: Tool = { ...NAMED, ordered: true, refine: runScript };

/** Each of `targets` runs; with none, a default that is taken for a build. A grant covers the first alone. */
export function runTargets(call: Call, targets: readonly string[], isCheck = isCheckName): void {
  const [first, ...further] = targets;
  forceForeign(call);
  const needs = targets.flatMap((target) => needOfTask(target) ?? []);
  call.needs ??= needs.find((need) => need !== "web") ?? needs[0];
  if (targets.some(isUnknown)) return call.unknown("runs a task that is known only when it runs");
  call.power = targets.every((target) => isCheck(target)) ? "@checks" : "named";
  if (call.power === "named") for (const target of further) call.force(target);
  const operand = first === undefined ? -1 : call.operands.indexOf(first);
  if (operand < 0 || further.length > 0) return wholeLine(call);
  call.nameUpTo(operand);
}

/** The operands before `--`, and those after it. */
export function aroundSeparator({ operands, parsed }: Call): [own: string[], passed: string[]] {
  const count = parsed.operands.filter((at) => at < (parsed.separator ?? Infinity)).length;
  return [operands.slice(0, count), operands.slice(count)];
}

/** A runner of several targets, whose words after `--` are arguments. */
export function targetRunner(program: Program): Tool {
  return {
    ...program,
    ...NAMED,
    refine(call) {
      const [targets, passed] = aroundSeparator(call);
      if (targets.length === 0) return wholeLine(call);
      runTargets(call, targets);
      judgePassed(call, passed);
    },
  };
}

/** Forces each `NAME=value` operand, which can replace any command of a task, and returns the others. */
export function withoutOverrides(call: Call, operands: readonly string[]): string[] {
  for (const word of operands)
    if (word.includes("=") && !/^(V|VERBOSE|CI|DEBUG|JOBS)=\w*$/.test(word)) call.force(word);
  return operands.filter((word) => !word.includes("="));
}

export function isBuildTarget(name: string): boolean {
  return name === "all" || isCheckName(name);
}

/** The operands, but for the number in `-j 4`, which is optional. */
export function withoutJobCount({ words, parsed }: Call): string[] {
  const isCount = (at: number): boolean =>
    /^(-j|--jobs|--parallel)$/.test(words[at - 1]!) && /^\d+$/.test(withDigits(words[at]!));
  return parsed.operands.filter((at) => !isCount(at)).map((at) => words[at]!);
}
