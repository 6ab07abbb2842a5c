import { groupBy } from "../base/records";

const ENDING = /\r\n|\n|\r/g;
const FINAL_ENDING = /(?:\r\n|\n|\r)$/;

interface Lines {
  readonly bodies: readonly string[];
  /** One fewer than `bodies`. */
  readonly endings: readonly string[];
}

function split(text: string): Lines {
  return { bodies: text.split(ENDING), endings: text.match(ENDING) ?? [] };
}

export function withLineFeeds(text: string): string {
  return text.replace(/\r\n?/g, "\n");
}

/** Whether two texts differ in line endings at most. */
export function sameLines(a: string | undefined, b: string | undefined): boolean {
  return a === b || (a !== undefined && b !== undefined && withLineFeeds(a) === withLineFeeds(b));
}

/** The most common line ending, if the text has any. */
export function usualEnding(text: string): string | undefined {
  if (!text.includes("\r")) return text.includes("\n") ? "\n" : undefined;
  const counts = new Map<string, number>();
  for (const ending of text.match(ENDING) ?? []) counts.set(ending, (counts.get(ending) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1])[0]?.[0];
}

/** `text` where each line that `original` has too ends as it does there, and new lines end in `usual`. */
export function restoreEndings(original: string, text: string, usual = usualEnding(original)): string {
  if (usual === undefined) return text;
  // A lone carriage return in new text is data, such as that of a progress bar.
  if (!/[\r\n]/.test(original.replaceAll(usual, ""))) return text.replace(/\r?\n/g, usual);
  const [old, fresh] = [split(original), split(text)];
  const sources = matchLines(old.bodies, fresh.bodies);
  let previous = "";
  const lines = fresh.endings.map((own, index) => {
    const body = fresh.bodies[index];
    const ending = old.endings[sources[index] ?? -1] ?? (own === "\r" ? own : usual);
    // "\r" and then "\n" would fuse into one ending, and an empty line would vanish.
    previous = previous === "\r" && body === "" && ending === "\n" ? "\r\n" : ending;
    return body + previous;
  });
  return lines.join("") + fresh.bodies.at(-1);
}

/**
 * For each fresh line, the old line that it continues. Linear, unlike a diff: the two ends and the lines that occur
 * once are anchors, and matches spread from them to equal neighbours.
 */
export function matchLines(old: readonly string[], fresh: readonly string[]): (number | undefined)[] {
  const places = groupBy(old.keys(), (index) => old[index]!);
  const sources = fresh.map((body) => (places.get(body)?.length === 1 ? places.get(body)?.[0] : undefined));
  const taken = new Set(sources);
  const claim = (index: number, source: number | undefined): void => {
    if (source === undefined || sources[index] !== undefined || taken.has(source)) return;
    if (old[source] !== fresh[index]) return;
    sources[index] = source;
    taken.add(source);
  };
  const beside = (index: number, step: number): number | undefined => {
    const source = sources[index - step];
    return source === undefined ? undefined : source + step;
  };
  const last = fresh.length - 1;
  for (let index = 0; index <= last; index++) claim(index, index === 0 ? 0 : beside(index, 1));
  for (let index = last; index >= 0; index--) claim(index, index === last ? old.length - 1 : beside(index, -1));
  // Repeated lines between two changes pair up in order.
  for (const [body, indexes] of places) places.set(body, indexes.filter((index) => !taken.has(index)).reverse());
  return fresh.map((body, index) => sources[index] ?? places.get(body)?.pop());
}

/** `text` with a final line ending if, and only if, `original` has one. */
export function restoreFinalEnding(original: string, text: string): string {
  if (original === "" || text === "") return text;
  if (!FINAL_ENDING.test(original.slice(-1))) return text.replace(FINAL_ENDING, "");
  return FINAL_ENDING.test(text.slice(-1)) ? text : `${text}\n`;
}
