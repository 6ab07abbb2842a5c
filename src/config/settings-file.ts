import {
  findNodeAtLocation,
  getNodeValue,
  parseTree,
  printParseErrorCode,
  visit,
  type Node,
  type ParseError,
} from "jsonc-parser";
import { nearest } from "../policy/near-names";
import { isRecord } from "../base/records";
import type { KeyPath, ParsedFile } from "./layers";

const PREFIX = /^assent\./i;
const RESTRICTING = /^(.*?)(deny|ask|policies|permissions(deny|ask)?|approval)$/;
const MAX_DEPTH = 100;

/**
 * The `assent.*` settings of a `settings.json` or `.code-workspace` file. Throws on a syntax error, where VS Code would
 * go on with a part: the lost part may hold a deny rule.
 */
export function parseSettings(text: string, file: string): ParsedFile & { nodeAt(path: KeyPath): Node | undefined } {
  const tree = parseJsonObject(text, file);
  const fault = (offset: number, cause: string): Error => faultAt(text, file, offset, cause);
  const top = properties(tree);
  const holder = file.endsWith(".code-workspace") ? top.find(([key]) => key === "settings")?.[1] : tree;
  const settings = properties(holder);
  const stray = tree && strayIn(tree, holder);
  if (stray) {
    const place = holder === tree ? "at the top of the file" : 'under "settings"';
    const cause = `${JSON.stringify(stray[0].slice(0, 100))} is not read, so nothing under it is enforced.`;
    throw fault(stray[1].offset, `${cause} Write a key such as "assent.deny", ${place}.`);
  }
  const nodes = new Map<string, Node>();
  const values = Object.create(null) as Record<string, unknown>;
  for (const [key, node] of settings) {
    const own = key.toLowerCase() === "assent" ? properties(node) : PREFIX.test(key) ? [[key, node] as const] : [];
    for (const [written, value] of own) {
      const name = written.replace(PREFIX, "");
      if (name.split(".").length > MAX_DEPTH) throw fault(value.offset, "its name has too many dots.");
      const twice = repeatedIn(value);
      if (twice) throw fault(twice[1].offset, `${twice[0]} is set twice. Merge the two.`);
      if (!place(values, name.split("."), getNodeValue(value)))
        throw fault(value.offset, `assent.${name} is set twice. Merge the two.`);
      nodes.set(name, value);
    }
  }
  const nodeAt = (path: KeyPath): Node | undefined => {
    const depth = path.findIndex((_, index) => nodes.has(path.slice(0, index + 1).join("."))) + 1;
    const outer = nodes.get(path.slice(0, depth).join("."));
    return outer && (findNodeAtLocation(outer, path.slice(depth)) ?? nodeAt(path.slice(0, -1)));
  };
  // Found once, as the lint may ask for the line of every rule.
  let breaks: number[] | undefined;
  const lineOf = (path: KeyPath): number | undefined => {
    const node = nodeAt(path);
    breaks ??= Array.from(text.matchAll(/\r\n?|\n/g), ({ index }) => index);
    return node && breaks.findLastIndex((at) => at < node.offset) + 2;
  };
  return { values, lineOf, nodeAt, style: "settings" };
}

/** JSON with comments. Returns nothing for an empty file, and throws on a syntax error. */
export function parseJsonObject(text: string, file: string): Node | undefined {
  checkDepth(text, file);
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (errors[0]) {
    const { error, offset, length } = errors[0];
    const cause = printParseErrorCode(error).replace(/(?<=.)[A-Z]/g, " $&");
    const near = length > 0 ? ` at ${JSON.stringify(text.slice(offset, offset + Math.min(length, 30)))}` : "";
    throw faultAt(text, file, offset, `${cause.toLowerCase()}${near}.`);
  }
  if (tree && tree.type !== "object") throw faultAt(text, file, tree.offset, "settings are an object, in { }.");
  return tree;
}

/** The same, as plain values. */
export function jsonValues(text: string, file: string): Record<string, unknown> {
  const tree = parseJsonObject(text, file);
  return tree ? (getNodeValue(tree) as Record<string, unknown>) : {};
}

/** The parser, and all that reads its tree, would run out of stack. */
function checkDepth(text: string, file: string): void {
  let depth = 0;
  const enter = (offset: number): void => {
    if (++depth > MAX_DEPTH) throw faultAt(text, file, offset, `it is nested more than ${MAX_DEPTH} deep.`);
  };
  const leave = (): void => void depth--;
  visit(text, { onObjectBegin: enter, onArrayBegin: enter, onObjectEnd: leave, onArrayEnd: leave });
}

function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split(/\r\n?|\n/).length;
}

export function faultAt(text: string, file: string, offset: number, cause: string): Error {
  return new Error(`${file}, line ${lineAt(text, offset)}: ${cause}`);
}

/** `assent.approval.timeout` is a key of `assent.approval`. Returns false where something is there already. */
function place(values: Record<string, unknown>, [key = "", ...rest]: string[], value: unknown): boolean {
  if (rest.length > 0) {
    const inner = (values[key] ??= Object.create(null) as unknown);
    return isRecord(inner) && place(inner, rest, value);
  }
  if (key in values) return false;
  values[key] = value;
  return true;
}

/** A key that seems meant to restrict, but is misspelt before its dot, or stands outside `holder`. */
function strayIn(node: Node, holder: Node | undefined): readonly [string, Node] | undefined {
  for (const [key, value] of properties(node)) {
    const isRead = PREFIX.test(key) || (key.toLowerCase() === "assent" && /^(object|null)$/.test(value.type));
    if (node === holder && isRead) continue;
    const letters = key.toLowerCase().replace(/[^a-z]/g, "");
    const inner = properties(value).map(([name]) => name.toLowerCase());
    const prefix =
      RESTRICTING.exec(letters)?.[1] ?? (inner.some((name) => RESTRICTING.test(name)) ? letters : undefined);
    // Without a prefix, only among the settings themselves: deeper down it is another extension's key.
    const isOurs = prefix === "" ? node === holder : prefix !== undefined && nearest(prefix, ["assent"]) !== undefined;
    const mayHoldRules = value.children !== undefined || String(value.value).includes("(") || prefix === "assent";
    if ((isOurs && mayHoldRules) || (node === holder && letters === "assent")) return [key, value];
    const deeper = [value, ...(value.type === "array" ? value.children! : [])].map((each) => strayIn(each, holder));
    const found = deeper.find(Boolean);
    if (found) return found;
  }
  return undefined;
}

function repeatedIn(node: Node): readonly [string, Node] | undefined {
  const seen = new Set<string>();
  const own = properties(node).find(([key]) => seen.size === seen.add(key).size);
  return own ?? node.children?.map(repeatedIn).find(Boolean);
}

function properties(node: Node | undefined): (readonly [string, Node])[] {
  if (node?.type !== "object") return [];
  return (node.children ?? []).map(({ children }) => [children![0]!.value as string, children![1]!] as const);
}
