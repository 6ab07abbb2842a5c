import { statSync } from "node:fs";
import { orUndefined } from "../base/errors";
import { oneLine } from "../base/text";
import { reportOf, type Report } from "../present/outcome";
import { useTools } from "../tools/use-tools";
import type { Workspace } from "../workspace/workspace";
import type { Agent } from "./agent";

const MAX_MENTIONS = 20;
const LINES_AROUND = 25;
const MENTION = /(?<![^\s([])@(?:"([^"\n]+)"((?::|#L)[\d:L-]+)?|(\S+))/g;
/** As compilers and code hosts write them: `:12`, `:12:5`, `:12-20`, `#L12-L20`. */
const LINES = /(?::|#L)(\d{1,9})(?:-L?(\d{1,9})|:\d+)?$/;
/** Unlike `@param` or a person's handle. */
const LOOKS_LIKE_PATH = /[/\\]|\.\w+(?::|#|$)/;

interface Mention {
  readonly label: string;
  readonly tool: "read_file" | "list_files";
  readonly input: { readonly path: string; readonly offset?: number; readonly limit?: number };
}

/** Each `@path` is an ordinary read, so rules hold and a secret asks. */
export async function mentionedFiles(text: string, agent: Agent): Promise<Report[]> {
  const { workspace, tools, gate, transcript, signal } = agent;
  const [found, missing] = [new Map<string, Mention>(), new Set<string>()];
  for (const [, inQuotes, lines = "", bare = ""] of text.matchAll(MENTION)) {
    const spellings = inQuotes ? [inQuotes + lines] : [bare, bare.replace(/[.,;:!?)\]]{1,9}$/, "")];
    const mention = spellings.map((each) => mentionOf(each, workspace)).find(Boolean);
    if (mention) found.set(mention.label, mention);
    else if (inQuotes || LOOKS_LIKE_PATH.test(spellings[1]!)) missing.add(`@${spellings.at(-1)}`);
  }
  const attached: Report[] = [];
  for (const [index, { tool: name, input }] of [...found.values()].slice(0, MAX_MENTIONS).entries()) {
    if (signal.aborted) break;
    const id = `0.${transcript.tasks}.${index}`;
    const tool = tools.find((each) => each.name === name)!;
    transcript.emit({ type: "call", id, tool: name, subject: input.path });
    const outcome = reportOf((await useTools(gate, [{ id, tool, input }]))[0]!);
    transcript.emit({ type: "outcome", id, outcome });
    attached.push({ ...outcome, text: `<file path=${JSON.stringify(input.path)}>\n${outcome.text}\n</file>` });
  }
  const notify = (notice: string): void => transcript.emit({ type: "notice", text: notice });
  if (missing.size > 0) notify(`Not attached, as there is no such file: ${oneLine([...missing].join(", "), 400)}`);
  if (found.size > MAX_MENTIONS) notify(`Only the first ${MAX_MENTIONS} mentioned files were attached.`);
  return attached;
}

function mentionOf(label: string, workspace: Workspace): Mention | undefined {
  const whole = toolFor(label, workspace);
  if (whole) return { label, tool: whole, input: { path: label } };
  const [suffix, first, last] = LINES.exec(label) ?? [];
  const path = suffix && label.slice(0, -suffix.length);
  if (!path || toolFor(path, workspace) !== "read_file") return undefined;
  const ends = last ? [Number(first), Number(last)] : [Number(first) - LINES_AROUND, Number(first) + LINES_AROUND];
  const offset = Math.max(1, Math.min(...ends));
  return { label, tool: "read_file", input: { path, offset, limit: Math.max(1, Math.max(...ends) - offset + 1) } };
}

function toolFor(name: string, workspace: Workspace): Mention["tool"] | undefined {
  const file = workspace.locate(name);
  // Even looking at a network share would hand it the user's credentials.
  if (name === "" || file.startsWith("\\\\")) return undefined;
  const stats = orUndefined(() => statSync(workspace.draft?.reach(file) ?? file));
  return stats && (stats.isDirectory() ? "list_files" : "read_file");
}
