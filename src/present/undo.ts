import { oneLine } from "../base/text";
import type { RefStep } from "../workspace/undo/undo-refs";

const SHORT_HASH = 7;

/** A sentence on what an undo does to a branch or a stash entry or, with `isDone`, what it did. */
export function refSentence({ kind, ref: { branch, message = "", commit } }: RefStep, isDone = false): string {
  const name = branch === undefined ? `stash entry “${oneLine(message, 80)}”` : `branch ${oneLine(branch, 200)}`;
  if (kind === "leave") return `The new ${name} stays.`;
  if (kind === "restore") return `The ${name} ${isDone ? "is" : "comes"} back.`;
  return `The ${name} ${isDone ? "moved" : "moves"} back to ${commit.slice(0, SHORT_HASH)}.`;
}
