import type { Terminal } from "../../approvers/terminal-io";
import { oneLine, plural } from "../../base/text";
import type { Conversation } from "../../engine/conversation";
import type { TextRow } from "../../engine/rows";
import type { OpenProject } from "../open";
import type { Session } from "../session";
import { takeBack } from "../undo";

const WORDS = { toKeep: "answer no, as your change would go too", toRedo: "type /redo." };
const DRAFT_STAYS =
  "The draft's files stay as they are: undo does not reach them. /review can leave some out, or discard it.";
const UNCHANGED = "Nothing was changed.";

/** Takes back the files of the newest message that still has changes. The conversation stays. */
export async function undoLast(opened: OpenProject, session: Session): Promise<void> {
  const conversation = await session.current();
  if (conversation?.hasUnreviewedWork) return opened.terminal.say(["yellow", DRAFT_STAYS]);
  const undoable = new Set(await conversation?.journal.undoable());
  const message = messagesOf(conversation).findLast(({ id }) =>
    conversation!.callsSince(id).some((call) => undoable.has(call)),
  );
  if (conversation && message) return void (await undoSince(opened, conversation, message));
  for (const text of (await conversation?.journal.changed())?.missed ?? []) opened.terminal.say(["yellow", text]);
  opened.terminal.say("This chat has no change to undo.");
}

export async function redo(opened: OpenProject, session: Session): Promise<void> {
  const journal = (await session.current())?.journal;
  const call = journal?.lastUndo()?.call;
  if (!journal || call === undefined) return opened.terminal.say("There is no undo to take back.");
  await takeBack(opened, journal, { call }, { subject: "The undo", ...WORDS }, { redo: true, skipConflicts: true });
}

/** Goes back to before a message: the files, the conversation or both. */
export async function rewind(opened: OpenProject, session: Session): Promise<void> {
  const { terminal } = opened;
  const conversation = await session.current();
  if (conversation?.agent) return terminal.say("Another vendor's agent cannot be rewound. /undo takes back its files.");
  const messages = messagesOf(conversation).filter(({ canRewind }) => canRewind);
  if (!conversation || messages.length === 0) return terminal.say("This chat has no message to go back to.");
  const width = Math.max(terminal.size.columns - 8, 20);
  const message =
    messages[
      await choose(
        terminal,
        "Go back to before which message?",
        messages.map(({ text }) => oneLine(text, width)),
      )
    ];
  if (!message) return terminal.say(UNCHANGED);
  const { files, missed } = await conversation.journal.changed({ calls: conversation.callsSince(message.id) });
  if (conversation.hasUnreviewedWork) terminal.say(["yellow", DRAFT_STAYS]);
  if (files.length === 0) for (const text of missed) terminal.say(["yellow", text]);
  const ofFiles = plural(files.length, "file");
  const ways = [
    { label: `The conversation and ${ofFiles}`, hasFiles: true, hasMessages: true },
    { label: "Only the conversation", hasFiles: false, hasMessages: true },
    { label: `Only the ${ofFiles}`, hasFiles: true, hasMessages: false },
  ].filter(({ hasFiles }) => !hasFiles || files.length > 0);
  const way =
    ways[
      await choose(
        terminal,
        "Rewind what?",
        ways.map(({ label }) => label),
      )
    ];
  if (!way) return terminal.say(UNCHANGED);
  if (way.hasFiles && !(await undoSince(opened, conversation, message))) return;
  if (!way.hasMessages) return;
  terminal.keyboard.putBack(conversation.rewind(message.id).text);
  terminal.say("The agent has forgotten that message and all after it. It is back at the prompt, to edit.");
}

function messagesOf(conversation: Conversation | undefined): TextRow[] {
  return conversation?.rows.filter((row): row is TextRow => row.kind === "task") ?? [];
}

/** False where the user declined. */
async function undoSince(opened: OpenProject, conversation: Conversation, { id, text }: TextRow): Promise<boolean> {
  const words = { subject: `The work since “${oneLine(text, 50)}”`, ...WORDS };
  const scope = { calls: conversation.callsSince(id) };
  return (await takeBack(opened, conversation.journal, scope, words, { skipConflicts: true })) !== "declined";
}

/** The index of the option whose number was typed, or -1. */
async function choose(terminal: Terminal, question: string, options: readonly string[]): Promise<number> {
  const lines = options.map((option, at) => [["bold", `  ${at + 1}  `] as const, option]);
  const prompt = (): string => `${question} [${options.length > 1 ? `1-${options.length}` : 1}, or Enter to cancel] `;
  const typed = await terminal.keyboard.claim((ask) => ask({ lines, prompt }));
  return options.findIndex((_, at) => String(at + 1) === typed?.trim());
}
