import { messageOf } from "../base/errors";
import { type DiskState, type Reach, readEntry, realPathFor, sameContent, sameState } from "./file-state";

/** A file as it was when a change to it was proposed. */
export interface Original {
  readonly path: string;
  /** Left out where the change replaces what is at `real`, mode and all, and follows no link. */
  readonly reach?: Reach;
  readonly real: string;
  readonly state: DiskState;
}

/** Throws where a change would now land elsewhere, or write over something that the reviewer did not see. */
export function checkUnchanged(then: Original, now = lookAgain(then)): void {
  const isSame = then.reach ? sameContent : sameState;
  if (now.real !== then.real || !isSame(now.state, then.state)) throw staleError(then.path);
}

function lookAgain({ path, reach }: Original): Original {
  const real = reach ? realPathFor(path, reach) : path;
  return { path, real, state: readEntry(real) };
}

/** Why changes were not written. The message adds, for the model, what it should know or do next. */
export class WriteFailure extends Error {
  constructor(
    readonly summary: string,
    readonly forModel: string,
    options?: ErrorOptions,
  ) {
    super(summary + forModel, options);
  }
}

export function staleError(path: string): Error {
  return new WriteFailure(
    `${path} changed after this change was proposed, so nothing was written.`,
    " Read it again first.",
  );
}

/** Without what is addressed to the model. */
export function failureSummary(error: unknown): string {
  return error instanceof WriteFailure ? error.summary : messageOf(error);
}
