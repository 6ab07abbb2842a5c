import { closest, distance } from "fastest-levenshtein";
import { BUILT_IN_TOOLS, WRITING_TOOLS } from "./tool-names";

/** What other agents, and the forms of rules, call the built-in tools. */
const OTHER_NAMES: ReadonlyMap<string, readonly string[]> = new Map([
  ...["bash", "run", "shell", "exec", "execute", "terminal", "runcommand", "runshellcommand"].map(
    (name) => [name, ["execute_command"]] as const,
  ),
  ...["write", "edit", "multiedit", "createfile"].map((name) => [name, WRITING_TOOLS] as const),
  ...["delete", "removefile"].map((name) => [name, ["delete_file"]] as const),
  ...["fetch", "send"].map((name) => [name, ["web_fetch", "scrape_page", "crawl"]] as const),
  ["read", ["read_file", "grep"]],
]);

const sorted = (text: string): string => [...text].sort().join("");

/** The name that this one is a typing error away from. */
export function nearest(name: string, names: readonly string[]): string | undefined {
  if (name.length > 100) return undefined;
  if (names.includes(name)) return name;
  const found = names.find((each) => sorted(each) === sorted(name)) ?? closest(name, names);
  return isSlip(name, found) ? found : undefined;
}

/** One edit apart, or two where `written` has over `short` letters. Two letters that changed places count twice. */
export function isSlip(written: string, name: string, short = 5): boolean {
  return distance(written, name) <= (written.length > short || sorted(name) === sorted(written) ? 2 : 1);
}

/** The tools that a lower-case name in a restriction may be a slip for. */
export function toolsMeant(name: string): readonly string[] {
  if (name.startsWith("mcp__")) return [name.slice(5).replace(/__|$/, (found) => (found ? "_" : "_*"))];
  if (BUILT_IN_TOOLS.includes(name) || name.includes("*")) return [];
  const plain = (text: string): string => text.replace(/[_-]/g, "");
  const other = OTHER_NAMES.get(plain(name));
  if (other) return other;
  const near = nearest(plain(name), [...BUILT_IN_TOOLS.map(plain), "bash"]);
  return near === "bash" ? ["execute_command"] : BUILT_IN_TOOLS.filter((tool) => plain(tool) === near);
}
