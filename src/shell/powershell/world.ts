import type { FilePath } from "../../policy/effects";
import { COMPUTED } from "../../policy/words";
import type { Site } from "../call";
import { mayBeSecret } from "../variables";
import { ANY_TEXT, ANYTHING, textOf, texts, type Value } from "./values";

/** One state that the script may be in. */
export interface World {
  readonly folder: FilePath | undefined;
  /** Where `Pop-Location` goes. */
  readonly pushed?: Pick<World, "folder" | "pushed">;
  readonly values: ReadonlyMap<string, Value>;
  readonly environment: ReadonlyMap<string, string>;
}

export interface Outcome {
  readonly ok: readonly World[];
  readonly failed: readonly World[];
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

export function afterAny({ ok, failed }: Outcome): World[] {
  return [...new Set([...ok, ...failed])];
}

export function readVariable(name: string, world: World, frame: Frame): Value {
  const { findings } = frame.site;
  const { home, platform } = findings.resolver;
  const variable = environmentName(name, frame);
  if (variable !== undefined) {
    const set = world.environment.get(variable);
    if (set !== undefined) return set === "" ? ANY_TEXT : texts(set);
    if (variable === (platform.windows ? "USERPROFILE" : "HOME")) return texts(home.spelled);
    if (mayBeSecret(variable) && !WINDOWS_FOLDER.test(variable)) findings.environment(variable);
    return ANY_TEXT;
  }
  if (name === "null") return texts();
  if (name === "home") return texts(home.spelled);
  if (name === "pwd") return texts(world.folder?.spelled ?? COMPUTED);
  if (HARMLESS_TO_READ.test(name)) return ANY_TEXT;
  if (frame.unsettled.has(name)) return ANYTHING;
  const value = name === "_" || name === "psitem" ? frame.item : world.values.get(name);
  if (!value) findings.opaque(`uses $${name}, which the line does not set`);
  return value ?? ANYTHING;
}

export function assign(name: string, value: Value, world: World, frame: Frame): World {
  const { findings } = frame.site;
  if (HARMLESS_TO_SET.test(name)) return world;
  findings.spend(1 + ((world.values.size + world.environment.size) >> 4));
  const variable = environmentName(name, frame);
  if (variable === undefined ? RESERVED.test(name) : frame.isInner || STEERING_ENVIRONMENT.test(variable)) {
    findings.opaque(`sets $${name}, whose effects Assent cannot tell`);
  }
  if (variable === undefined) return { ...world, values: new Map(world.values).set(name, value) };
  return { ...world, environment: new Map(world.environment).set(variable, textOf(value)) };
}

function environmentName(name: string, { site }: Frame): string | undefined {
  if (!name.startsWith("env:")) return undefined;
  return site.findings.resolver.platform.windows ? name.slice(4).toUpperCase() : name.slice(4);
}
