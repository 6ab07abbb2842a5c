/** Settles as `work` does, or rejects with the signal's reason at once, even if the work ignores the signal. */
export async function untilAborted<T>(work: PromiseLike<T>, signal: AbortSignal): Promise<T> {
  let abort = (): void => {};
  try {
    return await new Promise<T>((resolve, reject) => {
      abort = () => reject(signal.reason as Error);
      work.then(resolve, reject);
      if (signal.aborted) abort();
      signal.addEventListener("abort", abort);
    });
  } finally {
    signal.removeEventListener("abort", abort);
  }
}

/** Waits for an event, but no longer than this. */
export function atMost(ms: number, event: Promise<unknown>): Promise<void> {
  return new Promise((resolve) => {
    // The immediate lets output be read first that arrived while the event loop was busy.
    const timer = setTimeout(() => setImmediate(resolve), ms);
    const end = (): void => {
      clearTimeout(timer);
      resolve();
    };
    event.then(end, end);
  });
}

/**
 * Rejects with `late` after `ms`, or with the reason of `stop`, even if the work goes on. The signal that `work` gets
 * fires however it ends, which also drops a response that was not read.
 */
export async function withTimeout<T>(
  ms: number,
  late: Error,
  stop: AbortSignal,
  work: (signal: AbortSignal) => PromiseLike<T>,
): Promise<T> {
  stop.throwIfAborted();
  const over = new AbortController();
  const timer = setTimeout(() => over.abort(late), ms);
  stop.addEventListener("abort", () => over.abort(stop.reason), { signal: over.signal });
  try {
    return await untilAborted(work(over.signal), over.signal);
  } finally {
    clearTimeout(timer);
    over.abort();
  }
}
