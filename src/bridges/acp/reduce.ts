import path from "node:path";
import type { Diff, ToolCallUpdate } from "@agentclientprotocol/sdk";
import { usualSpelling } from "../../base/files";
import { withoutMark } from "../../workspace/byte-order-marks";
import type { FileChange } from "../../workspace/change-set";
import type { Disk } from "../../workspace/file-state";
import { sameLines } from "../../workspace/line-endings";
import { replaceText } from "../../workspace/replace";
import type { Original } from "../../workspace/staleness";
import type { ToolCall } from "../../policy/effects";
import { quoteWord } from "../../policy/words";
import { outsideChange, type OutsideChange } from "../proposals";
import type { Command, Profile } from "./presets";
import { diffsOf, inputOf, textIn, textOf } from "./reports";
import { commandLine } from "./terminals";

/** A tool call in the terms of our own tools. The first call says best what it is. */
export interface Reduced {
  readonly calls: readonly ToolCall[];
  readonly files?: readonly FileChange[];
  readonly originals?: readonly Original[];
}

/** Where an agent's paths lead. `disk` has the draft's files and no others, where its process runs in the sandbox. */
export interface Files {
  readonly root: string;
  readonly disk?: Disk;
  /** Where that draft is a plain copy: the agent's own name for `root`, and the workspace's name for its paths. */
  readonly copy?: { readonly cwd: string; nameOf(file: string): string };
}

/** An agent does these on its own machine. Its model service may fetch for it, and an unknown tool may act anywhere. */
const LOCAL_TOOL = /^(execute_(command|code)|(read|write|edit|delete|move)_file|glob|grep)$/;
const PATH_ARGUMENTS = ["file_path", "filePath", "filepath", "notebook_path", "path"];
/** No rule allows this but one that allows any code. */
const UNANALYSED: ToolCall = { tool: "execute_code", args: {} };

/** `isInDoubt` where the report may lack part of the input. */
export function reduce(report: ToolCallUpdate, profile: Profile, files: Files, isInDoubt = false): Reduced {
  const reduced = reduceWhole(report, profile, files);
  const calls = [...new Set([...reduced.calls, ...(isInDoubt ? [UNANALYSED] : [])])];
  const isLocal = ({ tool }: ToolCall): boolean => LOCAL_TOOL.test(tool) || diffsOf(report).length > 0;
  // There a search meets no secret file either.
  const confined = (call: ToolCall): ToolCall =>
    isLocal(call) ? { tool: call.tool, args: call.args, isConfined: true } : call;
  return { ...reduced, calls: files.disk ? calls.map(confined) : calls };
}

/** A path of the agent's, as rules, people and the log name it. */
export function inWorkspace(file: string, { copy }: Files): string {
  return copy?.nameOf(file) ?? file;
}

export function callFor({ path, before }: FileChange): ToolCall {
  return { tool: before === undefined ? "write_file" : "edit_file", args: { path } };
}

function reduceWhole(report: ToolCallUpdate, profile: Profile, files: Files): Reduced {
  if (report.kind === "execute") {
    const exact = profile.exactCommand?.(report, files.copy?.cwd ?? files.root);
    const calls = exact ? [commandCall(exact, files)] : uncertainCommand(report, files);
    return { calls: calls.length > 0 ? calls : unknownTool(report, profile) };
  }
  const reduced = reduceByKind(report, profile, files);
  if (report.kind === "other" || inputOf(report).command === undefined) return reduced;
  // An agent may file a command under what it takes it to do. Or a model added the argument, and the tool ignores it.
  return { ...reduced, calls: [...new Set([...uncertainCommand(report, files), ...reduced.calls])] };
}

function reduceByKind(report: ToolCallUpdate, profile: Profile, files: Files): Reduced {
  const [input, { root }] = [inputOf(report), files];
  // A tool ignores arguments that it does not know, so each of them may be the one that counts.
  const given = PATH_ARGUMENTS.flatMap((name) => textIn(input, name) ?? []);
  const named = [...given, ...(report.locations ?? []).map((each) => each.path)];
  const paths = [...new Set(named.map((file) => located(file, files)))];
  const each = (tool: string): ToolCall[] => paths.map((file) => ({ tool, args: { path: file } }));
  const unknown = unknownTool(report, profile);
  const orUnknown = (calls: ToolCall[]): Reduced => ({ calls: calls.length > 0 ? calls : unknown });
  if (diffsOf(report).length > 0) return edits(report, paths, files, unknown);
  switch (report.kind) {
    case "edit":
      return { calls: [...each("edit_file"), ...unknown] };
    case "read":
      return orUnknown(each("read_file"));
    case "delete":
      return orUnknown(each("delete_file"));
    case "move": {
      const [src, dst] = [textIn(input, "src", "source", "from"), textIn(input, "dst", "destination", "to")];
      if (!src || !dst) return { calls: [...each("edit_file"), ...each("delete_file"), ...unknown] };
      return { calls: [{ tool: "move_file", args: { src: located(src, files), dst: located(dst, files) } }] };
    }
    case "search": {
      const pattern = textIn(input, "pattern");
      const reader = /^glob$/i.test(report.name ?? "") ? listing : search;
      const isRooted = textIn(input, "path") === undefined && (given.length > 0 || paths.length === 0);
      return orUnknown(pattern ? (isRooted ? [root, ...paths] : paths).map((folder) => reader(pattern, folder)) : []);
    }
    case "fetch": {
      const url = textIn(input, "url");
      return orUnknown(url ? [{ tool: "web_fetch", args: { url } }] : []);
    }
    default:
      return { calls: unknown };
  }
}

