import { setTimeout } from "node:timers/promises";

/** How long a test waits for anything. A lower value gives quicker failures while writing one. */
export const PATIENCE_MS = Number(process.env.ASSENT_TEST_PATIENCE_MS ?? 45_000);

/** Repeats `check` until it stops throwing and returns its result. Gives up with the last error. */
export async function eventually<T>(check: () => T | PromiseLike<T>, timeout = PATIENCE_MS): Promise<T> {
  const deadline = Date.now() + timeout;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await setTimeout(25);
    }
  }
}
