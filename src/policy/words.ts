/** In a rule's word, stands for an unquoted `*`. No command can hold it. */
export const WILDCARD = "\u0001";

/** In a command's word, stands for text that is known only at run time. */
export const COMPUTED = "\u0000";

/** As `COMPUTED`, where that text is also split into any number of words. */
export const SPLIT = "\u0002";

/** As `COMPUTED`, for digits: they make no option, and lead out of no folder. */
export const NUMBER = "\u0003";

export function isComputed(word: string): boolean {
  return /[\0-\x03]/.test(word);
}

/** Whether a word holds computed text that may be more than digits. */
export function isUnknown(word: string): boolean {
  return /[\0-\x02]/.test(word);
}

/** A word with a digit for each number that is known only at run time. */
export function withDigits(word: string): string {
  return word.replaceAll(NUMBER, "0");
}

// A backslash escapes only what the shell would otherwise take apart, so Windows paths need no doubling.
const PIECE = /\s+|'([^']*)'|"((?:[^"\\]|\\.)*)"|\\([\s'"*;&|<>])|([^\s'"])/sy;

/** Splits the inside of `run(…)` as a shell would. */
export function splitWords(text: string): string[] {
  const words: string[] = [];
  let word: string | undefined;
  for (let at = 0; at < text.length; at = PIECE.lastIndex) {
    PIECE.lastIndex = at;
    const piece = PIECE.exec(text);
    if (!piece) throw new Error("a quote is not closed");
    const [, single, double, escaped, plain] = piece;
    if (plain !== undefined && ";&|<>".includes(plain)) {
      throw new Error("run(…) takes one command; use exact(…) for a whole line");
    }
    const next = single ?? double?.replace(/\\(["\\$`])/g, "$1") ?? escaped ?? (plain === "*" ? WILDCARD : plain);
    if (next === undefined && word !== undefined) words.push(word);
    word = next === undefined ? undefined : (word ?? "") + next;
  }
  return word === undefined ? words : [...words, word];
}

export function quoteWord(word: string): string {
  return /^[\w@%+=:,./~^-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** Matches text against a pattern whose `star` stands for any run of characters. */
export function fitsWildcards(pattern: string, text: string, star: string): boolean {
  if (!pattern.includes(star)) return pattern === text;
  const [first = "", ...pieces] = pattern.split(star);
  const last = pieces.pop() ?? "";
  if (!text.startsWith(first)) return false;
  let at = first.length;
  for (const piece of pieces) {
    const found = text.indexOf(piece, at);
    if (found < 0) return false;
    at = found + piece.length;
  }
  return text.length - last.length >= at && text.endsWith(last);
}

/** PowerShell also ends a quoted word at a typographic quote. */
export function quoteForPowerShell(word: string): string {
  return `'${word.replace(/['\u2018-\u201b]/g, "$&$&")}'`;
}
