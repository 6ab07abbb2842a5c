import type { FilePath } from "../../policy/effects";
import { COMPUTED } from "../../policy/words";
import type { Site } from "../call";
import { mayBeSecret } from "../variables";
import { ANY_TEXT, ANYTHING, textOf, texts, type Value } from "./values";

/** One state that the script may be in. */
export interface State {
  readonly folder: FilePath | undefined;
  /** Where `Pop-Location` goes. */
  readonly pushed?: Pick<State, "folder" | "pushed">;
  readonly values: ReadonlyMap<string, Value>;
  readonly environment: ReadonlyMap<string, string>;
}

export interface Outcome {
  readonly ok: readonly State[];
  readonly failed: readonly State[];
}

export interface Frame {
  readonly site: Site;
  readonly unsettled: ReadonlySet<string>;
  /** Inside a loop, a block, parentheses or a longer pipeline, where a change of folder is not followed. */
  readonly isInner: boolean;
  /** What `$_` is. */
  readonly item?: Value;
}

const HARMLESS_TO_READ = /^(true|false|\?|lastexitcode|matches|pid|psversiontable|is(windows|linux|macos))$/;
const HARMLESS_TO_SET = /^(null|(erroraction|progress|warning|verbose|information)preference)$/;
/** PowerShell sets these itself, or acts on them. */
const RESERVED =
  /^(_|\?|ps.*|.*(preference|view|limit|encoding)|maximum.*count|log.*event|ofs|home|pwd|args|input|this|foreach|switch|error|host|matches|pid|profile|shellid|true|false|lastexitcode|stacktrace|executioncontext|myinvocation|consolefilename|nestedpromptlevel|enabledexperimentalfeatures|is(windows|linux|macos|coreclr))$/;
const STEERING_ENVIRONMENT = /^(PS.*|HOME.*|USERPROFILE|PATHEXT|COMSPEC|.*_PROXY)$/i;
const WINDOWS_FOLDER = /^((LOCAL)?APPDATA|PROGRAM(FILES(\(X86\))?|DATA)|SYSTEM(ROOT|DRIVE)|WINDIR|COMPUTERNAME)$/;

export function afterAny({ ok, failed }: Outcome): State[] {
  return [...new Set([...ok, ...failed])];
}

export function readVariable(name: string, state: State, frame: Frame): Value {
  const { findings } = frame.site;
  const { home, platform } = findings.resolver;
  const variable = environmentName(name, frame);
  if (variable !== undefined) {
    const set = state.environment.get(variable);
    if (set !== undefined) return set === "" ? ANY_TEXT : texts(set);
    if (variable === (platform.windows ? "USERPROFILE" : "HOME")) return texts(home.spelled);
    if (mayBeSecret(variable) && !WINDOWS_FOLDER.test(variable)) findings.environment(variable);
    return ANY_TEXT;
  }
  if (name === "null") return texts();
  if (name === "home") return texts(home.spelled);
  if (name === "pwd") return texts(state.folder?.spelled ?? COMPUTED);
  if (HARMLESS_TO_READ.test(name)) return ANY_TEXT;
  if (frame.unsettled.has(name)) return ANYTHING;
  const value = name === "_" || name === "psitem" ? frame.item : state.values.get(name);
  if (!value) findings.opaque(`uses $${name}, which the line does not set`);
  return value ?? ANYTHING;
}

export function assign(name: string, value: Value, state: State, frame: Frame): State {
  const { findings } = frame.site;
  if (HARMLESS_TO_SET.test(name)) return state;
  findings.spend(1 + ((state.values.size + state.environment.size) >> 4));
  const variable = environmentName(name, frame);
  if (variable === undefined ? RESERVED.test(name) : frame.isInner || STEERING_ENVIRONMENT.test(variable)) {
    findings.opaque(`sets $${name}, whose effects Assent cannot tell`);
  }
  if (variable === undefined) return { ...state, values: new Map(state.values).set(name, value) };
  return { ...state, environment: new Map(state.environment).set(variable, textOf(value)) };
}

function environmentName(name: string, { site }: Frame): string | undefined {
  if (!name.startsWith("env:")) return undefined;
  return site.findings.resolver.platform.windows ? name.slice(4).toUpperCase() : name.slice(4);
}
