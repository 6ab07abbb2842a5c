export const EXIT = { done: 0, failed: 1, usage: 2, unanswered: 3, interrupted: 130 } as const;

/** An error that ends the command with this code. */
export function failure(message: string, exitCode: number = EXIT.usage): Error {
  return Object.assign(new Error(message), { exitCode });
}

/** What `work` throws is a fault in the usage or the configuration. */
export function asUsage<Result>(work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    throw Object.assign(error as Error, { exitCode: EXIT.usage });
  }
}
