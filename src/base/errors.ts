export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Whether a system call failed with one of these codes, such as `ENOENT`. */
export function hasCode(error: unknown, ...codes: string[]): boolean {
  return codes.includes((error as NodeJS.ErrnoException | undefined)?.code ?? "");
}

/** Why a request failed: `fetch` itself says only "fetch failed". */
export function networkFailure(error: unknown): string | undefined {
  const cause = ((error as Error).cause ?? error) as NodeJS.ErrnoException;
  return messageOf(cause).trim() || cause.code;
}

/** What `work` gives, or `undefined` where it throws. */
export function orUndefined<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

/** What `work` gives, or `undefined` where it fails with ENOENT or one of `codes`. */
export function unlessMissing<Result>(work: () => Result, ...codes: string[]): Result | undefined {
  try {
    return work();
  } catch (error) {
    if (hasCode(error, "ENOENT", ...codes)) return undefined;
    throw error;
  }
}
