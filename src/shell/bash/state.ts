import type { Function as FunctionNode } from "unbash";
import type { FilePath } from "../../policy/effects";
import { COMPUTED, NUMBER, withDigits } from "../../policy/words";

const MAX_STATES = 8;

export interface ShellFunction {
  readonly body: FunctionNode["body"];
  /** The text that the body's positions refer to. */
  readonly source: string;
}

/** One state that the shell may be in. What a map lacks is as the shell found it. */
export interface State {
  /** `undefined` where it is known only at run time. */
  readonly folder: FilePath | undefined;
  readonly values: ReadonlyMap<string, string>;
  readonly exported: ReadonlyMap<string, string>;
  /** `undefined` for a name that may or may not be a function. */
  readonly functions: ReadonlyMap<string, ShellFunction | undefined>;
  /** `$1` and on; `undefined` where they are not known. */
  readonly args: readonly string[] | undefined;
}

/** The states after a command, by whether it succeeded. */
export interface Outcome {
  readonly ok: readonly State[];
  readonly failed: readonly State[];
}

export const NEVER: Outcome = { ok: [], failed: [] };

export function either(states: readonly State[]): Outcome {
  return { ok: states, failed: states };
}

export function withValues(state: State, names: readonly string[], value: string): State {
  return { ...state, values: new Map([...state.values, ...names.map((name) => [name, value] as const)]) };
}

/** Digits that arithmetic cannot refuse, as it does `08`. */
export function isNumber(text: string): boolean {
  return /^(0|[1-9]\d*)$/.test(withDigits(text));
}

export function afterAny({ ok, failed }: Outcome): readonly State[] {
  return ok === failed ? ok : union(ok, failed);
}

export function joined(...outcomes: Outcome[]): Outcome {
  if (outcomes.length === 1) return outcomes[0]!;
  return { ok: union(...outcomes.map(({ ok }) => ok)), failed: union(...outcomes.map(({ failed }) => failed)) };
}

/** Too many states become one that keeps only what they agree on. */
export function union(...lists: (readonly State[])[]): readonly State[] {
  const filled = lists.filter((list) => list.length > 0);
  if (filled.length > 0 && filled.every((list) => list.length === 1 && list[0] === filled[0]![0])) return filled[0]!;
  const states: State[] = [];
  for (const list of lists) {
    for (const state of list) {
      if (states.some((other) => isSame(state, other))) continue;
      states.push(state);
      if (states.length > MAX_STATES) states.splice(0, Infinity, states.reduce(merge));
    }
  }
  return states;
}

export function isSame(a: State, b: State): boolean {
  if (a === b) return true;
  return (
    sameFolder(a, b) &&
    a.args === b.args &&
    sameMap(a.values, b.values) &&
    sameMap(a.exported, b.exported) &&
    sameMap(a.functions, b.functions)
  );
}

export function merge(a: State, b: State): State {
  const values = [...a.values].filter(([name]) => b.values.has(name));
  return {
    folder: sameFolder(a, b) ? a.folder : undefined,
    values: new Map(values.map(([name, value]) => [name, eitherOf(value, b.values.get(name)!)])),
    exported: agreed(a.exported, b.exported, COMPUTED),
    functions: agreed(a.functions, b.functions, undefined),
    args: a.args === b.args ? a.args : undefined,
  };
}

function eitherOf(a: string, b: string): string {
  if (a === b) return a;
  return isNumber(a) && isNumber(b) ? NUMBER : COMPUTED;
}

function sameFolder(a: State, b: State): boolean {
  return a.folder?.spelled === b.folder?.spelled && a.folder?.real === b.folder?.real;
}

function sameMap<Value>(a: ReadonlyMap<string, Value>, b: ReadonlyMap<string, Value>): boolean {
  return a === b || (a.size === b.size && [...a].every(([name, value]) => b.has(name) && b.get(name) === value));
}

function agreed<Value>(
  a: ReadonlyMap<string, Value>,
  b: ReadonlyMap<string, Value>,
  unknown: Value,
): Map<string, Value> {
  return new Map([...a, ...b].map(([name, value]) => [name, a.get(name) === b.get(name) ? value : unknown]));
}
