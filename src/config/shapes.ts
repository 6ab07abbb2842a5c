import * as z from "zod/mini";
import { messageOf } from "../base/errors";
import { isRecord } from "../base/records";
import { plainName } from "../base/text";
import { findName, unknownName } from "./names";

// The building blocks of options. Each takes a value as people write it, in a file, a variable or a flag.
// They are functions, since building a schema takes time and most options are never set.

export function preprocessed<Schema extends z.ZodMiniType>(
  tidy: (value: unknown) => unknown,
  schema: Schema,
): z.ZodMiniPipe<z.ZodMiniTransform, Schema> {
  return z.pipe(z.transform(tidy), schema as z.ZodMiniType) as never;
}

export function isUnset(value: unknown): boolean {
  return value === undefined || value === null || value === "";
}

export const text = (): z.ZodMiniString<string> => z.string("it is not text; put it in quotes").check(z.trim());

export const flag = (): z.ZodMiniType<boolean> =>
  preprocessed((value) => {
    const written = typeof value === "string" || typeof value === "number" ? String(value).trim() : "";
    return /^(true|yes|on|1)$/i.test(written) ? true : /^(false|no|off|0)$/i.test(written) ? false : value;
  }, z.boolean("it is not true or false"));

export function asNumber(value: unknown): unknown {
  return typeof value === "string" && /^\s*-?\d+(\.\d+)?\s*$/.test(value) ? Number(value) : value;
}

/** A week: far below the longest wait that a timer can hold. */
const MAX_SECONDS = 604_800;
const NOT_SECONDS = "it is not a number of seconds, from 0 to 604,800";
export const seconds = (): z.ZodMiniType<number> =>
  preprocessed(asNumber, z.number(NOT_SECONDS).check(z.gte(0, NOT_SECONDS), z.lte(MAX_SECONDS, NOT_SECONDS)));

export function choice<const Name extends string>(
  noun: string,
  names: readonly Name[],
  aliases: Readonly<Record<string, Name>> = {},
): z.ZodMiniType<Name> {
  const named = (value: unknown): unknown => {
    if (!["string", "boolean", "number"].includes(typeof value)) return value;
    return findName(String(value), names) ?? aliases[findName(String(value), Object.keys(aliases)) ?? ""] ?? value;
  };
  return preprocessed(named, z.enum(names, { error: ({ input }) => unknownName(input, noun, names) }));
}

/** Text that `parse` accepts; its error is the message. */
export function parsedBy(parse: (text: string) => unknown): z.ZodMiniString<string> {
  return text().check((payload) => {
    try {
      parse(payload.value);
    } catch (error) {
      payload.issues.push({ code: "custom", input: payload.value, message: messageOf(error) });
    }
  });
}

/** One item stands for a list of one. */
export function listOf<Item extends z.ZodMiniType>(item: Item): z.ZodMiniType<z.output<Item>[]> {
  return preprocessed((value) => (typeof value === "string" ? [value] : value), z.array(item, "it is not a list"));
}

/** An object with these keys, however they are spelt, and no others. */
export function fields<Shape extends z.core.$ZodLooseShape>(
  shape: Shape,
): z.ZodMiniType<z.output<z.ZodMiniObject<Shape>>> {
  const keys = Object.keys(shape);
  const renamed = (value: unknown): unknown => {
    if (!isRecord(value)) return value;
    const given = Object.entries(value).filter(([, each]) => each !== null);
    const isRepeated = (key: string): boolean =>
      given.filter(([other]) => plainName(other) === plainName(key)).length > 1;
    return Object.fromEntries(given.map(([key, each]) => [isRepeated(key) ? key : (findName(key, keys) ?? key), each]));
  };
  const error = (issue: z.core.$ZodRawIssue): string =>
    issue.code === "unrecognized_keys" ? unknownName(issue.keys[0], "key", keys) : `it needs keys, such as ${keys[0]}`;
  return preprocessed(renamed, z.strictObject(shape, { error }));
}
