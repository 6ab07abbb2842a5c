import { escape, unescape } from "node:querystring";
import { isSecretAt, looksRandom, MIN_LENGTH } from "./values";

/** A value is looked up by this many of its first and of its last characters. */
const EDGE = MIN_LENGTH - 1;
/** A shorter value may occur in a hash by chance, and a shorter part of one counts only at a cut. */
const LONG = 12;
/** The notes with which tools and ripgrep end a text that they cut, and the one after which a command's output goes on. */
const CUT_FOLLOWS = /\n?\[\d+ (?:more )?characters| \[\.\.\. |\n\[(?:job-|Timed out)|…|$/y;
const CUT_PRECEDES = /(?<=^|cut here\.\]\n)/y;

export type Range = readonly [from: number, to: number];

/** Secret values, each with the sources that it came from. None is forgotten: a job or a diff may show an old one. */
export class KnownValues {
  private readonly sources = new Map<string, Set<string>>();
  private readonly byEdge = new Map<string, Set<string>>();

  add(value: string, source: string): void {
    for (const spelling of spellingsOf(value)) {
      addTo(this.sources, spelling, source);
      for (const edge of [spelling.slice(0, EDGE), spelling.slice(-EDGE)]) addTo(this.byEdge, edge, spelling);
    }
  }

  comesFrom(value: string, sources: ReadonlySet<string>): boolean {
    return sources.size > 0 && [...(this.sources.get(value) ?? [])].some((source) => sources.has(source));
  }

  /** Where a text shows a value, or its start or end, but for the values of the sources in `shown`. */
  rangesIn(text: string, shown: ReadonlySet<string>): Range[] {
    const [hidden, left]: [Range[], Range[]] = [[], []];
    for (let at = 0; this.byEdge.size > 0 && at + EDGE <= text.length; at++) {
      for (const value of this.byEdge.get(text.slice(at, at + EDGE)) ?? []) {
        if (!isSecretAt(text, at, value)) continue;
        (this.comesFrom(value, shown) ? left : hidden).push(...rangesAt(text, at, value));
      }
    }
    // Two keys may start alike, and the start of the hidden one says nothing about it.
    const [starts, ends] = [new Map(left), new Map(left.map(([from, to]) => [to, from]))];
    return hidden.filter(([from, to]) => !((starts.get(from) ?? -1) >= to || (ends.get(to) ?? Infinity) <= from));
  }
}

/** `at` is where the text has the value's first or last characters. */
function rangesAt(text: string, at: number, value: string): Range[] {
  let [head, tail] = [0, 0];
  const end = at + EDGE;
  while (head < value.length && text[at + head] === value[head]) head++;
  if (head === value.length) return value.length >= LONG || standsAlone(text, at, at + head) ? [[at, at + head]] : [];
  while (tail < value.length && text[end - 1 - tail] === value[value.length - 1 - tail]) tail++;
  const tells = (from: number, to: number, isCut: boolean): Range[] =>
    to - from >= EDGE && (isCut || (to - from >= LONG && looksRandom(text.slice(from, to)))) ? [[from, to]] : [];
  return [
    ...tells(at, at + head, matchesAt(CUT_FOLLOWS, text, at + head)),
    ...(tail < value.length ? tells(end - tail, end, matchesAt(CUT_PRECEDES, text, end - tail)) : []),
  ];
}

/** Not part of a longer number or hash. */
function standsAlone(text: string, from: number, to: number): boolean {
  return !/^[\da-f]+$/i.test(text.slice(from, to)) || !/[\da-f]/i.test((text[from - 1] ?? "") + (text[to] ?? ""));
}

function matchesAt(pattern: RegExp, text: string, at: number): boolean {
  pattern.lastIndex = at;
  return pattern.test(text);
}

/** As it is, and as JSON and URLs write it. */
function spellingsOf(value: string): string[] {
  const spellings = [value, JSON.stringify(value).slice(1, -1), escape(value), unescape(value)];
  return [...new Set(spellings)].filter(({ length }) => length >= MIN_LENGTH);
}

function addTo(map: Map<string, Set<string>>, key: string, item: string): void {
  map.set(key, (map.get(key) ?? new Set<string>()).add(item));
}
