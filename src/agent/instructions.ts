import { existsSync, readdirSync } from "node:fs";
import path from "node:path";
import { messageOf, orUndefined } from "../base/errors";
import { foldersAbove, isAtOrBelow, isBelow, realPathOf } from "../base/files";
import { fromHome, type ProjectLocation } from "../config/files";
import { readText } from "../config/text-file";
import type { Gate } from "../gate/gate";
import { argumentsOf } from "../models/model";
import { shortPath } from "../present/actions";
import type { Agent } from "./agent";

const MAX_LENGTH = 32_000;
/** A folder's instructions are the first of these that it has, in any letter case. */
const NAMES = ["agents.md", "claude.md", ".github/copilot-instructions.md"];
/** What a dependency says is not the project's word. */
const DEPENDENCY = /(^|[\\/])(node_modules|site-packages|vendor|third[_-]party)([\\/]|$)/;

const RESTRICTED = "it is secret or restricted, or a link to a file that the agent may not read unasked";

type Notify = (text: string) => void;
type Read = (file: string) => string | Promise<string>;

/**
 * The user's own instructions, then the project's, from the top of each repository down to the workspace folder.
 * `notify` hears of a file that is left out or cut.
 */
export async function instructionsAtStart(
  gate: Gate,
  { roots, home, store }: ProjectLocation,
  notify: Notify,
): Promise<{ text: string; names: string[] }> {
  const found = new Map<string, string | undefined>();
  const add = async (file: string | undefined, whose: string, read: Read): Promise<void> => {
    if (file !== undefined && !found.has(file)) found.set(file, await sectionOf(gate, file, whose, read, notify));
  };
  await add(entryIn(store, NAMES[0]!), "user", (file) => readText(file) ?? "");
  for (const root of roots) {
    const outer = foldersUpToRepository(root, home);
    for (const folder of outer) await add(fileIn(folder), "project", (file) => readOuter(gate, file, outer[0]!));
    await add(fileIn(root), "project", (file) => readInner(gate, file));
  }
  const used = [...found].filter(([, section]) => section !== undefined);
  return {
    text: used.map(([, section]) => section).join("\n\n"),
    names: used.map(([file]) => fromHome(shortPath(file, roots[0]), home)),
  };
}

/** Gives the model the instructions of each subfolder that its last calls worked in, once. */
export async function addFolderInstructions({ gate, workspace, transcript, thread }: Agent): Promise<void> {
  const messages = transcript.messagesOf(thread);
  const [reply, answer] = messages.slice(-2);
  if (reply?.role !== "assistant" || answer?.role !== "tool") return;
  const places = reply.parts
    .filter((part) => part.type === "call")
    .filter((_, at) => answer.results[at]?.status === "done")
    .flatMap((call) => {
      const { path: file, cwd } = argumentsOf(call) as Record<string, unknown>;
      return [file, cwd].flatMap((each) => (typeof each === "string" ? workspace.locate(each) : []));
    });
  const isOwn = (folder: string): boolean =>
    !workspace.roots.includes(folder) &&
    workspace.roots.some((root) => isBelow(folder, root) && !DEPENDENCY.test(path.relative(root, folder)));
  const folders = [...new Set(places.flatMap((place) => [place, ...foldersAbove(place)]))].filter(isOwn).sort();
  for (const folder of folders) {
    const file = fileIn(folder, (each) => workspace.draft?.reach(each) ?? each);
    if (!file || messages.some((message) => message.role === "user" && message.instructionsFrom === file)) continue;
    const text = await sectionOf(gate, file, "folder", () => readInner(gate, file));
    if (text === undefined) continue;
    transcript.emit({ type: "notice", text: `Instructions: ${shortPath(file, workspace.roots[0])}` });
    transcript.add({ type: "message", thread, message: { role: "user", text, note: true, instructionsFrom: file } });
  }
}

async function sectionOf(
  { secrets }: Gate,
  file: string,
  whose: string,
  read: Read,
  notify?: Notify,
): Promise<string | undefined> {
  try {
    const text = await read(file);
    const isCut = text.length > MAX_LENGTH;
    if (isCut) notify?.(`Only the first 32,000 characters of ${file} are used.`);
    await secrets.learn();
    const shown = secrets.mask(text).slice(0, MAX_LENGTH).replaceAll("\r\n", "\n");
    return `The ${whose}'s instructions, from ${file}:\n${shown}${isCut ? "\n[The file goes on.]" : ""}`;
  } catch (error) {
    notify?.(`${file} is not used: ${messageOf(error)}.`);
    return undefined;
  }
}

async function readInner(gate: Gate, file: string): Promise<string> {
  if (gate.hides(file) || !gate.mayRead(file)) throw new Error(RESTRICTED);
  const { text } = await gate.workspace.read(file, gate.verdictOn({ tool: "read_file", args: { path: file } }).effects);
  if (text === undefined) throw new Error("it is not text");
  return text;
}

/** Above the workspace every read would ask, so only restrictions count. A link must lead to the repository's own instructions. */
function readOuter(gate: Gate, file: string, top: string): string {
  const real = realPathOf(file) ?? file;
  const isInstructions = NAMES.some((name) => path.basename(name) === path.basename(real).toLowerCase());
  if (!isInstructions || !isAtOrBelow(real, realPathOf(top) ?? top) || gate.hides(file)) throw new Error(RESTRICTED);
  return readText(real) ?? "";
}

/** Outermost first. A repository of dotfiles in the home folder is not the project's. */
function foldersUpToRepository(root: string, home: string): string[] {
  const above = foldersAbove(root).sort((a, b) => a.length - b.length);
  const top = [...above, root].findLastIndex((folder) => existsSync(path.join(folder, ".git")));
  return top < 0 || isAtOrBelow(home, above[top] ?? root) ? [] : above.slice(top);
}

function fileIn(folder: string, reach?: (folder: string) => string): string | undefined {
  for (const name of NAMES) {
    const file = entryIn(path.join(folder, path.dirname(name)), path.basename(name), reach);
    if (file !== undefined) return file;
  }
  return undefined;
}

function entryIn(folder: string, name: string, reach = (each: string) => each): string | undefined {
  const entry = orUndefined(() => readdirSync(reach(folder)))?.find((each) => each.toLowerCase() === name);
  return entry && path.join(folder, entry);
}
