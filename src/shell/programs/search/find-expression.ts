import { isUnknown, SPLIT } from "../../../policy/words";
import type { Found } from "../../../paths/walk";
import { fitsName, type Maybe } from "./filters";

export interface Candidate {
  readonly path: string;
  readonly name: string;
  readonly kind: Found["kind"] | undefined;
}

export interface Primary {
  readonly name: string;
  readonly args: readonly string[];
}

export type Expression =
  Primary | { readonly not: Expression } | { readonly stopsAt: boolean; readonly parts: readonly Expression[] };

export const RUNNING = /^-(exec|execdir)$/;
const MAX_NESTING = 30;
const ARITIES: readonly [RegExp, number][] = [
  [/^-(print0?|ls|prune|quit|delete|depth|xdev|mount|noleaf|daystart|follow|true|false|empty)$/, 0],
  [/^-(readable|writable|executable|nouser|nogroup|(no)?warn|ignore_readdir_race)$/, 0],
  [/^-(i?(name|path|wholename|regex|lname)|x?type|regextype|(max|min)depth|size|perm|[acmB](time|min))$/, 1],
  [/^-(user|group|[ug]id|links|inum|fstype|[ac]?newer|newer[acmB][acmBt]|samefile|printf|fprint0?|fls)$/, 1],
  [/^-fprintf$/, 2],
];

/** The expression of a `find`, with its primaries in order. `undefined` for one that is not understood. */
export function parseExpression(words: readonly string[]): [Expression, Primary[]] | undefined {
  const primaries: Primary[] = [];
  let at = 0;
  let isUnderstood = true;
  const take = (form: RegExp): boolean => form.test(words[at] ?? "") && ++at > 0;

  const commandLength = (): number | undefined => {
    for (let end = at; end < words.length; end++) {
      // A computed word may be the `;` that ends the command.
      if (isUnknown(words[end]!)) return undefined;
      if (words[end] === ";" || (words[end] === "+" && words[end - 1] === "{}")) return end + 1 - at;
    }
    return undefined;
  };
  const primary = (): Primary => {
    const name = words[at++] ?? "";
    const count = RUNNING.test(name) ? commandLength() : ARITIES.find(([form]) => form.test(name))?.[1];
    const args = words.slice(at, (at += count ?? 0));
    if (args.length !== count || args.some((arg) => arg.includes(SPLIT))) isUnderstood = false;
    primaries.push({ name, args });
    return primaries.at(-1)!;
  };
  const single = (depth: number): Expression => {
    if (depth > MAX_NESTING) isUnderstood = false;
    if (isUnderstood && take(/^(!|-not)$/)) return { not: single(depth + 1) };
    if (!isUnderstood || !take(/^\($/)) return primary();
    const inner = anyOf(depth + 1);
    if (!take(/^\)$/)) isUnderstood = false;
    return inner;
  };
  const allOf = (depth: number): Expression => {
    const parts: Expression[] = [];
    while (isUnderstood && at < words.length && !/^(\)|-or?)$/.test(words[at]!)) {
      if (!take(/^-a(nd)?$/)) parts.push(single(depth));
    }
    return { stopsAt: false, parts };
  };
  const anyOf = (depth: number): Expression => {
    const parts = [allOf(depth)];
    while (isUnderstood && take(/^-or?$/)) parts.push(allOf(depth));
    return { stopsAt: true, parts };
  };

  const expression = anyOf(0);
  return isUnderstood && at === words.length ? [expression, primaries] : undefined;
}

/** Tells `reach` of each primary that `find` may get to for a path, and whether it surely does. */
export function evaluate(
  expression: Expression,
  candidate: Candidate,
  reach: (primary: Primary, surely: boolean) => void,
  surely = true,
): Maybe {
  if ("name" in expression) {
    reach(expression, surely);
    return test(expression, candidate);
  }
  if ("not" in expression) {
    const inner = evaluate(expression.not, candidate, reach, surely);
    return inner === undefined ? undefined : !inner;
  }
  let isCertain = true;
  for (const part of expression.parts) {
    const result = evaluate(part, candidate, reach, surely && isCertain);
    if (result === expression.stopsAt) return result;
    if (result === undefined) isCertain = false;
  }
  return isCertain ? !expression.stopsAt : undefined;
}

function test({ name, args: [arg = ""] }: Primary, { path, name: own, kind }: Candidate): Maybe {
  if (/^-i?name$/.test(name)) return fitsName(arg, own, name === "-iname");
  if (/^-i?(path|wholename)$/.test(name)) return fitsName(arg, path, name.startsWith("-i"));
  if (name !== "-type") return /^-(prune|true|print0?|(max|min)depth)$/.test(name) || undefined;
  if (kind === undefined || !/^[fd]$/.test(arg)) return undefined;
  // What a walk calls a file may also be a pipe or a device.
  return arg === "d" ? kind === "folder" : kind === "file" && undefined;
}
