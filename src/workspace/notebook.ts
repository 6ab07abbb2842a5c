import { createHash } from "node:crypto";
import { type Node, parseTree } from "jsonc-parser";
import { orUndefined } from "../base/errors";
import { usualEnding, withLineFeeds } from "./line-endings";

interface Cell {
  readonly cell_type: string;
  readonly source: string | string[];
  readonly outputs?: readonly Output[];
}

interface Output {
  readonly text?: string | string[];
  readonly data?: Record<string, unknown>;
  readonly ename?: string;
  readonly evalue?: string;
}

interface Notebook {
  readonly cells: readonly Cell[];
  readonly nbformat_minor?: number;
}

/** A cell as the readable form has it. `index` is its place in the notebook, unless it is new. */
interface Section {
  readonly index?: number;
  readonly type: string;
  readonly source: string;
}

const HEADER = /^<<< (?:cell (\d+)|new cell): (code|markdown|raw) >>>$/;
const TYPES = ["code", "markdown", "raw"];
const MAX_OUTPUT_LENGTH = 2000;
export const EMPTY_NOTEBOOK = '{\n "cells": [],\n "metadata": {},\n "nbformat": 4,\n "nbformat_minor": 5\n}\n';
export const NOTEBOOK_HELP =
  "A notebook (.ipynb) is read and changed as cells, not as JSON: each starts with a line such as " +
  "`<<< cell 2: code >>>`. Add one with `<<< new cell: code >>>` (or markdown, raw); remove one with its first line.";

export function isNotebookPath(path: string): boolean {
  return path.toLowerCase().endsWith(".ipynb");
}

function parseNotebook(json: string): Notebook | undefined {
  return orUndefined(() => {
    const notebook = JSON.parse(json) as Notebook;
    const isCell = ({ cell_type, source }: Cell): boolean =>
      TYPES.includes(cell_type) && [source].flat().every((line) => typeof line === "string");
    return notebook.cells.every(isCell) ? notebook : undefined;
  });
}

function joined(lines: unknown): string {
  const texts = [lines].flat().filter((line) => typeof line === "string");
  return withLineFeeds(texts.join(""));
}

/** A line of a cell that could pass for a header gets a backslash. */
function section(header: string, body: string): string {
  return `<<< ${header} >>>\n${body.replace(/(?<=^|\n)(?=\\*<<< )/g, "\\")}\n`;
}

/** The readable form, or nothing where the file is not a well-formed notebook. */
export function cellsOf(path: string, json: string | undefined): string | undefined {
  if (json === undefined || !isNotebookPath(path)) return undefined;
  return parseNotebook(json)
    ?.cells.map(({ cell_type, source }, index) => section(`cell ${index + 1}: ${cell_type}`, joined(source)))
    .join("");
}

export function outputsOf(json: string): string {
  const describe = ({ text, data, ename, evalue }: Output): string =>
    joined(text ?? data?.["text/plain"] ?? (ename ? [ename, ": ", evalue] : `[${Object.keys(data ?? {}).join(", ")}]`));
  const sections = parseNotebook(json)?.cells.map(({ outputs }, index) => {
    const text = [outputs ?? []]
      .flat()
      .map((output) => describe(output ?? {}).trimEnd())
      .join("\n");
    const shown = text.length > MAX_OUTPUT_LENGTH ? `${text.slice(0, MAX_OUTPUT_LENGTH)}[cut short]` : text;
    return text === "" ? "" : section(`output of cell ${index + 1}, read-only`, shown);
  });
  return sections?.join("") ?? "";
}

function parseSections(cells: string, count: number): Section[] {
  const seen = new Set<number>();
  const parts = withLineFeeds(cells).split(/(?<=\n)(?=<<< )/);
  return parts
    .filter((part) => part.trim() !== "")
    .map((part) => {
      const [header = "", ...lines] = part.replace(/\n$/, "").split("\n");
      const [, number, type] = HEADER.exec(header) ?? [];
      if (!type) throw new Error(`The notebook would have text that is in no cell. ${NOTEBOOK_HELP}`);
      const source = lines.map((line) => line.replace(/^\\(?=\\*<<< )/, "")).join("\n");
      if (number === undefined) return { type, source };
      const index = Number(number) - 1;
      if (index < 0 || index >= count || seen.has(index)) {
        throw new Error(`The notebook has no cell ${number}, or it is named twice. ${NOTEBOOK_HELP}`);
      }
      seen.add(index);
      return { index, type, source };
    });
}

/** Of a repeated key, the last: the one that `JSON.parse` and Jupyter read. */
function valueIn({ children = [] }: Node, key: string): Node {
  return children.findLast((property) => property.children![0]!.value === key)!.children![1]!;
}

/** `json` with the cells of the readable form. Only the bytes of what differs are touched. */
export function withCells(json: string, cells: string): string {
  const notebook = parseNotebook(json)!;
  const list = valueIn(parseTree(json)!, "cells");
  const nodes = list.children ?? [];
  const ending = usualEnding(json.trim()) ?? "";
  const unit = /\n([ \t]+)"/.exec(json)?.[1] ?? "";
  const lineAt = (depth: number): string => ending + unit.repeat(depth);
  const print = (value: unknown, depth: number): string =>
    JSON.stringify(value, null, unit).replaceAll("\n", lineAt(depth));
  const whole = createHash("sha256").update(json);
  const end = (node: Node): number => node.offset + node.length;

  const texts = parseSections(cells, nodes.length).map(({ index = -1, type, source }, place) => {
    const [cell, node] = [notebook.cells[index], nodes[index]];
    const lines = source === "" ? [] : source.split(/(?<=\n)/);
    if (!cell || !node || cell.cell_type !== type) {
      // Cells have ids from format 4.5 on, and may not have them before.
      const seed = whole.copy().update(`${place}${source}`);
      const id = (notebook.nbformat_minor ?? 0) >= 5 ? seed.digest("hex").slice(0, 8) : undefined;
      const [execution_count, outputs] = type === "code" ? [null, []] : [];
      const fresh = { cell_type: type, execution_count, id, metadata: {}, outputs, source: lines };
      const { id: keptId = id, metadata = {} } = (cell ?? {}) as Partial<typeof fresh>;
      return print({ ...fresh, id: keptId, metadata }, 2);
    }
    if (joined(cell.source) === source) return json.slice(node.offset, end(node));
    const old = valueIn(node, "source");
    const value = print(typeof cell.source === "string" ? source : lines, 3);
    return json.slice(node.offset, old.offset) + value + json.slice(end(old), end(node));
  });

  const [first, last] = [nodes[0], nodes.at(-1)];
  if (!first || !last || texts.length === 0) {
    const inner = texts.length === 0 ? "" : lineAt(2) + texts.join(`,${lineAt(2)}`) + lineAt(1);
    return `${json.slice(0, list.offset)}[${inner}]${json.slice(end(list))}`;
  }
  const gapBefore = (place: number): string =>
    nodes[place] ? json.slice(end(nodes[place - 1]!), nodes[place].offset) : `,${lineAt(2)}`;
  const inner = texts.map((text, place) => (place === 0 ? text : gapBefore(place) + text)).join("");
  return json.slice(0, first.offset) + inner + json.slice(end(last));
}
