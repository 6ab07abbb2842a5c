import type { TestExpression, Word } from "unbash";
import { COMPUTED, isUnknown, SPLIT } from "../../policy/words";
import { unfollowed, type Frame } from "./frame";
import { isInteger } from "./parameters";
import { assignedText } from "./words";
import type { State } from "./state";

const FILE_TEST = /^-[abcdefghkprsuwxGLNOS]$/;
const FILE_COMPARISON = /^-(nt|ot|ef)$/;
const INTEGER_COMPARISON = /^-(eq|ne|lt|le|gt|ge)$/;
const TEXT_COMPARISON = /^(==?|!=|<|>|=~)$/;

function probe(path: string, state: State, { findings }: Frame): void {
  findings.file("read", path, state.folder, { namesOnly: true });
}

/** `[[ … ]]` */
export function checkCondition(test: TestExpression, state: State, frame: Frame): void {
  const text = (word: Word): string => assignedText(word, state, frame);
  switch (test.type) {
    case "TestUnary": {
      const operand = text(test.operand);
      if (FILE_TEST.test(test.operator)) probe(operand, state, frame);
      else if (!/^-[nzt]$/.test(test.operator)) unfollowed(frame, test);
      return;
    }
    case "TestBinary": {
      const operands = [text(test.left), text(test.right)];
      const ofIntegers = INTEGER_COMPARISON.test(test.operator) && operands.every((each) => isInteger(each, state));
      if (FILE_COMPARISON.test(test.operator)) for (const path of operands) probe(path, state, frame);
      else if (!ofIntegers && !TEXT_COMPARISON.test(test.operator)) unfollowed(frame, test);
      return;
    }
    case "TestLogical":
      return test.operands.forEach((operand) => checkCondition(operand, state, frame));
    case "TestNot":
      return checkCondition(test.operand, state, frame);
    case "TestGroup":
      return checkCondition(test.expression, state, frame);
  }
}

/** `test` and `[`. A word in the place of an operator could be `-v`, whose operand can run a command. */
export function checkTest(args: readonly string[], state: State, frame: Frame): void {
  const words = args.slice(args[0] === "!" && args.length !== 3 ? 1 : 0);
  if (words.length === 3 && words[0] === "!" && !isUnknown(words[1]!) && /^-[a-zA-Z]$/.test(words[1]!)) words.shift();
  const [first = "", second = "", third = ""] = words;
  const isShort = words.length <= 3 && !words.some((word) => word.includes(SPLIT));
  if (isShort && words.length <= 1) return;
  if (isShort && words.length === 2 && /^-[nzt]$/.test(first)) return;
  if (isShort && words.length === 2 && FILE_TEST.test(first)) return probe(second, state, frame);
  if (isShort && words.length === 3 && (TEXT_COMPARISON.test(second) || INTEGER_COMPARISON.test(second))) return;
  if (words.some((word) => word.includes(COMPUTED) || word.includes(SPLIT) || /^-[vR]$/.test(word))) {
    return frame.findings.opaque(
      "checks a condition on a value that is known only when it runs, which could start another command",
    );
  }
  if (words.length === 3 && FILE_COMPARISON.test(second))
    return [first, third].forEach((path) => probe(path, state, frame));
  for (const [at, word] of words.entries()) {
    const isOperand =
      FILE_TEST.test(words[at - 1] ?? "") || [at - 1, at + 1].some((near) => FILE_COMPARISON.test(words[near] ?? ""));
    if (isOperand) probe(word, state, frame);
  }
}
