import { readFileSync, statSync } from "node:fs";
import { getNodeValue, parseTree, printParseErrorCode, type Node, type ParseError } from "jsonc-parser";
import { hasCode, messageOf } from "../policy/errors";
import type { SettingsLayer } from "./layers";

const MAX_BYTES = 8_000_000;
const PREFIX = /^assent\./i;

export type ParsedSettings = Pick<SettingsLayer, "values" | "lineOf">;

/** The `assent.*` settings of a `settings.json` or `.code-workspace` file; none where there is no such file. */
export function readSettingsFile(file: string): ParsedSettings {
  let bytes: Buffer;
  try {
    const stats = statSync(file);
    if (!stats.isFile() || stats.size > MAX_BYTES) throw new Error("it is not a file of at most 8 MB");
    bytes = readFileSync(file);
  } catch (error) {
    if (hasCode(error, "ENOENT", "ENOTDIR")) return { values: {} };
    throw new Error(`${file} cannot be read: ${messageOf(error)}`, { cause: error });
  }
  if (bytes.includes(0)) throw new Error(`${file} is not UTF-8 text. Save it as UTF-8.`);
  return parseSettings(new TextDecoder().decode(bytes), file);
}

/** Throws on a syntax error, where VS Code would go on with a part: the lost part may hold a deny rule. */
export function parseSettings(text: string, file: string): ParsedSettings {
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const lineAt = (offset: number): number => text.slice(0, offset).split(/\r\n?|\n/).length;
  const fault = (offset: number, cause: string): Error => new Error(`${file}, line ${lineAt(offset)}: ${cause}`);
  if (errors[0]) {
    const cause = printParseErrorCode(errors[0].error).replace(/(?<=.)[A-Z]/g, " $&");
    throw fault(errors[0].offset, `${cause.toLowerCase()}.`);
  }
  if (tree && tree.type !== "object") throw fault(tree.offset, "settings are an object, in { }.");
  const top = properties(tree);
  const settings = file.endsWith(".code-workspace") ? properties(top.find(([key]) => key === "settings")?.[1]) : top;
  const nodes = new Map<string, Node>();
  for (const [key, node] of settings) {
    const own = key.toLowerCase() === "assent" ? properties(node) : PREFIX.test(key) ? [[key, node] as const] : [];
    for (const [written, value] of own) {
      const name = written.replace(PREFIX, "");
      if (nodes.has(name)) throw fault(value.offset, `assent.${name} is set twice. Merge the two.`);
      nodes.set(name, value);
    }
  }
  return {
    values: Object.fromEntries([...nodes].map(([name, node]) => [name, getNodeValue(node)])),
    lineOf(name, index) {
      const node = nodes.get(name);
      return node && lineAt((node.children?.[index ?? -1] ?? node).offset);
    },
  };
}

function properties(node: Node | undefined): (readonly [string, Node])[] {
  if (node?.type !== "object") return [];
  return (node.children ?? []).map(({ children }) => [children![0]!.value as string, children![1]!] as const);
}
