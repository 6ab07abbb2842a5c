import { COMPUTED, SPLIT } from "../../policy/words";

/** What an expression gives, or a pipe carries. */
export type Value =
  /** Text and numbers, in order. */
  | { readonly kind: "texts"; readonly items: readonly string[] }
  /** Any number of these files, as objects or as their full names. `undefined` where they are not known. */
  | { readonly kind: "files" | "names"; readonly paths: () => readonly string[] | undefined }
  /** Anything, files included. */
  | { readonly kind: "objects" };

const ANY_WORDS = COMPUTED + SPLIT;
export const ANY_TEXT = texts(ANY_WORDS);
export const ANYTHING: Value = { kind: "objects" };

const PLAIN_PROPERTY = /^(name|basename|extension|length|count|mode|directoryname|psiscontainer|\w+time(utc)?)$/;
const TEXT_METHOD =
  /^(trim(start|end)?|to(lower|upper)(invariant)?|tostring|split|substring|(starts|ends)with|contains|(last)?indexof|pad(left|right)|equals|add(days|hours|minutes))$/;

export function texts(...items: string[]): Value {
  return { kind: "texts", items };
}

export function itemsOf(value: Value): readonly string[] {
  return value.kind === "texts" ? value.items : [ANY_WORDS];
}

/** As it reads inside a string. A file is its name in version 5.1 and its path in 7, so that is not known. */
export function textOf(value: Value): string {
  const items = itemsOf(value);
  return items.length === 1 ? items[0]!.replaceAll(SPLIT, "") : COMPUTED;
}

export function isPlain({ kind }: Value): boolean {
  return kind === "texts" || kind === "names";
}

/** Some of what these hold, in any order. */
export function someOf(values: readonly Value[]): Value {
  if (values.length === 1 && values[0]!.kind !== "texts") return values[0]!;
  return computedFrom(values);
}

export function computedFrom(values: readonly Value[]): Value {
  return values.every(isPlain) ? ANY_TEXT : ANYTHING;
}

export function propertyOf(value: Value, name: string): Value {
  if (value.kind !== "files") return computedFrom([value]);
  if (name === "fullname") return { ...value, kind: "names" };
  return PLAIN_PROPERTY.test(name) ? ANY_TEXT : ANYTHING;
}

/** Whether `ForEach-Object NAME`, which also calls methods, only looks. */
export function isHarmlessMember(name: string): boolean {
  return PLAIN_PROPERTY.test(name) || TEXT_METHOD.test(name) || /^(fullname|path|line|linenumber|value)$/.test(name);
}

export function isHarmlessMethod(target: Value, name: string): boolean {
  // A file has a Replace too, which moves it over another.
  return TEXT_METHOD.test(name) || (name === "replace" && isPlain(target));
}
