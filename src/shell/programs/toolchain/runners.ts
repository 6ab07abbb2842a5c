import { orUndefined } from "../../../base/errors";
import { join, parentOf, rootOf } from "../../../policy/places";
import type { Call } from "../../call";
import type { Program, Table } from "../../program";
import { lookUp, type Options } from "../../program-spec";
import { NAMED, runsAside, type Tool } from "../group";
import { needOfTask } from "../host-bound";
import { forceForeign, forceUnlistedBefore, isForeign, wholeLine } from "./checks";

export function isIn(table: Table): (name: string) => boolean {
  return (name) => lookUp(table, name) !== undefined;
}

/** The operands are a program and its words. It stays a check only if it is one of `checks`, where those are given. */
export function runProgram(call: Call, words = call.operands, checks?: (name: string) => boolean): void {
  if (words.length === 0) return wholeLine(call);
  forceUnlistedBefore(call, call.parsed.operands[0]!);
  if (isForeign(words[0]!)) call.force(words[0]!);
  call.runsThrough(words, checks);
}

export function runner(program: Program = {}): Tool {
  return { ...NAMED, ordered: true, operands: ["data"], refine: (call) => runProgram(call), ...program };
}

/** A runner that fetches what is not installed. `adding` are its options that bring in further packages. */
export function downloader(tools: Table, adding: Options, program: Program, aliases = new Map<string, string>()): Tool {
  return runner({
    ...program,
    refine(call) {
      const [spec, ...args] = call.operands;
      for (const script of call.values("-c --call")) runsAside(call, script, call.folder);
      if (spec === undefined) return wholeLine(call);
      // `tool@2` is judged as `tool`, but may be any code.
      const name = spec.replace(/(?<=.)(@|==)[\w.^~-]{1,40}$/, "");
      const isPlain = name === spec && !call.has(adding);
      if (!isPlain || !isInstalled(call, aliases.get(name) ?? name)) call.needs = "packages";
      runProgram(call, [aliases.get(name) ?? name, ...args], (tool) => isPlain && isIn(tools)(tool));
    },
  });
}

/** Whether a runner finds the program among the workspace's packages, in its folder or one above. */
function isInstalled({ folder, findings: { resolver } }: Call, name: string): boolean {
  if (!folder || !/^[\w.-]{1,100}$/.test(name)) return false;
  for (let at = folder.real; rootOf(at, resolver); at = parentOf(at)) {
    if (orUndefined(() => resolver.locate(join(at, `node_modules/.bin/${name}`), folder).stats)) return true;
    if (at === parentOf(at)) break;
  }
  return false;
}

/** The first operand is a file of code. With none, the code comes from standard input. */
export function runFile(call: Call): void {
  const [script] = call.operands;
  if (script === undefined || isForeign(script)) call.power = "exact";
  else forceUnlistedBefore(call, call.parsed.operands[0]!);
  call.needs ??= needOfTask(script ?? "");
  call.nameUpTo(0);
}

/** `inline` are its options that give code, or load some before the script. */
export function interpreter(inline: Options, program: Program = {}): Tool {
  return {
    ...program,
    ...NAMED,
    ordered: true,
    refine(call) {
      if (call.has(inline)) call.power = "exact";
      else (program.refine ?? runFile)(call);
    },
  };
}

/** With one of `options`, an interpreter only checks its files. */
export function checksOrRunsFile(call: Call, options: Options): void {
  if (!call.has(options)) return runFile(call);
  call.power = "@checks";
  forceForeign(call);
  wholeLine(call);
}
