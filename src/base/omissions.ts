import { diffArrays } from "diff";
import { plural } from "./text";

/** A comment in any of the usual styles, or a remark in brackets. */
const NOTE =
  /^(\/[/*]|\{?\/\*|\{[#-]|[#;%*]|--|<[!%#]|\(\*|'\s|"\s|"""|'''|!\s|rem\s|::|[_*]?[([（【<][^=;{}]*\s[^=;{}]*[)\]）】>][_*]?$)|\s(\/\/|\/\*|#)\s/i;
const ELLIPSIS = /^\W*(\.{3}|…|⋯)(?![\w$([{])|(\/\/|\/\*|#)\s*(\.{3}|…)|^(\.{3}|…).*(\.{3}|…)$/;
const PHRASE =
  /\b(unchanged|omitted|elided|snip(ped)?|for brevity|(same )?as (before|above)|(stays?|remains?) the same|rest of (the )?\w+|(existing|remaining|previous|original|other) (code|content|lines|methods|functions|tests|implementation))\b/i;

/** How many lines must go for each sign to count. */
const LOST = { forPlaceholder: 3, forNotesAlone: 8, forNoteAmongCode: 20, forMost: 20, inOverwrite: 100 };
const LOST_CHARACTERS = 4000;
const MAX_EDIT_LENGTH = 1000;

type Replacement = { removed: number; added: string[] };

/**
 * How a change seems to lose text that its author meant to keep, as with "rest of the code unchanged". `isOverwrite`
 * says that the author gave only the new text, and so may never have seen what goes.
 */
export function omissionIn(
  before: string | undefined,
  after: string | undefined,
  isOverwrite: boolean,
): string | undefined {
  if (before === undefined || after === undefined || before === after) return undefined;
  const [old, now] = [linesOf(before), linesOf(after)];
  const had = new Set(old);
  const fresh = now.filter((line) => !had.has(line));
  const lost = old.length - now.length;
  const [oldSize, newSize] = [old.join("").length, now.join("").length];
  const dropsMost = newSize * 2 < oldSize && (lost >= LOST.forMost || oldSize - newSize >= LOST_CHARACTERS);
  if (
    (dropsMost && (isOverwrite || fresh.length > 0)) ||
    (isOverwrite && lost >= LOST.inOverwrite && newSize < oldSize * 0.9)
  )
    return `drops ${Math.floor(100 - (100 * newSize) / oldSize)}% of`;
  if (!fresh.some((line) => isNote(line) || PHRASE.test(line))) return undefined;
  const replaced = replacements(old, now).find((run) => standsIn(run, had));
  return replaced && `puts a comment in the place of ${plural(replaced.removed, "line")} of`;
}

function linesOf(text: string): string[] {
  return text
    .split(/[\r\n]+/)
    .map((line) => line.trim())
    .filter(Boolean);
}

function isNote(line: string): boolean {
  return line.length <= 200 && (NOTE.test(line) || ELLIPSIS.test(line));
}

function standsIn({ removed, added }: Replacement, had: ReadonlySet<string>): boolean {
  const fresh = added.filter((line) => !had.has(line));
  const notes = fresh.filter((line) => isNote(line) || (fresh.length === 1 && PHRASE.test(line)));
  if (notes.length === 0) return false;
  if (notes.some((line) => ELLIPSIS.test(line) || PHRASE.test(line)) && removed >= LOST.forPlaceholder) return true;
  return removed - added.length >= (notes.length === fresh.length ? LOST.forNotesAlone : LOST.forNoteAmongCode);
}

/** Each run of changed lines. Texts too unlike to compare quickly are one run. */
function replacements(old: string[], now: string[]): Replacement[] {
  const parts = diffArrays(old, now, { maxEditLength: MAX_EDIT_LENGTH });
  if (!parts) {
    const [had, has] = [new Set(old), new Set(now)];
    return [{ removed: old.filter((line) => !has.has(line)).length, added: now.filter((line) => !had.has(line)) }];
  }
  const runs = [{ removed: 0, added: [] as string[] }];
  for (const { added, removed, value } of parts) {
    if (added) runs.at(-1)!.added.push(...value);
    else if (removed) runs.at(-1)!.removed += value.length;
    else runs.push({ removed: 0, added: [] });
  }
  return runs;
}
