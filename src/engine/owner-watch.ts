import { setTimeout as delay } from "node:timers/promises";
import type { RunFile } from "../agent/run-file";
import { orUndefined } from "../base/errors";

const POLL_MS = 200;

interface Watcher {
  /** Whether this process works on the run, or has jobs of it. */
  isBusy(): boolean;
  /** Another process has taken the run while this one was busy. */
  onLost(): void;
  /** Another process has had the run since the last look. */
  onWritten(): void;
  onChange(): void;
}

/** Follows which process owns a run. A window that lost its connection lives on for minutes, and only the owner file can reach it. */
export class OwnerWatch {
  isElsewhere = false;
  private timer: NodeJS.Timeout | undefined;
  private isClosed = false;

  constructor(
    private readonly file: RunFile,
    private readonly watcher: Watcher,
  ) {}

  /** Looks now, and goes on looking for as long as any process works on the run. */
  look(): void {
    const { file, watcher, isElsewhere: was } = this;
    clearTimeout(this.timer);
    if (this.isClosed) return;
    const isBusy = watcher.isBusy();
    if (isBusy && orUndefined(() => file.isOurs) === false) return watcher.onLost();
    this.isElsewhere = !isBusy && orUndefined(() => file.isElsewhere) === true;
    if (was && !isBusy) watcher.onWritten();
    if (isBusy || this.isElsewhere) this.timer = setTimeout(() => this.look(), POLL_MS).unref();
    if (was !== this.isElsewhere) watcher.onChange();
  }

  /** By then, the process that had the run has seen that it is taken. */
  untilOthersKnow(): Promise<void> {
    return delay(3 * POLL_MS);
  }

  close(): void {
    this.isClosed = true;
  }
}
