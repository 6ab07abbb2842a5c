// Controls, direction overrides and invisible format characters: all can make text read as what it is not.
const HIDDEN = /(?![\n\t])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;

/** Shows control and direction characters as `<U+202E>`. Newlines and tabs stay. */
export function visible(text: string): string {
  // Unicode classes take milliseconds to compile, which a short-lived process would feel.
  if (!/[^ -~\n\t]/.test(text)) return text;
  return text.replace(HIDDEN, (char) => `<U+${char.codePointAt(0)!.toString(16).toUpperCase().padStart(4, "0")}>`);
}

export function oneLine(text: string, max: number): string {
  const line = visible(text.slice(0, max + 1)).replaceAll("\n", " ⏎ ");
  return line.length > max ? `${line.slice(0, max - 1)}…` : line;
}

export function plural(count: number, noun: string): string {
  // Not toLocaleString, whose first call takes 14 ms.
  return `${String(count).replace(/\B(?=(\d{3})+$)/g, ",")} ${noun}${count === 1 ? "" : "s"}`;
}

/** Such as "340 kB" or "1.2 GB". */
export function sizeText(bytes: number): string {
  const units = ["B", "kB", "MB", "GB", "TB"];
  const rounded = Number(bytes.toPrecision(3));
  const power = Math.min(Math.floor(Math.log10(Math.max(rounded, 1)) / 3), units.length - 1);
  const value = rounded / 1000 ** power;
  return `${Number(value.toFixed(value < 10 ? 1 : 0))} ${units[power]}`;
}

/** `base_url`, `baseUrl` and `Base-URL` are one name. */
export function plainName(name: string): string {
  return name.toLowerCase().replace(/[\s'_-]/g, "");
}

/** The first items, and how many follow: "a, b and 3 more". */
export function someOf(items: readonly string[], max: number): string {
  return items.slice(0, max).join(", ") + (items.length > max ? ` and ${items.length - max} more` : "");
}
