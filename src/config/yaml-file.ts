import type * as Yaml from "yaml";
import { messageOf } from "../base/errors";
import { isRecord } from "../base/records";
import type { KeyPath, ParsedFile } from "./layers";

const QUOTE_HINT = " A value that starts with @ or *, or holds ': ' or ' #', needs quotes.";
const CAUSES: Partial<Record<Yaml.ErrorCode, string>> = {
  MULTIPLE_DOCS: "It holds a second document, after ---",
  RESOURCE_EXHAUSTION: "It is nested too deeply",
};

/** Loaded on first use, but at once: a decision cannot wait, and most workspaces have no YAML. */
export function yaml(): typeof Yaml {
  // eslint-disable-next-line @typescript-eslint/no-require-imports
  return require("yaml") as typeof Yaml;
}

/** The library's own check compares each key with every other. */
function noteRepeatedKeys(document: Yaml.Document.Parsed): void {
  const { visit, isScalar, YAMLParseError } = yaml();
  visit(document, {
    Map(_, { items }) {
      const seen = new Set<unknown>();
      const keys = items.map(({ key }) => key).filter((key) => isScalar(key));
      const [at] = keys.find(({ value }) => seen.size === seen.add(value).size)?.range ?? [];
      if (at !== undefined)
        document.errors.push(new YAMLParseError([at, at], "DUPLICATE_KEY", "Map keys must be unique"));
    },
  });
}

function documentOf(text: string, file: string, lineCounter: Yaml.LineCounter): Yaml.Document.Parsed {
  try {
    const options = { lineCounter, prettyErrors: false, merge: true, uniqueKeys: false, logLevel: "error" } as const;
    const document = yaml().parseDocument(text, options);
    noteRepeatedKeys(document);
    return document;
  } catch (error) {
    // Every other fault is among the document's errors.
    if (!(error instanceof RangeError)) throw error;
    throw new Error(`${file}: ${CAUSES.RESOURCE_EXHAUSTION}.`, { cause: error });
  }
}

export function parseYaml(text: string, file: string): ParsedFile {
  const { LineCounter, isMap, isNode, isScalar, visit } = yaml();
  const lineCounter = new LineCounter();
  const document = documentOf(text.replace(/\r(?!\n)/g, "\n"), file, lineCounter);
  const [problem] = [...document.errors, ...document.warnings];
  if (problem) {
    const needsQuotes = /BAD_(SCALAR_START|ALIAS)|BLOCK_AS_IMPLICIT_KEY/.test(problem.code);
    const { line } = lineCounter.linePos(problem.pos[0]);
    const written = text.slice(lineCounter.lineStarts[line - 1], lineCounter.lineStarts[line]);
    if (written.includes("\u00a0"))
      throw new Error(`${file}, line ${line}: it holds a no-break space. Type a plain one.`);
    const cause = CAUSES[problem.code] ?? problem.message;
    throw new Error(`${file}, line ${line}: ${cause}.${needsQuotes ? QUOTE_HINT : ""}`);
  }
  let values: unknown;
  try {
    values = document.toJS() ?? {};
  } catch (error) {
    let line = "";
    visit(document, {
      Alias(_, alias) {
        if (!line && !alias.resolve(document)) line = `, line ${lineCounter.linePos(alias.range![0]).line}`;
      },
    });
    throw new Error(`${file}${line}: ${messageOf(error)}.${QUOTE_HINT}`, { cause: error });
  }
  if (!isRecord(values)) throw new Error(`${file}, line 1: it needs keys, such as permissions.`);
  const lineOf = (path: KeyPath): number | undefined => {
    if (path.length === 0) return undefined;
    const parent: unknown = path.length === 1 ? document.contents : document.getIn(path.slice(0, -1), true);
    const key = isMap(parent)
      ? parent.items.find((pair) => isScalar(pair.key) && String(pair.key.value) === path.at(-1))?.key
      : undefined;
    const node: unknown = key ?? document.getIn(path, true);
    return isNode(node) && node.range ? lineCounter.linePos(node.range[0]).line : lineOf(path.slice(0, -1));
  };
  return { values, lineOf, style: "yaml" };
}
