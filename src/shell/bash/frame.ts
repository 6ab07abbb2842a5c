import { parse, type ParsedScript, type SyntaxNode } from "unbash";
import { COMPUTED } from "../../policy/words";
import type { Site, Stream } from "../call";
import type { Findings } from "../findings";
import { mayBeExported, steersTheShell } from "../variables";
import type { State } from "./state";

/** Where in a script the analysis stands. */
export interface Frame extends Pick<Site, "findings" | "analysers" | "depth" | "input"> {
  /** The text that positions refer to. */
  readonly source: string;
  /** Takes what each command prints. */
  readonly printed: Stream[];
  /** Take the states in which `break` or `continue`, and `return`, jump. */
  readonly loop?: State[];
  readonly caller?: { readonly returns: State[]; readonly locals: Set<string> };
  readonly inSubstitution?: boolean;
  /** Analyses a script in a subshell, and returns what it prints. */
  readonly subshell: (script: ParsedScript | undefined, state: State, frame: Frame) => Stream;
}

const MAX_HERE_DOCUMENTS = 300;
const MAX_OPEN_PARENTHESES = 1000;

export const NAME = /^[A-Za-z_]\w*$/;

export function parseScript(source: string, findings: Findings): ParsedScript {
  findings.spend(source.length >> 7);
  // The parser's time grows with the square of the here-documents that one line starts.
  if (
    source.length > 10_000 &&
    source.split(/(?<!\\)\n/).some((line) => line.split("<<").length > MAX_HERE_DOCUMENTS)
  ) {
    throw new Error(`one of its lines has ${MAX_HERE_DOCUMENTS} or more <<; put that text in a file`);
  }
  // It also reads on to the end from each parenthesis that is not closed.
  if (source.length > 10_000 && mostOpen(source) > MAX_OPEN_PARENTHESES)
    throw new Error("it has more than 1,000 ( open at once; put that text in a file");
  // Bash joins the lines first, and the parser takes the name first.
  if (/[$~]\w*(\\+\n)+[^\s\\]/.test(source))
    findings.opaque("splits a name over two lines, so Assent cannot tell what it means");
  return parse(source);
}

function mostOpen(source: string): number {
  let [open, most] = [0, 0];
  for (const char of source) {
    if (char === "(") most = Math.max(most, ++open);
    else if (char === ")" && open > 0) open--;
  }
  return most;
}

export function unfollowed({ findings, source }: Frame, node: SyntaxNode): string {
  findings.opaque(
    `uses shell syntax whose effects Assent cannot tell: ${source.slice(node.pos, node.end).slice(0, 60)}`,
  );
  return COMPUTED;
}

const MAX_VALUE = 1_000_000;

export function assign(state: State, name: string, value: string, findings: Findings, exports = false): State {
  if (!NAME.test(name)) findings.opaque("sets a variable whose name Assent cannot tell");
  // PATH matters only to the programs that follow, and is part of their rules.
  else if (steersTheShell(name) && name !== "PATH")
    findings.opaque(`sets ${name}, which changes how the shell runs commands`);
  findings.spend(state.values.size >> 4);
  const kept = value.length > MAX_VALUE ? COMPUTED : value;
  const isExported = exports || state.exported.has(name) || mayBeExported(name);
  const exported = isExported ? new Map(state.exported).set(name, kept) : state.exported;
  return { ...state, values: new Map(state.values).set(name, kept), exported };
}
