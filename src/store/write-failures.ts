import { getSystemErrorMap } from "node:util";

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
