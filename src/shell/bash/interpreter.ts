import {
  type AndOr,
  type ArithmeticExpression,
  type CompoundList,
  type For,
  type If,
  type ParsedScript,
  type Pipeline,
  type PipelineNode,
  type Statement,
  type SyntaxNode,
} from "unbash";
import { COMPUTED, isComputed, NUMBER, SPLIT } from "../../policy/words";
import type { Site, Stream } from "../call";
import { isHarmless } from "../variables";
import { runCommand } from "./command";
import { checkCondition } from "./conditions";
import { assign, parseScript, unfollowed, type Frame } from "./frame";
import { checkArithmetic } from "./parameters";
import { applyRedirects } from "./redirects";
import { expandWord, textOf } from "./words";
import { afterAny, either, isSame, joined, merge, NEVER, union, withValues, type Outcome, type State } from "./state";

const MAX_NESTING = 100;

type Node = PipelineNode | AndOr | CompoundList;
type States = readonly State[];

/** Adds the effects of a bash script, and returns what it prints. `args` are `$0` and on. */
export function analyseBash(source: string, site: Site, args: readonly string[] = []): Stream {
  const { findings, analysers, depth, folder, variables } = site;
  const interpreter = new Interpreter();
  const positional = args.some(isComputed) ? undefined : args.slice(1);
  // A harmless variable needs no grant, and whether it really arrives is not certain.
  const values = variables.size === 0 ? variables : new Map([...variables].filter((pair) => !isHarmless(...pair)));
  const state: State = { folder, values, exported: variables, functions: new Map(), args: positional };
  const subshell: Frame["subshell"] = (script, inner, frame) => interpreter.subshell(script, inner, frame);
  return interpreter.subshell(
    parseScript(source, findings),
    state,
    {
      findings,
      analysers,
      depth,
      source,
      printed: [],
      subshell,
    },
    false,
  );
}

/** Follows each way that a script can take, with what is known of the shell's state on that way. */
class Interpreter {
  private nesting = 0;

  subshell(script: ParsedScript | undefined, state: State, frame: Frame, inSubstitution = true): Stream {
    const { findings } = frame;
    const { part } = findings;
    const inner = apart(frame, undefined, script?.source, inSubstitution);
    if (script) this.script(script, [state], inner);
    else findings.opaque("holds an inner command that Assent cannot read");
    findings.part = part;
    return outputOf(inner);
  }

  script({ errors, commands }: ParsedScript, states: States, frame: Frame): Outcome {
    const [error] = errors ?? [];
    // What lies below that depth was not parsed, so no deny rule has seen it.
    if (errors?.some(({ message }) => message.includes("depth exceeded"))) throw tooDeep();
    if (error) frame.findings.opaque(`is not valid bash: ${error.message}`);
    return this.list(commands, states, frame);
  }

  node(node: Node, states: States, frame: Frame): Outcome {
    if (++this.nesting > MAX_NESTING) throw tooDeep();
    // What a command that may not run, or may run again, prints is not known.
    if (node.type !== "Command" && node.type !== "Pipeline" && node.type !== "CompoundList")
      frame.printed.push(COMPUTED);
    const outcome =
      states.length === 1
        ? this.step(node, states[0]!, frame)
        : joined(...states.map((state) => this.step(node, state, frame)));
    this.nesting--;
    return outcome;
  }

  private step(node: Node, state: State, frame: Frame): Outcome {
    const { findings } = frame;
    if (node.type === "Command") return runCommand(node, state, frame, this);
    findings.begin(frame.source.slice(node.pos, node.end));
    switch (node.type) {
      case "CompoundList":
        return this.list(node.commands, [state], frame);
      case "AndOr":
        return this.chain(node, state, frame);
      case "Pipeline":
        return this.pipeline(node, state, frame);
      case "BraceGroup":
        return this.node(node.body, [state], frame);
      case "Subshell":
        this.node(node.body, [state], apart(frame));
        return either([state]);
      case "Redirected": {
        applyRedirects(node.redirects, state, frame);
        return joined(this.node(node.command, [state], frame), { ok: [], failed: [state] });
      }
      case "If":
        return this.branches(node, state, frame);
      case "Case": {
        for (const word of [node.word, ...node.items.flatMap(({ pattern }) => pattern)]) textOf(word, state, frame);
        // An item may fall through to the next.
        return either(
          node.items.reduce(
            (states: States, { body }) => union(states, afterAny(this.node(body, states, frame))),
            [state],
          ),
        );
      }
      case "For":
        return this.forEach(node, state, frame);
      case "While":
        return this.repeat(state, frame, (start, inner) => {
          const tested = afterAny(this.node(node.clause, [start], inner));
          return union(tested, afterAny(this.maybe(node.body, tested, [start], inner)));
        });
      case "ArithmeticFor":
        return this.repeat(this.calculate(node, node.initialize, state, frame), frame, (start, inner) => {
          const tested = [node.test, node.update].reduce(
            (each, part) => this.calculate(node, part, each, frame),
            start,
          );
          return afterAny(this.node(node.body, [tested], inner));
        });
      case "ArithmeticCommand":
        return either(union([state], [this.calculate(node, node.expression, state, frame)]));
      case "TestCommand":
        checkCondition(node.expression, state, frame);
        return either([state]);
      case "Function": {
        // Bash calls some functions by itself, and a name that it refuses would leave the program of that name.
        if (!/^(?!command_not_found)[A-Za-z_][\w-]*$/.test(node.name.text)) unfollowed(frame, node);
        findings.spend(state.functions.size >> 4);
        const functions = new Map(state.functions).set(node.name.value, { body: node.body, source: frame.source });
        return either([{ ...state, functions }]);
      }
      default:
        unfollowed(frame, node);
        this.node(node.body, [state], apart(frame));
        return either([state]);
    }
  }

