import { RegExpParser, type AST } from "@eslint-community/regexpp";

const MAX_PATTERNS = 32;
const [START, END, BOUNDARY] = ["\uE000", "\uE001", "\uE002"];

class TooComplex extends Error {}

/**
 * A regular expression as command patterns. For an allow they match no more than it does, and for a restriction no
 * less. `undefined` where it is not made of literals, alternatives and `.*`.
 */
export function patternsOf(source: string, flags: string, allows: boolean): string[] | undefined {
  const element = (node: AST.Element): string[] => {
    switch (node.type) {
      case "Character":
        if (node.value >= 32 && node.value < 127 && !/[*'"]/.test(String.fromCodePoint(node.value)))
          return [String.fromCodePoint(node.value)];
        break;
      case "Group":
      case "CapturingGroup":
        return alternatives(node.alternatives);
      case "Assertion":
        if (node.kind === "start" || node.kind === "end") return [node.kind === "start" ? START : END];
        if (node.kind === "word" && !node.negate) return [BOUNDARY];
        if (!allows) return [""];
        break;
      case "CharacterSet":
        if (node.raw === "\\s") return [" "];
        break;
      case "Quantifier":
        if (node.element.raw === "." && node.min === 0 && node.max === Infinity) return ["*"];
        if (node.min <= 1 && (node.max === 1 || (node.max > 1 && /^(\\s| )$/.test(node.element.raw))))
          return [...element(node.element), ...(node.min === 0 ? [""] : [])];
        break;
      default:
    }
    if (allows) throw new TooComplex();
    return ["*"];
  };
  const limited = (texts: string[]): string[] => {
    if (texts.length > MAX_PATTERNS) throw new TooComplex();
    return texts;
  };
  const alternatives = (all: readonly AST.Alternative[]): string[] =>
    limited(
      all.flatMap(({ elements }) =>
        elements
          .map(element)
          .reduce((texts, next) => limited(texts.flatMap((text) => next.map((more) => text + more))), [""]),
      ),
    );
  try {
    const { pattern } = new RegExpParser().parseLiteral(`/${source}/${flags}`);
    const patterns = alternatives(pattern.alternatives).map(allows ? narrowed : widened);
    return patterns.includes(undefined) ? undefined : [...new Set(patterns as string[])];
  } catch (error) {
    // Deep nesting runs the parser out of stack.
    if (error instanceof TooComplex || error instanceof SyntaxError || error instanceof RangeError) return undefined;
    throw error;
  }
}

/** What matches anywhere in a command also matches at its start. */
function narrowed(text: string): string | undefined {
  const whole = (text.endsWith(END) ? text.slice(0, -1) : `${text}*`)
    .replace(new RegExp(`^${START}?(${BOUNDARY}(?=\\w))?`), "")
    .replace(/\*+/g, "*")
    // A space in the expression is there in the command, so a word follows it.
    .replace(/ \*$/, " * ")
    .replace(new RegExp(`(?<=\\w)${BOUNDARY}(\\*$)?(?= |$)`, "g"), (_, star?: string) => (star ? " *" : ""))
    .replace(/ \* $/, " * *");
  return /[\uE000-\uE002]|^ | $| {2}/.test(whole) ? undefined : whole;
}

function widened(text: string): string {
  return `${text.startsWith(START) ? "" : "*"}${text}${text.endsWith(END) ? "" : "*"}`
    .replace(/[\uE000-\uE002]/g, "")
    .replace(/\*+/g, "*")
    .trim();
}
