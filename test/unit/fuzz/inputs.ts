import assert from "node:assert/strict";
import fc from "fast-check";

export interface Target {
  /** Well-formed inputs. */
  readonly samples: readonly string[];
  /** The pieces of its syntax. */
  readonly tokens: readonly string[];
  /** Ten times the length of a large ordinary input. */
  readonly size: number;
  /** Parses the text, and asserts what must hold of the result. */
  run(text: string): void;
}

/** What JavaScript says of a fault in our code. */
const ENGINE_FAULT =
  /call stack|Cannot (read|set|convert|use|create) (prop|undefined|null|object|'in')|is not (a function|iterable)|Invalid (regular expression|string length|array length)|\[object \w+\]|Received (type|undefined|null|an? )/;

export function assertClear(message: string) {
  assert.match(message, /\w \w/);
  assert.doesNotMatch(message, ENGINE_FAULT);
}

/** The result, or nothing where the input is refused with a message of our own. */
export function orRefused<Result>(parse: () => Result, start = ""): Result | undefined {
  try {
    return parse();
  } catch (error) {
    if (!(error instanceof Error) || error.constructor !== Error) throw error;
    assertClear(error.message);
    assert.ok(error.message.startsWith(start), error.message);
    return undefined;
  }
}

export const spaced = (text: string) => text.trim().split(/\s+/);

const ODD = [" ", "\n", "\r\n", "\t", "\0", "\uFEFF", "\u2028", "\uD800", "é", "a", "1", "__proto__", "constructor"];

function piece({ tokens }: Target, maxLength: number) {
  const token = fc.oneof({ weight: 4, arbitrary: fc.constantFrom(...tokens) }, fc.constantFrom(...ODD));
  return fc.string({ unit: token, minLength: 1, maxLength });
}

function spliced(text: string, at: number, length: number, inserted: string) {
  const start = at % (text.length + 1);
  return text.slice(0, start) + inserted + text.slice(start + length);
}

const PLACE = fc.noBias(fc.nat(9999));
const JSON_VALUE = /"(?:[^"\\]|\\.)*"(?!:)|\b(?:true|false|null|\d+)\b|\[[^[\]]*\]|\{[^{}]*\}/g;
const WRONG_VALUES = spaced('null 0 -1 1e999 true "" [] {} [null] [[]] [{}] {"toString":0} {"__proto__":{"a":1}}');

/** Samples with a few edits, samples with a value of the wrong type, and noise. */
export function damaged(target: Target): fc.Arbitrary<string> {
  const sample = fc.constantFrom(...target.samples);
  const edit = fc.tuple(PLACE, fc.nat(3), fc.oneof(fc.constant(""), piece(target, 3)));
  const edited = fc
    .tuple(sample, fc.array(edit, { maxLength: 3 }))
    .map(([text, edits]) => edits.reduce((result, each) => spliced(result, ...each), text));
  const mistyped = fc.tuple(sample, PLACE, fc.constantFrom(...WRONG_VALUES)).map(([text, at, value]) => {
    const start = at % text.length;
    const [found] = text.slice(start).matchAll(JSON_VALUE);
    return found ? spliced(text, start + found.index, found[0].length, value) : text;
  });
  return fc.oneof(edited, edited, mistyped, piece(target, 12));
}

/** A sample with one piece repeated inside it, and perhaps another after it: long runs and deep nesting. */
export function swollen(target: Target) {
  const closing = fc.oneof(fc.constant(""), piece(target, 1));
  return fc.tuple(fc.constantFrom(...target.samples), PLACE, piece(target, 2), closing);
}

export function swell({ size }: Target, [sample, at, opening, closing]: [string, number, string, string]) {
  const times = Math.floor(size / (opening.length + closing.length));
  return spliced(sample, at, 0, opening.repeat(times) + closing.repeat(times));
}
