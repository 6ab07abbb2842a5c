import { Scanner } from "./scanner";
import { literal, type Expression, type Statement, type Step } from "./syntax";

export const NUMERAL = /\d+(\.\d+)?([kmgt]b)?(?=[\s;|)},\]*/%+-]|\.\.|$)/iy;
// Not `-as`, which calls a constructor of any type.
const BINARY =
  /[-–—―]([ci]?(eq|ne|[gl][te]|(not)?(like|match|contains|in)|replace|split)|and|x?or|join|f)(?![\w-])|\.\.|[-+*/%](?![-+=>\p{L}])/iuy;
const UNARY = /!|[-–—―](not|join|split)(?![\w-])|-(?=[\d$(])/iy;
// Each of these is a token of its own, or space.
const NO_WORD_START = /[@$#`\]]|[\d*]>|\.[$'"‘-„]|[-–—―][\p{L}_?]/uy;

/** Reads values and what is computed from them. */
export abstract class ExpressionParser extends Scanner {
  /** Statements that may run at any time or any number of times, up to and with `end`. */
  protected abstract inner(end: RegExp): Statement[];

  protected abstract innerStatement(): Expression;

  protected group(): Expression {
    return { type: "group", body: this.inner(/\)/y) };
  }

  protected expression(withCommas = true): Expression {
    const operands: Expression[] = [];
    let computes = false;
    for (;;) {
      for (; this.take(UNARY); this.skipSpace()) computes = true;
      const numeral = this.take(NUMERAL)?.[0];
      operands.push(numeral === undefined ? this.accessed(this.primary() ?? this.fail()) : numberOf(numeral));
      this.skipSpace();
      if (this.take(BINARY)) computes = true;
      else if (!withCommas || !this.take(/,/y)) break;
      this.skipLines();
    }
    if (computes) return { type: "operation", operands };
    return operands.length === 1 ? operands[0]! : { type: "list", items: operands, source: "" };
  }

  /** What a command is given: a word, or a list of them. */
  protected argument(): Expression {
    const start = this.at;
    const items = [this.item()];
    let end = this.at;
    for (this.skipSpace(); this.take(/,/y); this.skipSpace()) {
      this.skipLines();
      if (this.sees(/[-–—―]/y)) this.fail();
      items.push(this.item());
      end = this.at;
    }
    return items.length === 1 ? items[0]! : { type: "list", items, source: this.source.slice(start, end) };
  }

  protected item(): Expression {
    const start = this.at;
    // A variable with text after it starts a word.
    const isWord = this.variableName() !== undefined && !this.atWordEnd && !this.sees(/[.[]/y);
    if (isWord && !this.sees(/[/\\$-]/y)) this.fail();
    this.at = start;
    const primary = isWord ? undefined : this.primary();
    if (!primary && !isWord && this.sees(NO_WORD_START)) this.fail();
    const item = primary ? this.accessed(primary) : this.word();
    return this.atWordEnd ? item : this.fail();
  }

  private primary(): Expression | undefined {
    if (this.take(/[$@]?\(/y)) return this.group();
    if (this.take(/\{/y)) return { type: "block", body: this.inner(/\}/y) };
    if (this.take(/@\{/y)) return this.table();
    const name = this.variableName();
    return name === undefined ? this.quoted() : { type: "variable", name };
  }

  private table(): Expression {
    const values: Expression[] = [];
    for (this.skipLines(); !this.take(/\}/y); this.skipLines()) {
      if (this.take(/;/y)) continue;
      this.need(/(\w+|'[\w -]+'|"[\w -]+")[ \t]*=[ \t]*/y);
      values.push(this.sees(/\{/y) ? this.item() : this.innerStatement());
    }
    return { type: "table", values };
  }

  private accessed(target: Expression): Expression {
    const steps: Step[] = [];
    for (;;) {
      const name = this.take(/\.([a-z_]\w*)/iy)?.[1]?.toLowerCase();
      if (name === undefined && this.take(/\[/y)) steps.push({ kind: "index", name: "", args: this.until(/\]/y) });
      else if (name === undefined) return steps.length === 0 ? target : { type: "access", target, steps };
      else if (this.take(/\(/y)) steps.push({ kind: "method", name, args: this.until(/\)/y) });
      else steps.push({ kind: "property", name, args: [] });
    }
  }

  private until(end: RegExp): Expression[] {
    const args: Expression[] = [];
    for (this.skipLines(); !this.take(end); this.skipLines()) {
      if (args.length > 0) this.need(/,[ \t]*/y);
      args.push(this.nested(() => this.expression(false)));
    }
    return args;
  }
}

/** `007` and `1kb` are not the text that they are written as. */
function numberOf(numeral: string): Expression {
  return /^(0|[1-9]\d{0,8})$/.test(numeral) ? literal(numeral) : { type: "operation", operands: [] };
}
