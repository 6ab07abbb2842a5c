import type { ArithmeticExpression, ParameterExpansionPart, Word } from "unbash";
import { COMPUTED, isComputed, NUMBER } from "../../policy/words";
import { mayBeSecret } from "../variables";
import { NAME, unfollowed, type Frame } from "./frame";
import { isNumber, type State } from "./state";

// These are never empty, unlike `$!` and `$PIPESTATUS`: before a dash, an empty one would leave an option.
const NUMERIC = /^([?$#]|RANDOM|SECONDS|LINENO|PPID|E?UID)$/;
const PARAMETER = /^([A-Za-z_]\w*|\d+|[-@*#?$!])$/;
const DIVIDING = /^([/%]=?|\*\*)$/;
const ASSIGNING = /^(\+\+|--|([-+*/%&|^]|<<|>>)?=)$/;

/** Expands a word that is neither split nor globbed. */
export type TextOf = (word: Pick<Word, "parts" | "value">, state: State, frame: Frame) => string;

// An expansion that fails makes bash drop the rest of its line and go on with the next, so none that may is followed.

export function valueOf(name: string, state: State, { findings }: Frame): string {
  const own = state.values.get(name);
  findings.spend((own?.length ?? 0) >> 8);
  if (own !== undefined) return own;
  if (NUMERIC.test(name)) return NUMBER;
  if (/^[1-9]\d*$/.test(name)) return state.args ? (state.args[Number(name) - 1] ?? "") : COMPUTED;
  if (name === "HOME") return findings.resolver.home.spelled;
  if (name === "PWD") return state.folder?.spelled ?? COMPUTED;
  if (NAME.test(name) && mayBeSecret(name)) findings.environment(name);
  return COMPUTED;
}

export function expandParameter(part: ParameterExpansionPart, state: State, frame: Frame, textOf: TextOf): string {
  const { parameter, prefix, index, operation } = part;
  // An index or an offset is arithmetic, which can run what a variable holds; `${!x}` and `${x@P}` can too.
  const isPlain = prefix !== "!" && PARAMETER.test(parameter);
  if (!isPlain || (index && !isNumber(index.text) && !/^[@*]$/.test(index.text))) unfollowed(frame, part);
  const onlyTests = prefix !== undefined || (operation?.type === "Default" && operation.operator.endsWith("+"));
  const whole = onlyTests ? COMPUTED : valueOf(parameter, state, frame);
  const value = index ? COMPUTED : whole;
  const text = (word: Word | undefined): string => (word ? textOf(word, state, frame) : "");
  text(index);
  switch (operation?.type) {
    case undefined:
      return prefix === "#" ? NUMBER : value;
    case "Default": {
      const fallback = text(operation.operand);
      // Inside double quotes, single ones do not hide a substitution here, and shells differ on where the braces end.
      if (operation.operator.endsWith("=") || operation.operand.text.includes("'")) return unfollowed(frame, part);
      if (value === NUMBER && isNumber(fallback)) return NUMBER;
      return value !== "" && !isComputed(value) ? value : COMPUTED;
    }
    case "Remove":
    case "CaseModification":
      text(operation.operand);
      // The bash of macOS cannot change case.
      return operation.type !== "Remove" && frame.findings.resolver.platform.bsd ? unfollowed(frame, part) : COMPUTED;
    case "Replace":
      text(operation.pattern);
      text(operation.replacement);
      return COMPUTED;
    case "Slice": {
      const { offset, length } = operation;
      text(offset);
      text(length);
      const isSafe = isSigned(offset.text || (length ? "0" : "")) && isNumber(length?.text ?? "0");
      return isSafe ? COMPUTED : unfollowed(frame, part);
    }
    default:
      return unfollowed(frame, part);
  }
}

function isSigned(text: string): boolean {
  return isNumber(text.trim().replace(/^[-+]/, ""));
}

/** Arithmetic evaluates a variable's text as an expression, and an index in that can run a command. */
export function isInteger(text: string, state: State): boolean {
  return isSigned(text) || NUMERIC.test(text) || isSigned(state.values.get(text) ?? COMPUTED);
}

/** Returns the variables that it assigns, or `undefined` where more than integers may take part. */
export function checkArithmetic(
  node: ArithmeticExpression | undefined,
  state: State,
  frame: Frame,
  textOf: TextOf,
): string[] | undefined {
  const assigned: string[] = [];
  const isPositive = (text: string): boolean =>
    /^[1-9]\d{0,17}$/.test(state.values.get(text.replace(/^\$/, "")) ?? text);
  const isSafe = (each: ArithmeticExpression): boolean => {
    switch (each.type) {
      case "ArithmeticWord": {
        const name = /^\$(\w+|[?$#])$/.exec(each.value)?.[1];
        return isInteger(name === undefined ? textOf(each, state, frame) : valueOf(name, state, frame), state);
      }
      case "ArithmeticCommandExpansion": {
        const printed = frame.subshell(each.script, state, frame);
        return typeof printed === "string" && isSigned(printed);
      }
      case "ArithmeticGroup":
        return isSafe(each.expression);
      case "ArithmeticTernary":
        return [each.test, each.consequent, each.alternate].map(isSafe).every(Boolean);
      default: {
        const operands = each.type === "ArithmeticUnary" ? [each.operand] : [each.left, each.right];
        if (ASSIGNING.test(each.operator))
          assigned.push(operands[0]!.type === "ArithmeticWord" ? operands[0]!.value : "");
        const last = operands.at(-1)!;
        const mayFail = DIVIDING.test(each.operator) && !(last.type === "ArithmeticWord" && isPositive(last.value));
        return (each.operator === "=" ? operands.slice(1) : operands).map(isSafe).every(Boolean) && !mayFail;
      }
    }
  };
  return node && isSafe(node) ? assigned : undefined;
}
