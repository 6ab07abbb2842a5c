import type { Assignment, Command, ParsedScript } from "unbash";
import { COMPUTED, isComputed } from "../../policy/words";
import { addUnderstood, invoke } from "../invoke";
import { isHarmless } from "../variables";
import { BUILTINS, UNFOLLOWED } from "./builtins";
import { assign, parseScript, unfollowed, type Frame } from "./frame";
import { valueOf } from "./parameters";
import { applyRedirects } from "./redirects";
import { assignedText, expandWord, textOf } from "./words";
import { afterAny, either, joined, union, withValues, type Outcome, type ShellFunction, type State } from "./state";

/** What `eval` and a function's call need of the interpreter. */
interface Interpreter {
  script(script: ParsedScript, states: readonly State[], frame: Frame): Outcome;
  node(node: ShellFunction["body"], states: readonly State[], frame: Frame): Outcome;
}

type Variables = readonly (readonly [name: string, value: string])[];

/** One simple command: assignments, words and redirections. */
export function runCommand(node: Command, state: State, frame: Frame, interpreter: Interpreter): Outcome {
  const { findings } = frame;
  const part = frame.source.slice(node.pos, node.end);
  findings.begin(part);
  const words = node.name ? expandWord(node.name, state, frame) : [];
  for (const arg of node.args) {
    if (arg.type === "Assignment") words.push(`${arg.name}=${valueAssigned(arg, state, frame)}`);
    else for (const word of expandWord(arg, state, frame)) words.push(word);
  }
  // Each assignment sees those before it.
  let assigned = state;
  const variables: [string, string][] = [];
  for (const item of node.prefix) {
    if (item.type !== "Assignment") continue;
    const value = valueAssigned(item, assigned, frame);
    variables.push([item.name, value]);
    assigned =
      words.length === 0 ? assign(assigned, item.name, value, findings) : withValues(assigned, [item.name], value);
  }
  // Shells differ on whether a redirection sees the assignments beside it.
  if (variables.length > 0 && node.redirects.length > 0) applyRedirects(node.redirects, assigned, frame);
  const { input, divertsOutput, mayFail, overwritten } = applyRedirects(node.redirects, state, frame);
  findings.begin(part);
  // A substitution among the words may have taken some of the input.
  const isShared = input !== undefined && input === frame.input && /\$\(|`|<\(/.test(part);
  const inner = input === frame.input && !isShared ? frame : { ...frame, input: isShared ? COMPUTED : input };
  const printedBefore = frame.printed.length;
  const outcome = words.length === 0 ? either([assigned]) : runWords(words, variables, state, inner, interpreter, true);
  if (typeof input === "string" && frame.printed[printedBefore] === input)
    for (const file of overwritten) findings.overwrites(file, state.folder, input);
  // What does not say what it prints may print anything, as `pushd` and `$(<file)` do.
  if (divertsOutput || mayFail || frame.printed.length === printedBefore) frame.printed.push(COMPUTED);
  return mayFail ? joined(outcome, { ok: [], failed: [state] }) : outcome;
}

function valueAssigned(node: Assignment, state: State, frame: Frame): string {
  const { name, value, index, append } = node;
  if (index) unfollowed(frame, node);
  if (index) textOf(index, state, frame);
  if (value.type === "Word") return (append ? valueOf(name, state, frame) : "") + assignedText(value, state, frame);
  for (const element of value.elements) {
    if (element.text.startsWith("[")) unfollowed(frame, element);
    expandWord(element, state, frame);
  }
  return COMPUTED;
}

function runWords(
  words: readonly string[],
  variables: Variables,
  before: State,
  frame: Frame,
  interpreter: Interpreter,
  withFunctions: boolean,
): Outcome {
  const { findings, analysers, depth, input } = frame;
  const [name = "", ...args] = words;
  const exported = variables.length === 0 ? before.exported : new Map([...before.exported, ...variables]);
  const site = { findings, analysers, depth, input, folder: before.folder, variables: exported };
  const isFunction = withFunctions && before.functions.has(name);
  const builtin = BUILTINS.get(name);
  const isOwn = isFunction || builtin !== undefined || UNFOLLOWED.has(name) || RUNS_WORDS.test(name);
  if (!isOwn) {
    frame.printed.push(invoke(words, site));
    return either([name === "source" || name === "." ? afterSourcing(before, args[0]) : before]);
  }
  addUnderstood(words, site);
  // The shell's own code sees these variables, and in some shells they outlast the command. Others ask anyway.
  const seen = variables.filter((pair) => isHarmless(...pair)).map(([each]) => each);
  const state = seen.length === 0 ? before : withValues(before, seen, COMPUTED);
  const passesOn = !isFunction && name !== "eval" && builtin === undefined;
  if (
    !passesOn &&
    variables.some(([variable, value]) => !isHarmless(variable, value) && !(name === "read" && variable === "IFS"))
  ) {
    findings.opaque(`sets a variable for ${name}`);
  }
  if (isFunction) return callFunction(state.functions.get(name), args, state, frame, interpreter);
  if (builtin) return builtin(args, state, frame) ?? either([state]);
  if (name === "command" && /^-p?[vV]$/.test(args[0] ?? "")) return either([state]);
  const start = args.findIndex((arg, at) => !arg.startsWith("-") && !/^-[cl]*a$/.test(args[at - 1] ?? ""));
  const operands = start < 0 ? [] : args.slice(start);
  const isScript = name === "eval" || name === "trap";
  const source = (name === "eval" ? operands : operands.slice(0, 1)).join(" ");
  // After a bare `exec`, its redirections hold for the rest of the script.
  if (start !== 0 || !RUNS_WORDS.test(name) || (isScript && isComputed(source)))
    findings.opaque(`uses ${name} in a way whose effects Assent cannot tell`);
  // Even then, restrictions see what it runs.
  if (isScript && !isComputed(source)) {
    const script = parseScript(source, findings);
    if (name === "eval") return interpreter.script(script, [state], { ...frame, source, input: undefined });
    frame.subshell(script, state, { ...frame, source });
  } else if (!isScript && RUNS_WORDS.test(name) && start >= 0) {
    return runWords(operands, variables, state, frame, interpreter, false);
  }
  return either([state]);
}

const RUNS_WORDS = /^(command|builtin|exec|eval)$/;

/** A sourced script may set anything. A virtual environment's is known to leave the folder alone. */
function afterSourcing(state: State, script = ""): State {
  return script.endsWith("/activate") ? state : { ...state, values: new Map(), args: undefined };
}

function callFunction(
  definition: ShellFunction | undefined,
  args: readonly string[],
  state: State,
  frame: Frame,
  interpreter: Interpreter,
): Outcome {
  if (!definition) {
    frame.findings.opaque("calls a function that may or may not be defined");
    return either([state]);
  }
  const caller = { returns: [], locals: new Set<string>() };
  const inner = { ...frame, source: definition.source, caller, loop: undefined, input: undefined };
  const ended = interpreter.node(
    definition.body,
    [{ ...state, args: args.some(isComputed) ? undefined : args }],
    inner,
  );
  const restored = union(afterAny(ended), caller.returns).map((after) => ({
    ...after,
    args: state.args,
    values: new Map([...after.values].filter(([name]) => !caller.locals.has(name))),
    exported: new Map([...after.exported].map(([name, value]) => [name, caller.locals.has(name) ? COMPUTED : value])),
  }));
  return either(restored);
}
