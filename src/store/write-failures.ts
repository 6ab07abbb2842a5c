import { getSystemErrorMap } from "node:util";
import { hasCode } from "../base/errors";

export function isDiskFull(error: unknown): boolean {
  return hasCode(error, "ENOSPC", "EDQUOT");
}

export function fullStore(store: string): string {
  return `The disk that holds ${store} is full. Make room there or discard a draft, and try again.`;
}

/** Node names no file where the disk fills up, and a temporary one elsewhere. Other errors stay as they are. */
export function writeFailure(file: string, cause: unknown): unknown {
  const { errno = 0, code, syscall } = cause as NodeJS.ErrnoException;
  if (syscall === undefined) return cause;
  const why = getSystemErrorMap().get(errno)?.[1] ?? "the system refused";
  return Object.assign(new Error(`${file} cannot be written: ${why} (${code}).`, { cause }), { code });
}

export function writing<Result>(file: string, write: () => Result): Result {
  try {
    return write();
  } catch (error) {
    throw writeFailure(file, error);
  }
}
