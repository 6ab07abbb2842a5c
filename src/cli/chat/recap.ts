import type { Terminal } from "../../approvers/terminal-io";
import { oneLine, plural } from "../../base/text";
import type { Conversation } from "../../engine/conversation";
import { Progress } from "../progress";

const MAX_LINES = 12;

/** A message of the user's, as part of the conversation. */
export function showMessage(terminal: Terminal, text: string): void {
  const lines = text.trim().split("\n");
  terminal.say();
  for (const line of lines.slice(0, MAX_LINES)) terminal.say(["cyan", "> "], ["bold", oneLine(line, 2000)]);
  if (lines.length > MAX_LINES) terminal.say(["dim", `  … ${plural(lines.length - MAX_LINES, "more line")}`]);
  terminal.say();
}

/** Shows where an earlier run was left: the last message, and what came of it. */
export function recap(terminal: Terminal, { rows, todos, state, isAsking }: Conversation): void {
  const at = rows.findLastIndex(({ kind }) => kind === "task");
  const [task, ...since] = rows.slice(at);
  if (task?.kind !== "task") return;
  const progress = new Progress(terminal, () => true);
  const earlier = rows.slice(0, at).filter(({ kind }) => kind === "task").length;
  if (earlier > 0) terminal.say(["dim", `… ${plural(earlier, "earlier message")}`]);
  showMessage(terminal, task.text);
  const calls = since.filter(({ kind }) => kind === "call").length;
  if (calls > 0) terminal.say(["dim", `… ${plural(calls, "call")}`]);
  const reply = since.findLast(({ kind }) => kind === "text");
  if (reply?.kind === "text") terminal.stream(reply.text);
  terminal.endLine();
  if (todos.some(({ status }) => status !== "done")) progress.show({ type: "todos", todos });
  const question = since.findLast((row) => row.kind === "question");
  if (question && isAsking) progress.show({ type: "question", ...question });
  const end = since.findLast((row) => row.kind === "end");
  if (state === "interrupted") terminal.say(["yellow", "It was cut off there."]);
  else if (end && end.status !== "done") terminal.say(["yellow", end.error ?? "It was stopped there."]);
}
