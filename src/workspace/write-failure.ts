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
