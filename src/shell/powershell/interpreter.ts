import { COMPUTED } from "../../policy/words";
import type { Site } from "../call";
import { runStage } from "./command";
import { parsePowerShell } from "./parser";
import type { Expression, Pipeline, Statement, Step } from "./syntax";
import {
  ANY_TEXT,
  ANYTHING,
  computedFrom,
  isHarmlessMethod,
  itemsOf,
  propertyOf,
  someOf,
  textOf,
  texts,
  type Value,
} from "./values";
import { afterAny, assign, readVariable, type Frame, type Outcome, type State } from "./state";

const MAX_UNROLLED = 50;

export function analysePowerShell(script: string, site: Site): void {
  const { body, unsettled, unfollowed } = parsePowerShell(script);
  if (unfollowed !== undefined) {
    site.findings.begin(unfollowed);
    site.findings.opaque("uses PowerShell syntax whose effects Assent cannot tell");
  }
  const state = { folder: site.folder, values: new Map(), environment: site.variables };
  runAll(body, [state], { site, unsettled, isInner: false }, []);
}

function runAll(body: readonly Statement[], start: readonly State[], frame: Frame, printed: Value[]): readonly State[] {
  let states = start;
  for (const statement of body) states = [...new Set(states.flatMap((state) => run(statement, state, frame, printed)))];
  return states;
}

function run(statement: Statement, state: State, frame: Frame, printed: Value[]): readonly State[] {
  const { findings } = frame.site;
  findings.spend(1);
  switch (statement.type) {
    case "chain": {
      let outcome: Outcome = { ok: [state], failed: [] };
      for (const pipeline of statement.pipelines) {
        const [taken, passed] =
          pipeline.after === "||" ? [outcome.failed, { ...outcome, failed: [] }] : [outcome.ok, { ...outcome, ok: [] }];
        const all = [passed, ...taken.map((each) => runPipeline(pipeline, each, frame, printed))];
        outcome = {
          ok: [...new Set(all.flatMap(({ ok }) => ok))],
          failed: [...new Set(all.flatMap(({ failed }) => failed))],
        };
      }
      return afterAny(outcome);
    }
    case "assignment": {
      const value = evaluate(statement.value, state, frame);
      findings.begin(statement.source);
      const assigned = assign(statement.name, value, state, frame);
      // Where computing the value fails, the old one stays.
      const mayStay = state.values.has(statement.name) && !/^[^=]*=\s*('[^']*'|"[^"$]*")\s*$/.test(statement.source);
      return mayStay ? [assigned, state] : [assigned];
    }
    case "if":
      for (const condition of statement.conditions) evaluate(condition, state, frame);
      return statement.bodies.flatMap((body) => runAll(body, [state], frame, printed));
    case "foreach": {
      const items = evaluate(statement.items, state, frame);
      const isListed = items.kind === "texts" && items.items.length > 0 && items.items.length <= MAX_UNROLLED;
      const inner = { ...frame, isInner: true };
      for (const item of isListed ? items.items.map((each) => texts(each)) : [someOf([items])]) {
        runAll(statement.body, [assign(statement.name, item, state, inner)], inner, printed);
      }
      return [assign(statement.name, ANYTHING, state, inner)];
    }
  }
}

function runPipeline({ stages }: Pipeline, state: State, frame: Frame, printed: Value[]): Outcome {
  const inner = stages.length > 1 ? { ...frame, isInner: true } : frame;
  let input: Value | undefined;
  let outcome: Outcome | undefined;
  for (const stage of stages) {
    const valueOf = (expression: Expression, item?: Value): Value =>
      item ? evaluateCode(expression, state, { ...inner, item }) : evaluate(expression, state, inner);
    ({ output: input, outcome } = runStage(stage, { state, frame: inner, input, valueOf }));
  }
  printed.push(input!);
  return outcome ?? { ok: [state], failed: [state] };
}

/** Where a cmdlet runs a block for each object, alone or in a calculated property. */
function evaluateCode(expression: Expression, state: State, frame: Frame): Value {
  if (expression.type === "block") return someOf(printedBy(expression.body, state, frame));
  if (expression.type !== "list" && expression.type !== "table") return evaluate(expression, state, frame);
  const parts = expression.type === "list" ? expression.items : expression.values;
  return computedFrom(parts.map((part) => evaluateCode(part, state, frame)));
}

function printedBy(body: readonly Statement[], state: State, frame: Frame): Value[] {
  const printed: Value[] = [];
  const { findings } = frame.site;
  const { part } = findings;
  runAll(body, [state], { ...frame, isInner: true }, printed);
  findings.begin(part);
  return printed;
}

function evaluate(expression: Expression, state: State, frame: Frame): Value {
  const { findings } = frame.site;
  const valueOf = (inner: Expression): Value => evaluate(inner, state, frame);
  findings.spend(1);
  switch (expression.type) {
    case "text": {
      const parts = expression.parts.map((part) => (typeof part === "string" ? part : textOf(valueOf(part))));
      findings.spend(parts.reduce((length, part) => length + part.length, 0) >> 8);
      return texts(parts.join(""));
    }
    case "variable": {
      const value = readVariable(expression.name, state, frame);
      findings.spend(itemsOf(value).reduce((steps, item) => steps + 1 + (item.length >> 8), 0));
      return value;
    }
    case "list": {
      const values = expression.items.map(valueOf);
      const isFlat = values.every((value) => value.kind === "texts" && !textOf(value).includes(COMPUTED));
      return isFlat ? { kind: "texts", items: values.map(textOf) } : computedFrom(values);
    }
    case "group": {
      const printed = printedBy(expression.body, state, frame);
      const [only, ...others] = expression.body;
      const isCertain = others.length === 0 && only?.type === "chain" && only.pipelines.length === 1;
      // An assignment in parentheses also gives its value.
      return isCertain ? printed[0]! : only?.type === "assignment" ? ANYTHING : someOf(printed);
    }
    case "block":
      findings.opaque("uses a script block whose effects Assent cannot tell");
      printedBy(expression.body, state, frame);
      return ANYTHING;
    case "table":
      expression.values.forEach(valueOf);
      return ANYTHING;
    case "operation":
      return computedFrom(expression.operands.map(valueOf));
    case "access":
      return expression.steps.reduce((value, step) => {
        step.args.forEach(valueOf);
        return access(value, step, frame);
      }, valueOf(expression.target));
  }
}

function access(value: Value, { kind, name }: Step, { site }: Frame): Value {
  if (kind === "property") return propertyOf(value, name);
  // An index into one name gives a letter.
  if (kind === "index") return value.kind === "names" ? ANY_TEXT : someOf([value]);
  if (!isHarmlessMethod(value, name))
    site.findings.opaque(`calls the method ${name}, whose effects Assent cannot tell`);
  return ANY_TEXT;
}
