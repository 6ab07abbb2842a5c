import type { RunResult } from "../agent/events";
import type { Conversation } from "./conversation";

/** Takes a turn that `signal` stops, and then closes the conversation. */
export async function oneTurn(
  conversation: Conversation,
  signal: AbortSignal,
  turn: () => Promise<RunResult>,
): Promise<RunResult> {
  const stop = (): void => conversation.stop();
  signal.addEventListener("abort", stop);
  try {
    return signal.aborted ? { status: "stopped" } : await turn();
  } finally {
    signal.removeEventListener("abort", stop);
    conversation.close();
  }
}
