import { ExpressionParser, NUMERAL } from "./expressions";
import { guessCommands } from "./guess";
import { Unfollowed } from "./scanner";
import {
  literal,
  type Argument,
  type Expression,
  type Pipeline,
  type Script,
  type Stage,
  type Statement,
} from "./syntax";

const KEYWORD =
  /(begin|break|catch|class|clean|configuration|continue|data|define|do|dynamicparam|else(if)?|end|enum|filter|finally|for(each)?|from|function|inlinescript|parallel|param|process|sequence|switch|throw|trap|try|until|using|var|while|workflow)(?![\w-])/iy;
// Most words that start with a digit are numbers, but not `7z`.
const COMMAND_NAME = /(?!\.?\d(?!z))[\p{L}\w.\\/~%?][\p{L}\w.\\/~:+-]*/uy;
const STAGE_END = /[\r\n;|)}]|&&|$/y;
const PARAMETER = /[-–—―][\p{L}_?][^\s\p{Cc};|&(){},.[:<>$`'"‘-„]*/uy;

/** Throws only where the script nests too deeply. */
export function parsePowerShell(source: string): Script {
  return new Parser(source).script();
}

class Parser extends ExpressionParser {
  private readonly unsettled = new Set<string>();
  private isInner = false;

  script(): Script {
    const { unsettled, source } = this;
    const body: Statement[] = [];
    let start = 0;
    try {
      for (; this.startsStatement(/$/y); start = this.at) body.push(this.endedStatement());
      return { body, unsettled };
    } catch (error) {
      if (!(error instanceof Unfollowed)) throw error;
      const unfollowed = source.slice(start).replace(/^[\s;]+/, "");
      return { body: [...body, ...guessCommands(unfollowed)], unsettled, unfollowed };
    }
  }

  protected inner(end: RegExp): Statement[] {
    return this.asInner(() => this.statements(end));
  }

  protected innerStatement(): Expression {
    return { type: "group", body: [this.asInner(() => this.nested(() => this.endedStatement()))] };
  }

  private asInner<T>(read: () => T): T {
    const { isInner } = this;
    this.isInner = true;
    const result = read();
    this.isInner = isInner;
    return result;
  }

  private statements(end: RegExp): Statement[] {
    const body: Statement[] = [];
    while (this.startsStatement(end)) body.push(this.nested(() => this.endedStatement()));
    return body;
  }

  private startsStatement(end: RegExp): boolean {
    do this.skipLines();
    while (this.take(/;/y));
    return !this.take(end);
  }

  private endedStatement(): Statement {
    if (this.take(/if\s*\(/iy)) return this.conditional();
    if (this.take(/foreach\s*\(\s*/iy)) return this.loop();
    // What follows these is judged as if it ran.
    const leaves = this.take(/(exit|return)(?=[\s;})]|$)[ \t]*/iy);
    const statement = leaves && this.sees(STAGE_END) ? undefined : (this.assignment() ?? this.chain());
    return this.sees(/[\r\n;)}]|$/y) ? (statement ?? { type: "chain", pipelines: [] }) : this.fail();
  }

  private conditional(): Statement {
    const [conditions, bodies] = [[] as Expression[], [] as Statement[][]];
    do {
      conditions.push(this.group());
      this.need(/\s*\{/y);
      bodies.push(this.statements(/\}/y));
    } while (this.take(/\s*elseif\s*\(/iy));
    bodies.push(this.take(/\s*else\s*\{/iy) ? this.statements(/\}/y) : []);
    return { type: "if", conditions, bodies };
  }

  private loop(): Statement {
    const name = this.variableName() ?? this.fail();
    if (this.isInner) this.unsettled.add(name);
    this.need(/\s+in\s/iy);
    const items = this.group();
    this.need(/\s*\{/y);
    return { type: "foreach", name, items, body: this.inner(/\}/y) };
  }

  private assignment(): Statement | undefined {
    const start = this.at;
    const name = this.variableName();
    const operator = name === undefined ? undefined : this.take(/[ \t]*([-+]?)=/y);
    if (name === undefined || !operator) return void (this.at = start);
    if (this.isInner) this.unsettled.add(name);
    this.skipLines();
    const given = this.innerStatement();
    const value: Expression = operator[1]
      ? { type: "operation", operands: [{ type: "variable", name }, given] }
      : given;
    return { type: "assignment", name, value, source: this.source.slice(start, this.at) };
  }

  private chain(): Statement {
    const pipelines: Pipeline[] = [];
    let after: Pipeline["after"];
    do {
      this.skipLines();
      if (this.sees(KEYWORD) || this.sees(/(if|exit|return)(?![\w-])/iy)) this.fail();
      const stages = [this.stage(true)];
      while (this.take(/\|(?!\|)/y)) {
        this.skipLines();
        stages.push(this.stage(false));
      }
      pipelines.push({ after, stages });
    } while ((after = this.take(/&&|\|\|/y)?.[0] as Pipeline["after"]));
    return { type: "chain", pipelines };
  }

  private stage(isFirst: boolean): Stage {
    const start = this.at;
    const operator = this.take(/&(?!&)[ \t]*|\.[ \t]+/y)?.[0];
    const isExpression = isFirst && !operator && (this.sees(/[-$@({!'"‘-„–—―]/y) || this.sees(NUMERAL));
    const head = isExpression ? this.expression() : operator ? this.item() : literal(this.need(COMMAND_NAME)[0], true);
    if (!isExpression && !this.atWordEnd) this.fail();
    const [args, targets] = [[] as Argument[], [] as Expression[]];
    for (this.skipSpace(); !this.sees(STAGE_END); this.skipSpace()) {
      if (this.take(/[2-6*]>&1(?=[\s;|)}]|$)/y)) continue;
      if (this.take(/[1-6*]?>>?[ \t]*/y)) targets.push(this.item());
      else args.push(isExpression ? this.fail() : (this.parameter() ?? this.argument()));
    }
    const source = this.source.slice(start, this.at).trimEnd();
    return { head, args: isExpression ? undefined : args, isDotted: operator?.startsWith("."), targets, source };
  }

  private parameter(): Argument | undefined {
    const start = this.at;
    // The rest of the line would go to the program as it is.
    if (this.sees(/[-–—―]{2}%/y)) this.fail();
    const text = this.take(PARAMETER)?.[0];
    if (text === undefined) return undefined;
    if (this.take(/:(?![\s-])/y)) return { type: "parameter", text, value: this.argument() };
    // A dot starts the next word: `-a.b` is `-a .b`.
    if (this.atWordEnd || this.sees(/\./y)) return { type: "parameter", text };
    if (!this.sees(/['"‘-„]/y)) this.fail();
    this.at = start;
    const word = this.word();
    return /[$`]/.test(this.source.slice(start, this.at)) ? this.fail() : word;
  }
}
