import { bareName } from "../../policy/run-match";
import { splitWords, WILDCARD } from "../../policy/words";
import { isJudgedByEffects } from "../rule-facts";
import { carried, lost, type Machine, type Reach, type Translation } from "./translation";
import { orUndefined } from "../../base/errors";

// A pattern is a command's text in which `*` stands for any text, spaces too. A final ` *` may also be nothing.

const HOME = /(?<=^|\s)(~|\$HOME|\$\{HOME\})(?=\/|\s|$)/g;
const MAX_SPANNING_STARS = 2;

export function commandReach(pattern: string): Reach {
  return { area: "command", start: pattern.split("*")[0]!.trimEnd() };
}

function expands(pattern: string): boolean {
  const braces = pattern.includes("{") ? pattern.slice(pattern.indexOf("{"), pattern.lastIndexOf("}") + 1) : "";
  return /[$`]/.test(pattern) || /,|\.\./.test(braces);
}

function wordsOf(pattern: string): string[] | undefined {
  const words = orUndefined(() => splitWords(pattern));
  return words?.length ? words : undefined;
}

export function allowCommand(pattern: string, { platform }: Machine, asWholeLine = false): Translation {
  const reach = commandReach(pattern);
  const words = wordsOf(pattern);
  if (!words || /[\n\r]/.test(pattern)) return lost("it is not one simple command", reach);
  if (expands(pattern)) return lost("it holds a word that the shell computes", reach);
  const isOpen = pattern.includes("*");
  if (asWholeLine && isOpen) return lost("a rule for a whole line can only be exact here", reach);
  const isInert = isJudgedByEffects(words, platform);
  if (!isOpen) return carried([`${isInert || asWholeLine ? "exact" : "run"}(${pattern})`], reach);
  if (isInert) return lost(`${words[0]} is judged by what it reads, writes or fetches, so no run rule applies`, reach);
  const isOnlyStar = pattern.indexOf("*") === pattern.length - 1;
  if (isOnlyStar) return carried([`run(${pattern}${/(^| )\*$/.test(pattern) ? "" : " *"})`], reach);
  // After another star, a final one is taken to need a word.
  const text = pattern.endsWith("*") ? `${pattern} *` : pattern;
  return carried([`run(${text})`], reach, "a * before the end now stays within one word");
}

export function restrictCommand(pattern: string, { home }: Machine): Translation {
  const reach = commandReach(pattern);
  const words = wordsOf(pattern);
  if (!words) {
    if (pattern.includes("*")) return lost("it is not one simple command", reach);
    return { ...carried([`exact(${pattern})`], reach, "it now holds only for that very line"), fallsShort: true };
  }
  if (/[/\\]/.test(words[0]!) && bareName(words[0]!).replaceAll(WILDCARD, "") === "")
    return lost("a restriction names a program, never the folder that it is in", reach);
  const spellings = spanned(pattern);
  // Rules see words after the shell has expanded them.
  const atHome = (text: string): string => text.replace(HOME, () => `"${home.replaceAll("\\", "/")}"`);
  const texts = (spellings ?? [pattern]).flatMap((text) => [text, atHome(text)]);
  const open = (text: string): string => (pattern.includes("*") && !/(^| )\*$/.test(text) ? `${text} *` : text);
  const translation = carried([...new Set(texts.map((text) => `run(${open(text)})`))], reach);
  const isWhole =
    spellings !== undefined &&
    !expands(atHome(pattern)) &&
    !words.some((word) => word.includes("*")) &&
    !/^\w+=/.test(pattern) &&
    !/^\S*\*./.test(pattern);
  if (isWhole || translation.fallsShort) return translation;
  return { ...translation, fallsShort: true, reason: "it matched text, and now matches words, which may miss some" };
}

/** The ways in which stars may cover spaces, where a restriction's generous matching does not see to that. */
function spanned(pattern: string): string[] | undefined {
  const [first = "", ...pieces] = pattern.split("*");
  let [spellings, before, count] = [[first], first, 0];
  for (const [index, piece] of pieces.entries()) {
    const [opens, closes] = [/(^| )$/.test(before), /^( |$)/.test(piece)];
    const isLast = index === pieces.length - 1 && piece === "";
    // Once an operand has matched, further words may stand anywhere.
    const followsOperand = / [^-\s]/.test(before);
    const spans = !isLast && (opens && closes ? before === "" : (!opens && !closes) || !followsOperand);
    if (spans && ++count > MAX_SPANNING_STARS) return undefined;
    const stars = spans ? ["*", "* *", "* * *"] : ["*"];
    spellings = spellings.flatMap((text) => stars.map((star) => text + star + piece));
    before += `*${piece}`;
  }
  return spellings;
}
