import type { ArithmeticExpression, ParameterExpansionPart, Word } from "unbash";
import { COMPUTED, isComputed, NUMBER } from "../../policy/words";
import { mayBeSecret } from "../variables";
import { NAME, unfollowed, type Frame } from "./frame";
import type { World } from "./world";

const NUMERIC = /^([?$#!]|RANDOM|SECONDS|LINENO|BASHPID|PPID|E?UID|PIPESTATUS|EPOCHSECONDS)$/;
const INTEGER = /^\s*[-+]?[\d\u0003]*\s*$/;
const ASSIGNING = /^(\+\+|--|([-+*/%&|^]|<<|>>)?=)$/;

/** Expands a word that is neither split nor globbed. */
export type TextOf = (word: Pick<Word, "parts" | "value">, world: World, frame: Frame) => string;

export function valueOf(name: string, world: World, { findings }: Frame): string {
  const own = world.values.get(name);
  if (own !== undefined) return own;
  if (NUMERIC.test(name)) return NUMBER;
  if (/^[1-9]\d*$/.test(name)) return world.args ? (world.args[Number(name) - 1] ?? "") : COMPUTED;
  if (name === "HOME") return findings.resolver.home.spelled;
  if (name === "PWD") return world.folder?.spelled ?? COMPUTED;
  if (NAME.test(name) && mayBeSecret(name)) findings.environment(name);
  return COMPUTED;
}

export function expandParameter(part: ParameterExpansionPart, world: World, frame: Frame, textOf: TextOf): string {
  const { parameter, prefix, index, operation } = part;
  // An index or an offset is arithmetic, which can run what a variable holds; `${!x}` and `${x@P}` can too.
  if (prefix === "!" || (index && !/^(\d+|[@*])$/.test(index.text))) return unfollowed(frame, part);
  const onlyTests = prefix === "#" || (operation?.type === "Default" && operation.operator.endsWith("+"));
  const whole = onlyTests ? COMPUTED : valueOf(parameter, world, frame);
  const value = index && !NUMERIC.test(parameter) ? COMPUTED : whole;
  const text = (word: Word | undefined): string => (word ? textOf(word, world, frame) : "");
  switch (operation?.type) {
    case undefined:
      return prefix === "#" ? NUMBER : value;
    case "Default": {
      // Inside double quotes, single ones do not hide a substitution here, and shells differ on where the braces end.
      if (operation.operator.endsWith("=") || operation.operand.text.includes("'")) return unfollowed(frame, part);
      const fallback = text(operation.operand);
      if (value === NUMBER && /^[\d\u0003]+$/.test(fallback)) return NUMBER;
      return value !== "" && !isComputed(value) ? value : COMPUTED;
    }
    case "Remove":
    case "CaseModification":
      text(operation.operand);
      return COMPUTED;
    case "Replace":
      text(operation.pattern);
      text(operation.replacement);
      return COMPUTED;
    case "Slice":
      return [operation.offset, operation.length].every((word) => INTEGER.test(word?.text ?? ""))
        ? COMPUTED
        : unfollowed(frame, part);
    default:
      return unfollowed(frame, part);
  }
}

/** Arithmetic evaluates a variable's text as an expression, and an index in that can run a command. */
export function isInteger(text: string, world: World): boolean {
  return INTEGER.test(text) || NUMERIC.test(text) || INTEGER.test(world.values.get(text) ?? COMPUTED);
}

/** Returns the variables that it assigns, or `undefined` where more than integers may take part. */
export function checkArithmetic(
  node: ArithmeticExpression | undefined,
  world: World,
  frame: Frame,
  textOf: TextOf,
): string[] | undefined {
  const assigned: string[] = [];
  const isSafe = (each: ArithmeticExpression): boolean => {
    switch (each.type) {
      case "ArithmeticWord": {
        const name = /^\$(\w+|[?$#])$/.exec(each.value)?.[1];
        return isInteger(name === undefined ? textOf(each, world, frame) : valueOf(name, world, frame), world);
      }
      case "ArithmeticCommandExpansion": {
        const printed = frame.subshell(each.script, world, frame);
        return typeof printed === "string" && INTEGER.test(printed);
      }
      case "ArithmeticGroup":
        return isSafe(each.expression);
      case "ArithmeticTernary":
        return [each.test, each.consequent, each.alternate].map(isSafe).every(Boolean);
      default: {
        const operands = each.type === "ArithmeticUnary" ? [each.operand] : [each.left, each.right];
        if (ASSIGNING.test(each.operator))
          assigned.push(operands[0]!.type === "ArithmeticWord" ? operands[0]!.value : "");
        return (each.operator === "=" ? operands.slice(1) : operands).map(isSafe).every(Boolean);
      }
    }
  };
  return node && isSafe(node) ? assigned : undefined;
}
