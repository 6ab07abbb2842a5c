import { closest, distance } from "fastest-levenshtein";
import { plainName } from "../base/text";

export function findName<Name extends string>(written: string, names: readonly Name[]): Name | undefined {
  return names.find((name) => plainName(name) === plainName(written));
}

export function snakeCase(name: string): string {
  return name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
}

/** Lists the valid names, and points to the nearest. `noun` is such as "mode". */
export function unknownName(written: unknown, noun: string, names: readonly string[]): string {
  const valid = `The ${noun}${noun.endsWith("x") ? "es" : "s"} are ${names.join(", ")}`;
  if (typeof written === "object") return `it is not one ${noun}. ${valid}`;
  const text = `${written as string | number}`.slice(0, 100);
  const nearest = names.find((name) => plainName(name) === closest(plainName(text), names.map(plainName)))!;
  const isClose = distance(plainName(text), plainName(nearest)) <= Math.max(2, text.length / 2);
  const hint = isClose ? `Did you mean ${nearest}?` : `The nearest is ${nearest}.`;
  return `${JSON.stringify(text)} is not a ${noun}. ${hint} ${valid}`;
}
