import { MAX_DEPTH } from "../invoke";
import type { Expression, Text } from "./syntax";

/** Thrown at syntax outside the subset, valid or not. */
export class Unfollowed extends Error {}

// PowerShell takes typographic quotes for plain ones.
const SINGLE = /['‘-‛]/y;
const DOUBLE = /["“-„]/y;
const SPACE = /[ \t]+|`(\r\n?|\n)|#(?!requires)[^\r\n]*|<#.*?#>/isy;
const WORD_TEXT = /[^\s\p{Cc};|&(){},<>$`'"‘-„]+/uy;
const WORD_END = /[ \t\r\n;|)},]|&&|$/y;
// A question mark is part of a name, and any other colon names a scope or a drive.
const VARIABLE = /\$(?:((?:env:)?\w+|\?)(?![\w?:]|[^\0-\x7f])|\{(env:[\w()]+|\w+)\})/iy;
const ESCAPES: Readonly<Record<string, string>> = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };

/** Reads PowerShell's words and strings. It never goes back by more than a token. */
export abstract class Scanner {
  protected at = 0;
  private depth = 0;

  constructor(protected readonly source: string) {}

  /** What follows `$(`, up to and with its `)`. */
  protected abstract group(): Expression;

  protected sees(pattern: RegExp): boolean {
    pattern.lastIndex = this.at;
    return pattern.test(this.source);
  }

  protected take(pattern: RegExp): RegExpExecArray | undefined {
    pattern.lastIndex = this.at;
    const found = pattern.exec(this.source) ?? undefined;
    if (found) this.at = pattern.lastIndex;
    return found;
  }

  protected need(pattern: RegExp): RegExpExecArray {
    return this.take(pattern) ?? this.fail();
  }

  protected fail(): never {
    throw new Unfollowed();
  }

  protected skipSpace(): void {
    while (this.take(SPACE));
  }

  protected skipLines(): void {
    while (this.take(SPACE) ?? this.take(/[\r\n]+/y));
  }

  protected nested<T>(read: () => T): T {
    if (++this.depth > MAX_DEPTH) throw new Error(`it nests commands more than ${MAX_DEPTH} deep`);
    const result = read();
    this.depth--;
    return result;
  }

  protected get atWordEnd(): boolean {
    return this.sees(WORD_END);
  }

  protected variableName(): string | undefined {
    const found = this.take(VARIABLE);
    const name = found?.[1] ?? found?.[2];
    // Outside Windows, the case of an environment variable matters.
    return name?.replace(/^env:|^\w+$/i, (start) => start.toLowerCase());
  }

  /** A word that does not start with a quote. */
  protected word(): Text {
    const parts: Text["parts"][number][] = [];
    while (!this.atWordEnd) {
      if (this.sees(/@['"‘-„]/y)) this.fail();
      const quoted = this.quoted();
      // Inside a word, PowerShell reads a `$` between single quotes a second time.
      if (quoted?.parts.some((part) => typeof part === "string" && /[$`]/.test(part))) this.fail();
      if (quoted) parts.push(quoted);
      else if (this.sees(/\$/y)) parts.push(this.expansion());
      else parts.push(this.take(/`([ -/:-@[-`{-~])/y)?.[1] ?? this.need(WORD_TEXT)[0]);
    }
    return parts.length > 0 ? { type: "text", parts, bare: true } : this.fail();
  }

  protected quoted(): Text | undefined {
    const here = this.take(/@(['"])[ \t]*(?=\r?\n)/y)?.[1];
    const parts = here ? this.hereString(here) : this.take(SINGLE) ? this.verbatim() : this.expandable();
    return parts && { type: "text", parts, bare: false };
  }

  private verbatim(): string[] {
    let text = "";
    for (;;) {
      text += this.need(/([^'‘-‛]*)['‘-‛]/y)[1];
      const doubled = this.take(SINGLE);
      if (!doubled) return [text];
      text += doubled[0];
    }
  }

  private expandable(): Text["parts"] | undefined {
    if (!this.take(DOUBLE)) return undefined;
    const parts: Text["parts"][number][] = [];
    for (;;) {
      const part = this.take(DOUBLE) ? this.take(DOUBLE)?.[0] : this.piece(/[^"“-„$`]+/y);
      if (part === undefined) return parts;
      parts.push(part);
    }
  }

  private hereString(quote: string): Text["parts"] {
    const end = quote === "'" ? /(\r\n?|\n)['‘-‛]@/y : /(\r\n?|\n)["“-„]@/y;
    const parts: Text["parts"][number][] = [];
    if (this.take(end)) return parts;
    this.need(/\r?\n/y);
    while (!this.take(end)) {
      parts.push(quote === "'" ? this.need(/[^\r\n]+|[\r\n]/y)[0] : this.piece(/[^\r\n$`]+|[\r\n]/y));
    }
    return parts;
  }

  private piece(plain: RegExp): string | Expression {
    if (this.sees(/\$/y)) return this.expansion();
    // Only version 7 has `e and `u.
    const escaped = this.take(/`([^0eu\r\n])/y)?.[1];
    return escaped === undefined ? this.need(plain)[0] : (ESCAPES[escaped] ?? escaped);
  }

  private expansion(): string | Expression {
    const name = this.variableName();
    if (name !== undefined) return { type: "variable", name };
    if (!this.take(/\$\(/y)) return this.need(/\$(?=[ "'/\\.,|)\]\r\n]|$)/y)[0];
    const start = this.at;
    const group = this.group();
    // PowerShell finds the end by counting parentheses, quoted or not, and undoes doubled quotes before it parses.
    const inner = this.source.slice(start, this.at - 1);
    let open = 0;
    for (const char of inner) if ((open += Number(char === "(") - Number(char === ")")) < 0) this.fail();
    return open > 0 || /[`"“-„]["“-„]/.test(inner) ? this.fail() : group;
  }
}
