import type { PlatformFacts } from "../../policy/places";
import type { Program, Table } from "../program";
import { lookUp } from "../program-spec";
import { C } from "./c";
import { CONTAINERS } from "./containers";
import { DOTNET } from "./dotnet";
import { FILES } from "./files";
import { FORGE } from "./forge";
import { GIT } from "./git";
import { GO } from "./go";
import { needing } from "./group";
import { JAVASCRIPT } from "./javascript";
import { JVM } from "./jvm";
import { NETWORK } from "./network";
import { PYTHON } from "./python";
import { RUBY } from "./ruby";
import { RUST } from "./rust";
import { SEARCH } from "./search";
import { SWIFT } from "./swift";
import { SYSTEM } from "./system";
import { TASKS } from "./tasks";
import { TEXT } from "./text";
import { WINDOWS } from "./windows";
import { WRAPPERS } from "./wrappers";

/** On Windows these names are cmdlets, or other programs altogether, such as `find` and `sort`. */
const UNIX: readonly Table[] = [FILES, TEXT, SYSTEM, WRAPPERS];
const PORTABLE: readonly Table[] = [
  ...[WINDOWS, SEARCH, GIT, needing("network", FORGE), NETWORK, needing("containers", CONTAINERS), TASKS],
  ...[JAVASCRIPT, PYTHON, GO, RUST, JVM, DOTNET, RUBY, SWIFT, C],
];

export const TABLES = [...UNIX, ...PORTABLE];

const ON_UNIX = Object.assign({}, ...TABLES) as Table;
const ON_WINDOWS = Object.assign({ "bash sh env sudo xargs timeout": { power: "exact" } }, ...PORTABLE) as Table;

export function programNamed(name: string, { windows }: PlatformFacts): Program | undefined {
  const table = windows ? ON_WINDOWS : ON_UNIX;
  // `python3.12` and `gcc-14` are `python3` and `gcc`.
  return lookUp(table, name) ?? lookUp(table, name.replace(/[.-]\d+$/, ""));
}
