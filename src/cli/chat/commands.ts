import type { RunResult } from "../../agent/events";
import { providerOf } from "../../config/live-config";
import { OPTIONS } from "../../config/options";
import { modelFromVariables } from "../../engine/model-from-variables";
import { MODE_NAMES, MODES } from "../../policy/modes";
import { BYPASS_APPLIES } from "../../present/draft";
import { COMMAND_LINE, type Flags } from "../flags";
import type { OpenProject } from "../open";
import type { Session } from "../session";
import { redo, rewind, undoLast } from "./rewind";

/** What a command may do to its chat. */
export interface ChatControls {
  readonly opened: OpenProject;
  readonly session: Session;
  readonly flags: Flags;
  startTurn(turn: Promise<RunResult>): void;
  stop(): Promise<void>;
  end(): void;
}

interface Command {
  readonly does: string;
  /** The one word that may follow it. */
  readonly takes?: string;
  /** It also runs while the agent works. */
  readonly isAnyTime?: boolean;
  run(chat: ChatControls, word: string): Promise<void> | void;
}

const EXIT: Command = { does: "ends the chat", isAnyTime: true, run: (chat) => chat.end() };

const COMMANDS = new Map<string, Command>([
  [
    "undo",
    { does: "takes back the last message's changes to files", run: (chat) => undoLast(chat.opened, chat.session) },
  ],
  ["redo", { does: "takes the last undo back", run: (chat) => redo(chat.opened, chat.session) }],
  ["rewind", { does: "goes back to one of your messages", run: (chat) => rewind(chat.opened, chat.session) }],
  ["mode", { does: "shows or switches the mode", takes: "NAME", isAnyTime: true, run: switchMode }],
  ["model", { does: "shows or switches the model", takes: "NAME", isAnyTime: true, run: switchModel }],
  ["review", { does: "reviews a draft that waits", run: review }],
  ["compact", { does: "summarises the conversation", run: (chat) => chat.startTurn(chat.session.compact()) }],
  ["clear", { does: "starts a new run", run: clear }],
  ["help", { does: "lists the commands and keys", isAnyTime: true, run: help }],
  ["exit", EXIT],
]);

const KEYS = [
  ["Enter", "sends the message; while the agent works, it gets it at its next step"],
  ["Ctrl-J", "starts a new line, as does \\ before Enter"],
  ["Ctrl-C", "stops the agent and its background jobs"],
  ["Ctrl-D", "ends the chat"],
] as const;

/** Undefined for any other text, such as “/login returns 500” or “/clear the cache”. */
export function commandIn(
  typed: string,
): { readonly isAnyTime?: boolean; run(chat: ChatControls): Promise<void> | void } | undefined {
  const [, name = "", word = ""] = /^\/([a-z]+)(?: +(\S+))?$/.exec(typed.trim()) ?? [];
  const command = name === "quit" ? EXIT : COMMANDS.get(name);
  if (!command || (word && !command.takes)) return undefined;
  return { isAnyTime: command.isAnyTime, run: (chat) => command.run(chat, word) };
}

/** The commands that begin with what was typed. */
export function commandsLike(typed: string): string {
  const fitting = [...COMMANDS].filter(([name]) => typed !== "" && `/${name}`.startsWith(typed));
  return fitting.map(([name, { does }]) => (fitting.length === 1 ? `/${name} ${does}` : `/${name}`)).join(" ");
}

function help({ opened: { terminal } }: ChatControls): void {
  const commands = [...COMMANDS].map(([name, { takes = "", does }]) => [`/${name} ${takes}`, does] as const);
  for (const [name, does] of [...commands, ...KEYS]) terminal.say(["bold", `  ${name.padEnd(13)}`], does);
}

function review(chat: ChatControls): void {
  if (chat.session.mayHaveDraft) chat.startTurn(chat.session.review());
  else chat.opened.terminal.say("No draft waits in this chat.");
}

async function clear(chat: ChatControls): Promise<void> {
  await chat.stop();
  await chat.session.leaveRun();
  chat.opened.terminal.say("Your next message starts a new run.");
}

async function switchMode({ opened: { project, terminal }, session }: ChatControls, name: string): Promise<void> {
  if (name === "")
    return terminal.say(`The mode is ${MODES[session.mode].label}. /mode takes ${MODE_NAMES.join(", ")}.`);
  const { data: mode, error } = OPTIONS.defaultMode.schema().safeParse(name);
  if (!mode) return terminal.say(["yellow", `${error.issues[0]!.message}.`]);
  if (mode === "bypass_permissions") {
    const lead = session.hasUnreviewedWork ? `${BYPASS_APPLIES} ` : "";
    if (!(await terminal.confirm(`${lead}Allow all that no deny rule stops?`))) return;
  }
  project.config.mode.set(mode);
  terminal.say(`The mode is now ${MODES[mode].label}.`);
  if (session.hasUnreviewedWork && mode !== "draft" && mode !== "bypass_permissions")
    terminal.say(["dim", "The run stays in its draft until you apply or discard that."]);
}

async function switchModel(
  { opened: { project, terminal }, session, flags }: ChatControls,
  name: string,
): Promise<void> {
  const { engine } = session;
  if (typeof engine === "string") return terminal.say(`${engine} does this run, and chooses its own model.`);
  if (name === "") return terminal.say(`The model is ${engine.name}. /model PROVIDER/NAME switches it.`);
  // Without --model, the typed address counts for every provider, and would get this one's key.
  if (flags.baseUrl && !flags.model && providerOf(name) !== providerOf(engine.name))
    throw new Error("--base-url names another provider's server. Start a chat without it to use that model.");
  session.engine = await modelFromVariables(project.config, COMMAND_LINE, name);
  terminal.say(`Later turns use ${session.engine.name}.`);
}