  private list(statements: readonly Statement[], states: States, frame: Frame): Outcome {
    let outcome = either(states);
    let last = states;
    for (const { command, background } of statements) {
      const now = afterAny(outcome);
      if (now.length > 0) last = now;
      if (background || statements.length > 1) frame.printed.push(COMPUTED);
      const { inJob } = frame.findings;
      if (background) frame.findings.inJob = true;
      const after = this.maybe(command, now, last, background ? apart(frame) : frame);
      frame.findings.inJob = inJob;
      outcome = background ? either(now.map((state) => withValues(state, ["!"], NUMBER))) : after;
    }
    return outcome;
  }

  /** Code that seems never to run is judged all the same, but leads nowhere. */
  private maybe(node: Node, states: States, otherwise: States, frame: Frame): Outcome {
    if (states.length > 0) return this.node(node, states, frame);
    frame.printed.push(COMPUTED);
    this.node(node, otherwise, apart(frame));
    return NEVER;
  }

  private chain({ commands, operators }: AndOr, state: State, frame: Frame): Outcome {
    let outcome: Outcome = { ok: [state], failed: [] };
    for (const [index, command] of commands.entries()) {
      const { ok, failed } = outcome;
      const [runs, skips] = operators[index - 1] === "||" ? [failed, { ok, failed: [] }] : [ok, { ok: [], failed }];
      outcome = joined(this.maybe(command, runs, [state], frame), skips);
    }
    return outcome;
  }

  private pipeline({ commands, prefixes, operators }: Pipeline, state: State, frame: Frame): Outcome {
    if (commands.length === 1) {
      const outcome = this.node(commands[0]!, [state], frame);
      return prefixes.some(({ type }) => type === "Negation") ? either(afterAny(outcome)) : outcome;
    }
    let input: Stream | undefined;
    for (const [index, command] of commands.entries()) {
      // Where several commands share an input, nobody knows how much of it each one gets.
      const stage = apart(frame, command.type === "Command" ? input : undefined);
      this.node(command, [state], stage);
      input = operators[index] === "|&" ? COMPUTED : outputOf(stage);
    }
    frame.printed.push(input ?? "");
    return either([state]);
  }

  private branches(node: If, state: State, frame: Frame): Outcome {
    const taken: States[] = [];
    let untaken: States = [state];
    for (const { clause, then } of [node, ...node.elif]) {
      const { ok, failed } = this.maybe(clause, untaken, [state], frame);
      taken.push(afterAny(this.maybe(then, ok, [state], frame)));
      untaken = failed;
    }
    return either(union(...taken, node.else ? afterAny(this.maybe(node.else, untaken, [state], frame)) : untaken));
  }

  private forEach({ name, wordlist, body }: For, state: State, frame: Frame): Outcome {
    const values = wordlist?.flatMap((word) => expandWord(word, state, frame)) ?? state.args ?? [SPLIT];
    const set = (each: State, value: string): State => assign(each, name.value, value, frame.findings);
    if (values.length === 0 || values.some((value) => value.includes(SPLIT))) {
      return this.repeat(state, frame, (start, inner) => afterAny(this.node(body, [set(start, COMPUTED)], inner)));
    }
    // The order of a glob's matches depends on the locale, so any of them may come after any other.
    if (values.some((value) => frame.findings.globbed.has(value))) {
      const forget = (each: State): State => ({
        ...each,
        values: new Map([...each.values].filter(([key]) => key !== name.value)),
      });
      return this.repeat(forget(state), frame, (start, inner) =>
        union(...values.map((value) => afterAny(this.node(body, [set(start, value)], inner)).map(forget))),
      );
    }
    let states: States = [state];
    let jumped: States = [];
    for (const value of values) {
      const loop: State[] = [];
      const started = union(states.map((each) => set(each, value)));
      states = union(afterAny(this.maybe(body, started, [set(state, value)], { ...frame, loop })), loop);
      jumped = union(jumped, loop);
    }
    return either(union(states, jumped));
  }

  /** Goes round until that teaches nothing new, forgetting each time what a round changes. */
  private repeat(state: State, frame: Frame, round: (start: State, frame: Frame) => States): Outcome {
    for (let start = state; ;) {
      const loop: State[] = [];
      const { unsettledCount } = frame.findings;
      const next = [...round(start, { ...frame, loop }), ...loop].reduce(merge, start);
      if (isSame(next, start) && unsettledCount === frame.findings.unsettledCount) return either([start]);
      start = next;
    }
  }

  private calculate(node: SyntaxNode, expression: ArithmeticExpression | undefined, state: State, frame: Frame): State {
    const assigned = checkArithmetic(expression, state, frame, textOf);
    if (!assigned) unfollowed(frame, node);
    return (assigned ?? []).reduce((each, name) => assign(each, name, NUMBER, frame.findings), state);
  }
}

/** For a subshell: what it prints is its own, and it cannot jump out. */
function apart(frame: Frame, input?: Stream, source = frame.source, inSubstitution = frame.inSubstitution): Frame {
  const { findings, analysers, depth, subshell } = frame;
  return { findings, analysers, depth, subshell, source, input, inSubstitution, printed: [] };
}

function outputOf({ printed }: Frame): Stream {
  return printed.length === 1 ? printed[0]! : printed.length === 0 ? "" : COMPUTED;
}

function tooDeep(): Error {
  return new Error(`it is nested more than ${MAX_NESTING} deep`);
}
