import { COMPUTED, isComputed, isUnknown, SPLIT, withDigits } from "../../policy/words";
import type { Stream } from "../call";
import { changeFolder } from "./change-folder";
import { checkTest } from "./conditions";
import { assign, NAME, type Frame } from "./frame";
import { valueOf } from "./parameters";
import { either, isNumber, NEVER, type Outcome, type State } from "./state";

/** Returns nothing where it leaves the shell as it was. */
type Builtin = (args: readonly string[], state: State, frame: Frame) => Outcome | void;

const SAFE_SET = /^([-+][euxv]*o?|errexit|nounset|pipefail|xtrace)$/;

function unfollowed({ findings }: Frame, name: string): void {
  findings.opaque(`uses ${name} in a way whose effects Assent cannot tell`);
}

function prints(output: (args: readonly string[], state: State) => Stream): Builtin {
  return (args, state, frame) => void frame.printed.push(output(args, state));
}

/** Builtins that take only words of this form, and then do nothing that matters. */
function taking(name: string, form: RegExp): Builtin {
  return (args, _, frame) => {
    if (!args.every((arg) => form.test(withDigits(arg)))) unfollowed(frame, name);
    frame.printed.push(COMPUTED);
  };
}

function declaring(name: "export" | "local" | "declare" | "readonly"): Builtin {
  return (args, state, frame) => {
    const { findings, caller } = frame;
    if (args.length === 0) findings.environment();
    // After `readonly`, and `local` outside a function, the next assignment would not do what it says.
    if (name === "readonly" || (name === "local" && !caller)) unfollowed(frame, name);
    let after = state;
    for (const arg of args) {
      const [, variable, value] = /^(\w+)(?:=(.*))?$/s.exec(arg) ?? [];
      if (variable === undefined || arg.includes(SPLIT) || value?.startsWith("(")) return unfollowed(frame, name);
      if (name !== "export") caller?.locals.add(variable);
      // Without a value, it keeps the one that it has, but for a local one, which may not.
      const kept = value ?? valueOf(variable, after, frame) + (name === "export" ? "" : COMPUTED);
      after = assign(after, variable, kept, findings, name === "export");
    }
    return either([after]);
  };
}

const read: Builtin = (args, state, frame) => {
  let start = 0;
  while (/^-([rs]+|[rs]*d)$/.test(args[start] ?? "")) start += args[start]!.endsWith("d") ? 2 : 1;
  const names = args.slice(start);
  if (args.some((arg) => arg.includes(SPLIT))) unfollowed(frame, "read");
  const assigned = names.length > 0 ? names : ["REPLY"];
  return either([assigned.reduce((each, name) => assign(each, name, COMPUTED, frame.findings), state)]);
};

const jump: Builtin = (args, state, frame) => {
  if (args.length > 0 || !frame.loop) return unfollowed(frame, "break or continue");
  frame.loop.push(state);
  return NEVER;
};

const printf: Builtin = (args, _, frame) => {
  const [format = ""] = args[0] === "--" ? args.slice(1) : args;
  // `-v` and `%n` assign to a variable.
  if ((args[0] !== "--" && format.startsWith("-v")) || isUnknown(format) || /%[^a-zA-Z%]*[hjlLtz]*n/.test(format))
    unfollowed(frame, "printf");
  frame.printed.push(COMPUTED);
};

export const BUILTINS: ReadonlyMap<string, Builtin> = new Map<string, Builtin>([
  [":", () => undefined],
  ["true", () => undefined],
  ["false", () => undefined],
  [
    "echo",
    prints((args) =>
      args.some((arg) => /^-[neE]+$|\\/.test(arg) || isUnknown(arg)) ? COMPUTED : `${args.join(" ")}\n`,
    ),
  ],
  ["pwd", prints((args, { folder }) => (args.length === 0 && folder ? `${folder.spelled}\n` : COMPUTED))],
  ["type", prints(() => COMPUTED)],
  ["printf", printf],
  ["cd", changeFolder],
  [
    "pushd",
    (args, state, frame) => changeFolder(args.length === 1 && !args[0]!.startsWith("+") ? args : ["-"], state, frame),
  ],
  ["popd", (_, state, frame) => changeFolder(["-"], state, frame)],
  ["test", checkTest],
  ["[", (args, state, frame) => checkTest(args.at(-1) === "]" ? args.slice(0, -1) : args, state, frame)],
  ["export", declaring("export")],
  ["local", declaring("local")],
  ["declare", declaring("declare")],
  ["readonly", declaring("readonly")],
  ["read", read],
  [
    "unset",
    (args, state, frame) => {
      if (args.some((name) => !NAME.test(name) || state.functions.has(name)) || frame.caller)
        return unfollowed(frame, "unset");
      return either([args.reduce((each, name) => assign(each, name, "", frame.findings), state)]);
    },
  ],
  [
    "set",
    (args, state, frame) => {
      if (args.length === 0) return frame.findings.environment();
      const isOption = (arg: string, at: number): boolean =>
        SAFE_SET.test(arg) && arg.length > 1 && /^[-+]/.test(arg) !== /^[-+].*o$/.test(args[at - 1] ?? "");
      if (!args.every(isOption)) unfollowed(frame, "set");
      frame.printed.push(COMPUTED);
      return either([state]);
    },
  ],
  [
    "shift",
    (args, state) =>
      either([
        { ...state, args: args.length === 0 && !state.args?.some(isComputed) ? state.args?.slice(1) : undefined },
      ]),
  ],
  ["wait", taking("wait", /^[%\d]+$/)],
  ["disown", taking("disown", /^[%\d]+$/)],
  ["jobs", taking("jobs", /^-[lprs]+$/)],
  ["hash", taking("hash", /^-r$/)],
  ["break", jump],
  ["continue", jump],
  [
    "return",
    (_, state, frame) => {
      frame.caller?.returns.push(state);
    },
  ],
  ["exit", (args) => (args.every((arg, at) => at === 0 && isNumber(arg)) ? NEVER : undefined)],
]);

/** They change what later words mean, or run code at another time. */
export const UNFOLLOWED = new Set(
  "alias unalias shopt trap enable let typeset mapfile readarray getopts bind complete compgen compopt fc history umask ulimit coproc suspend caller dirs".split(
    " ",
  ),
);
