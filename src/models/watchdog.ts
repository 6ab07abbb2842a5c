import { isPrivateHost } from "../policy/addresses";
import type { Endpoint } from "./endpoint";
import type { ModelRequest } from "./model";
import { plural } from "../base/text";
import { untilAborted } from "../base/waiting";

/** A model that reasons can be silent for minutes. */
export const STALL_MS = 240_000;
/** The user's own server is silent while it loads the model and reads the prompt. On a CPU each takes minutes. */
const LOCAL_STALL_MS = 1_200_000;
/** About twice a file of 50,000 lines, written whole. */
const MAX_REPLY_LENGTH = 5_000_000;
/** Pings alone keep a reply going for this many times as long as the usual silence: an hour. */
const PING_STALLS = 15;

/** How long a model may be silent. A name without a dot is one of the user's own network. */
export function stallMsOf({ provider, url }: Endpoint): number {
  const { hostname } = new URL(url);
  return provider === "ollama" || isPrivateHost(hostname) || /^[\w-]+$/.test(hostname) ? LOCAL_STALL_MS : STALL_MS;
}

/** Tells of a sign of life, and of how many characters of the reply came with it. */
export type Heartbeat = (characters?: number) => void;

/**
 * Runs `work`, which calls `heartbeat` at each sign of life. Rejects at once on Stop, where the reply has no end, or after
 * `stallMs` of silence, and tells the user well before that. The signal that `work` gets fires however it ends.
 */
export async function watched<T>(
  { signal, onNotice }: ModelRequest,
  stallMs: number,
  work: (signal: AbortSignal, heartbeat: Heartbeat) => Promise<T>,
): Promise<T> {
  const over = new AbortController();
  const giveUp = (what: string): void => over.abort(new Error(`The model sent ${what}. Try again.`));
  const stall = (): void => giveUp(`nothing for ${stallMs / 1000} s`);
  signal.throwIfAborted();
  signal.addEventListener("abort", () => over.abort(signal.reason), { signal: over.signal });
  const noticeMs = Math.min(stallMs, STALL_MS) / 4;
  const timers = [
    setTimeout(() => onNotice("Still waiting for the model.", true), noticeMs),
    setTimeout(stall, stallMs),
  ];
  const pingMs = Math.min(stallMs, STALL_MS) * PING_STALLS;
  const pinging = setTimeout(() => giveUp(`only pings for ${pingMs / 1000} s`), pingMs);
  let length = 0;
  const heartbeat: Heartbeat = (characters = 0) => {
    if (over.signal.aborted) return;
    timers.forEach((timer) => timer.refresh());
    if (characters > 0) pinging.refresh();
    length += characters;
    if (length > MAX_REPLY_LENGTH) giveUp(`more than ${plural(MAX_REPLY_LENGTH, "character")} in one reply`);
  };
  try {
    return await untilAborted(work(over.signal, heartbeat), over.signal);
  } finally {
    [...timers, pinging].forEach(clearTimeout);
    over.abort();
  }
}
