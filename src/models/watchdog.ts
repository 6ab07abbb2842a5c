import type { ModelRequest } from "./model";
import { untilAborted } from "../tools/until-aborted";

/** Reasoning and local models can be silent for minutes. Node's own limit is five. */
export const STALL_MS = 240_000;

/**
 * Runs `work`, which calls `alive` at each sign of life. Rejects at once on Stop or after `stallMs` of silence, and
 * tells the user after a quarter of that. The signal that `work` gets fires however it ends.
 */
export async function watched<T>(
  { signal, onNotice }: ModelRequest,
  stallMs: number,
  work: (signal: AbortSignal, alive: () => void) => Promise<T>,
): Promise<T> {
  const over = new AbortController();
  const stall = (): void => over.abort(new Error(`The model sent nothing for ${stallMs / 1000} s. Try again.`));
  const stop = (): void => over.abort(signal.reason);
  signal.throwIfAborted();
  signal.addEventListener("abort", stop);
  const timers = [setTimeout(() => onNotice("Still waiting for the model."), stallMs / 4), setTimeout(stall, stallMs)];
  const alive = (): void => {
    if (!over.signal.aborted) timers.forEach((timer) => timer.refresh());
  };
  try {
    return await untilAborted(work(over.signal, alive), over.signal);
  } finally {
    timers.forEach(clearTimeout);
    signal.removeEventListener("abort", stop);
    over.abort();
  }
}
