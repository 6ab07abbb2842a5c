/** The part of PowerShell's syntax that analysis follows. Names of variables and members are in lower case. */
export type Expression =
  | Text
  | { readonly type: "variable"; readonly name: string }
  | { readonly type: "list"; readonly items: readonly Expression[]; readonly source: string }
  /** `(…)`, `$(…)` or `@(…)`. */
  | { readonly type: "group"; readonly body: readonly Statement[] }
  | { readonly type: "block"; readonly body: readonly Statement[] }
  | { readonly type: "table"; readonly values: readonly Expression[] }
  | { readonly type: "access"; readonly target: Expression; readonly steps: readonly Step[] }
  /** Operators that only compute, so neither they nor their precedence are kept. */
  | { readonly type: "operation"; readonly operands: readonly Expression[] };

export interface Text {
  readonly type: "text";
  readonly parts: readonly (string | Expression)[];
  /** It does not start with a quote. */
  readonly bare: boolean;
}

export interface Step {
  readonly kind: "property" | "method" | "index";
  readonly name: string;
  readonly args: readonly Expression[];
}

export interface Parameter {
  readonly type: "parameter";
  /** As written, with its dash. */
  readonly text: string;
  /** That of `-Name:value`. */
  readonly value?: Expression;
}

export type Argument = Expression | Parameter;

/** One element of a pipeline: a command, or an expression alone. */
export interface Stage {
  readonly head: Expression;
  /** `undefined` for an expression. */
  readonly args?: readonly Argument[];
  readonly isDotted?: boolean;
  /** The files that its streams go to. */
  readonly targets: readonly Expression[];
  readonly source: string;
}

export interface Pipeline {
  readonly after?: "&&" | "||";
  readonly stages: readonly Stage[];
}

export type Statement =
  | { readonly type: "chain"; readonly pipelines: readonly Pipeline[] }
  | { readonly type: "assignment"; readonly name: string; readonly value: Expression; readonly source: string }
  /** With an empty body for an `else` that is left out. */
  | { readonly type: "if"; readonly conditions: readonly Expression[]; readonly bodies: readonly Statement[][] }
  | {
      readonly type: "foreach";
      readonly name: string;
      readonly items: Expression;
      readonly body: readonly Statement[];
    };

export interface Script {
  readonly body: readonly Statement[];
  /** Variables that are set inside a loop, a block or parentheses, where the order of events is not followed. */
  readonly unsettled: ReadonlySet<string>;
  /** Where syntax starts that is not followed. `body` then ends with a guess at the remaining commands. */
  readonly unfollowed?: string;
}

export function literal(text: string, bare = false): Text {
  return { type: "text", parts: [text], bare };
}
