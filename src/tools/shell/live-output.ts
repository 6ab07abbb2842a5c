const INTERVAL_MS = 50;
const MAX_BATCH_LENGTH = 32_000;

/** Passes output on in batches. Of more than anyone could read in that time, a batch holds the end. */
export class LiveOutput {
  private batch = "";
  private timer: NodeJS.Timeout | undefined;

  constructor(private receiver: ((text: string) => void) | undefined) {}

  readonly add = (text: string): void => {
    if (!this.receiver) return;
    this.batch = (this.batch + text).slice(-MAX_BATCH_LENGTH - 1);
    this.timer ??= setTimeout(() => this.flush(), INTERVAL_MS);
  };

  /** Passes on what is left, and nothing after that. */
  end(): void {
    this.flush();
    this.receiver = undefined;
  }

  private flush(): void {
    const { batch } = this;
    clearTimeout(this.timer);
    [this.batch, this.timer] = ["", undefined];
    if (batch !== "") this.receiver?.(batch.length > MAX_BATCH_LENGTH ? `\n[…]\n${batch}` : batch);
  }
}