/** `..` stays, since it may follow a link. */
function located(file: string, files: Files): string {
  const isWhole = path.isAbsolute(file) || file.startsWith("~");
  return usualSpelling(isWhole ? inWorkspace(file, files) : `${files.root}${path.sep}${file}`);
}

function commandCall({ command, cwd }: Command, files: Files): ToolCall {
  return { tool: "execute_command", args: { command, ...(cwd && { cwd: inWorkspace(cwd, files) }) } };
}

/** It can be granted by its name only where it has one, and does not claim to run or change something. */
function unknownTool(report: ToolCallUpdate, profile: Profile): ToolCall[] {
  const { name, title, kind } = report;
  const tool = `${profile.name}_${(name ?? kind ?? "other").replace(/[^\w-]/g, "_")}`;
  const details = textOf(report);
  const call = { tool, args: { title, ...inputOf(report), ...(details && { details }) } };
  return name && !/^(execute|edit|delete|move)$/.test(kind ?? "") ? [call] : [call, UNANALYSED];
}

/** Restricting rules see any command. Allowing rules count only where shell and folder are certain. */
function uncertainCommand(report: ToolCallUpdate, files: Files): ToolCall[] {
  const input = inputOf(report);
  const words = [input.command, input.args ?? []].flat();
  const isWords = words.length > 0 && words.every((word) => typeof word === "string");
  const command = isWords ? commandLine({ command: words[0]!, args: words.slice(1) }) : undefined;
  const cwd = textIn(input, "workdir", "cwd");
  if (command) return [commandCall({ command, cwd }, files), UNANALYSED];
  return report.title ? [{ tool: "execute_command", args: { command: report.title } }, UNANALYSED] : [];
}

function listing(pattern: string, folder: string): ToolCall {
  return { tool: "glob", args: { pattern, path: folder } };
}

/** Another agent's search does not skip secret files, as ours does. */
function search(pattern: string, folder: string): ToolCall {
  const command = `grep -r -e pattern -- ${quoteWord(folder)}`;
  return {
    tool: "grep",
    args: { pattern, path: folder },
    actsAs: () => ({ tool: "execute_command", args: { command } }),
  };
}

function edits(report: ToolCallUpdate, paths: readonly string[], where: Files, unknown: readonly ToolCall[]): Reduced {
  const [diffs, input] = [diffsOf(report), inputOf(report)];
  const touched = [...new Set(diffs.map((diff) => located(diff.path, where)))];
  const calls: ToolCall[] = touched.map((file) => ({ tool: "write_file", args: { path: file } }));
  // A file that is named and has no diff may be the source of a move.
  const unexplained = paths.filter((file) => !touched.includes(file));
  const removal = (file: string): ToolCall => ({ tool: "delete_file", args: { path: file } });
  let proposed: OutsideChange[];
  try {
    proposed = touched.map((file) => {
      const own = diffs.filter((diff) => located(diff.path, where) === file);
      const written = (before = ""): string =>
        own.reduce((text, diff) => applied(diff, text, input.replace_all === true), before);
      return outsideChange(file, false, written, where.disk);
    });
  } catch {
    return { calls: [...calls, ...unexplained.map(removal), ...unknown, UNANALYSED] };
  }
  const files = proposed.map(({ change }) => change);
  // Some agents report a deletion as a diff to no text.
  const emptied = files.filter(({ before, after }) => before !== undefined && after === "").map((file) => file.path);
  const removals = [...emptied, ...unexplained].map(removal);
  return {
    calls: [...files.map(callFor), ...removals, ...(unexplained.length > 0 ? unknown : [])],
    files,
    originals: proposed.map(({ original }) => original),
  };
}

/** A diff holds the whole file, or a fragment of it. Throws where it fits neither way. */
function applied({ oldText, newText }: Diff, text: string, all: boolean): string {
  if (typeof oldText !== "string" || sameLines(withoutMark(oldText), withoutMark(text))) return newText;
  return replaceText(text, { find: oldText, replaceWith: newText, all });
}
