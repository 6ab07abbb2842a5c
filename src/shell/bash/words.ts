import { expand as expandBraces } from "brace-expansion";
import type { Word, WordPart } from "unbash";
import { COMPUTED, isComputed, isUnknown, NUMBER, SPLIT } from "../../policy/words";
import { unfollowed, type Frame } from "./frame";
import { expandGlob, isGlob, quoted, unquoted } from "./globs";
import { checkArithmetic, expandParameter, valueOf, type TextOf } from "./parameters";
import type { State } from "./state";

const MAX_BRACE_WORDS = 1000;
const MAX_BRACE_TEXT = 2000;
const MAX_TEXT = 2_000_000;
const PROCESS_SUBSTITUTION = "/dev/fd/63";

/** The words that bash makes of one: after braces, `~`, substitutions, splitting and globs. */
export function expandWord(word: Word, state: State, frame: Frame): string[] {
  // Most words are plain, and asking for their parts would scan them again.
  if (!/[~{*?[$`'"\\(]/.test(word.text)) return [word.text];
  if (/^('[^']*'|"[^"$`\\]*")$/.test(word.text)) return [word.text.slice(1, -1)];
  if (!word.parts && !/[~{*?[]/.test(word.text)) return [word.value];
  const [only] = word.parts ?? [];
  const isQuotedText =
    only?.type === "SingleQuoted" ||
    (only?.type === "DoubleQuoted" && only.parts.every(({ type }) => type === "Literal"));
  if (isQuotedText && word.parts!.length === 1) return [word.value];
  const parts = word.parts ?? [{ ...word, type: "Literal" }];
  if (isMisread(parts)) return [unfollowedParts(word, state, frame) + SPLIT];
  return withBraces(parts, state, frame)
    .flatMap((each) => patternsOf(each, state, frame))
    .flatMap((pattern) => {
      const path = withHome(pattern, frame);
      if (!isGlob(path)) return unquoted(path);
      return isComputed(path) ? unquoted(path) + SPLIT : expandGlob(path, state.folder, frame.findings);
    });
}

export const textOf: TextOf = ({ parts, value }, state, frame) => {
  if (!parts) return value;
  let text = "";
  for (const part of parts) {
    text += textOfPart(part, state, frame);
    if (text.length > MAX_TEXT) text = COMPUTED;
  }
  return text;
};

/** The value of `NAME=value`, where `~` counts at the start and after each colon. */
export function assignedText(word: Word, state: State, frame: Frame): string {
  const text = textOf(word, state, frame);
  if (!word.text.includes("~") || /^("[^"]*"|'[^']*')$/.test(word.text)) return text;
  if (/^~(\/[^~]*)?$/.test(word.text)) return frame.findings.resolver.home.spelled + text.slice(1);
  return /(^|:)~/.test(word.text) ? COMPUTED : text;
}

function textOfPart(part: WordPart, state: State, frame: Frame): string {
  switch (part.type) {
    case "Literal":
    case "SingleQuoted":
      return part.value;
    case "AnsiCQuoted":
      // Escapes for bytes and code points depend on the version and the locale.
      return /\\[^ntr'"\\e]/.test(part.text.replaceAll("\\\\", "")) ? COMPUTED : part.value;
    case "DoubleQuoted":
      return textOf({ parts: part.parts, value: "" }, state, frame);
    case "Glob":
    case "BraceExpansion":
      return part.parts?.some(({ type }) => type !== "Literal")
        ? unfollowedParts(part, state, frame)
        : unquoted(part.text);
    case "SimpleExpansion":
      return valueOf(part.text.slice(1), state, frame);
    case "ParameterExpansion":
      return expandParameter(part, state, frame, textOf);
    case "CommandExpansion": {
      const printed = frame.subshell(part.script, state, frame);
      return typeof printed === "string" ? withoutFinalNewlines(printed) : COMPUTED;
    }
    case "ArithmeticExpansion":
      if (checkArithmetic(part.expression, state, frame, textOf)?.length !== 0) return unfollowed(frame, part);
      // A negative result would be an option.
      return /[-~]/.test(part.text) ? COMPUTED : NUMBER;
    case "ProcessSubstitution":
      frame.subshell(part.script, state, frame);
      if (part.operator === "<") return PROCESS_SUBSTITUTION;
      // It prints to where the shell does.
      frame.printed.push(COMPUTED);
      return "/dev/null";
    default:
      return unfollowedParts(part, state, frame);
  }
}

/** Restrictions still see the substitutions in it. */
function unfollowedParts(node: (Word | WordPart) & Pick<Word, "parts">, state: State, frame: Frame): string {
  textOf({ parts: node.parts, value: "" }, state, frame);
  return unfollowed(frame, node);
}

function withoutFinalNewlines(text: string): string {
  let end = text.length;
  while (text[end - 1] === "\n") end--;
  return text.slice(0, end);
}

/** Braces or a `~` that bash would read otherwise than the parts say. */
function isMisread(parts: readonly WordPart[]): boolean {
  const bare = parts
    .map((part) => (part.type === "Literal" || part.type === "Glob" ? part.text.replace(/\\./gs, "_") : "\0"))
    .join("");
  const open = bare.indexOf("{");
  const inside = open < 0 ? "" : bare.slice(open, bare.lastIndexOf("}") + 1);
  if (inside.includes(",") || /\{-?\w{1,20}\.\./.test(inside) || /^~[^/\0]*\0/.test(bare)) return true;
  // `$a{x,y}` is `$ax $ay`.
  return parts.some(
    ({ type }, at) => type === "BraceExpansion" && (open >= 0 || parts[at - 1]?.type === "SimpleExpansion"),
  );
}

function withBraces(parts: readonly WordPart[], state: State, frame: Frame): (readonly WordPart[])[] {
  const at = parts.findIndex(({ type }) => type === "BraceExpansion");
  const part = parts[at];
  if (!part) return [parts];
  const isPlain =
    part.text.length < MAX_BRACE_TEXT &&
    /^[\w{},./*?@%+=:~-]+$/.test(part.text) &&
    !/[A-Z]\.\.[a-z]|[a-z]\.\.[A-Z]|\{\}/.test(part.text);
  const texts = isPlain ? expandBraces(`_${part.text}`, { max: MAX_BRACE_WORDS }).map((text) => text.slice(1)) : [];
  if (texts.length === 0 || texts.length === MAX_BRACE_WORDS)
    texts.splice(0, Infinity, unfollowedParts(part, state, frame) + SPLIT);
  frame.findings.spend(texts.length * parts.length);
  return texts.flatMap((text) =>
    withBraces(parts.with(at, { ...part, type: "Literal", text, value: text }), state, frame),
  );
}

/** Substitutes and splits. What is left to do in each pattern is `~` and globs. */
function patternsOf(parts: readonly WordPart[], state: State, frame: Frame): string[] {
  const patterns: string[] = [];
  let current: string | undefined;
  const append = (text: string): void => void (current = (current ?? "") + text);
  const separate = (): void => {
    if (current !== undefined) patterns.push(current);
    current = undefined;
  };
  for (const part of parts) {
    if (part.type === "Literal") {
      if (part.text !== "")
        append(
          part.text.replace(/\\(.?)/gs, (all, char) => (char === "\n" ? "" : char === "/" ? "/" : char ? all : "\\\\")),
        );
    } else if (part.type === "Glob") {
      append(isComputed(textOfPart(part, state, frame)) ? SPLIT : part.text);
    } else if (part.text === '"$@"' && state.args) {
      for (const [index, arg] of state.args.entries()) {
        if (index > 0) separate();
        append(quoted(arg));
      }
    } else if (!/Expansion$/.test(part.type)) {
      const isList =
        part.type === "DoubleQuoted" &&
        part.parts.some(({ type, text }) => /^(Simple|Parameter)/.test(type) && text.includes("@"));
      append(quoted(textOfPart(part, state, frame)) + (isList ? COMPUTED + SPLIT : ""));
    } else {
      const text = textOfPart(part, state, frame);
      if (isUnknown(text) || text.includes("\\")) append(COMPUTED + SPLIT);
      else {
        for (const [index, field] of text.split(/[ \t\n]+/).entries()) {
          if (index > 0) separate();
          if (field !== "") append(field.replaceAll("~", "\\~"));
        }
      }
    }
  }
  separate();
  frame.findings.spend(patterns.length);
  return patterns;
}

/** Bash also expands `~` in a word that looks like an assignment, as in `of=~/x`. */
function withHome(pattern: string, { findings }: Frame): string {
  const [start, name = "", user] = /^([A-Za-z_]\w*=)?~([^/]*)/.exec(pattern) ?? [];
  if (/^\w+=/.test(pattern) && pattern.includes(":~")) return pattern.replaceAll("~", COMPUTED);
  if (start === undefined) return pattern;
  return name + (user === "" ? quoted(findings.resolver.home.spelled) : COMPUTED) + pattern.slice(start.length);
}
