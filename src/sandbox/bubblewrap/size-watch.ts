import { statfsSync } from "node:fs";
import { lstat, readdir, statfs } from "node:fs/promises";
import { setTimeout as delay } from "node:timers/promises";
import { hasCode } from "../../base/errors";

const MAX_WRITTEN_BYTES = 8 * 2 ** 30;
/** What is written to toolchain folders is held in memory. */
const MAX_CACHE_BYTES = 2 * 2 ** 30;
const TMPFS = 0x01021994;
const INTERVAL_MS = 200;
/** So that empty files count too. */
const MIN_ENTRY_BYTES = 4096;

/** Measures what a contained command writes, since an overlay has no quota. */
export class SizeWatch {
  private readonly excess = new AbortController();
  private readonly ended = new AbortController();
  private readonly freeAtStart: number;
  private readonly limit: number;
  /** Aborts when a limit is passed, with a sentence that names it. */
  readonly signal: AbortSignal = this.excess.signal;

  /** `sandboxRoot` is the sandbox's root folder as the host sees it, once there is one. */
  constructor(
    private readonly uppers: readonly string[],
    private readonly sandboxRoot: () => string | undefined,
    limit = MAX_WRITTEN_BYTES,
  ) {
    this.freeAtStart = this.free();
    this.limit = Math.min(limit, this.freeAtStart * 0.9);
    void this.watch();
  }

  stop(): void {
    this.ended.abort();
  }

  async check(): Promise<void> {
    const sizes = await Promise.all(this.uppers.map((upper) => sizeOf(Buffer.from(upper))));
    const counted = sizes.reduce((sum, size) => sum + size, 0);
    // Where a folder cannot be listed, all that the volume lost counts.
    const written = Number.isNaN(counted) ? this.freeAtStart - this.free() : counted;
    if (written > this.limit) this.exceed(this.limit, "the workspace");
  }

  private async watch(): Promise<void> {
    try {
      for (let pause = INTERVAL_MS; !this.signal.aborted;) {
        await delay(pause, undefined, { signal: this.ended.signal });
        const started = performance.now();
        await Promise.all([this.check(), this.checkCaches()]);
        pause = Math.max(INTERVAL_MS, 4 * (performance.now() - started));
      }
    } catch {
      if (!this.ended.signal.aborted) this.excess.abort("What the command wrote could not be measured");
    }
  }

  /** Bubblewrap keeps the root folder and the throw-away overlays on one volume. */
  private async checkCaches(): Promise<void> {
    const root = this.sandboxRoot();
    const volume = root === undefined ? undefined : await statfs(root).catch(() => undefined);
    // Until the sandbox is set up, this is the root of the host.
    if (volume?.type === TMPFS && (volume.blocks - volume.bfree) * volume.bsize > Math.min(this.limit, MAX_CACHE_BYTES))
      this.exceed(Math.min(this.limit, MAX_CACHE_BYTES), "toolchain folders");
  }

  private exceed(limit: number, where: string): void {
    this.excess.abort(`The command wrote more than the sandbox's ${Math.round(limit / 2 ** 20)} MiB to ${where}`);
  }

  private free(): number {
    const { bavail, bsize } = statfsSync(this.uppers[0]!);
    return bavail * bsize;
  }
}

/** Not a number where part of it cannot be seen. Paths are bytes, as a name need not be UTF-8. */
async function sizeOf(path: Buffer): Promise<number> {
  try {
    const stats = await lstat(path);
    const names = stats.isDirectory() ? await readdir(path, "buffer") : [];
    const sizes = await Promise.all(names.map((name) => sizeOf(Buffer.concat([path, Buffer.from("/"), name]))));
    const own = stats.isFile() ? (stats.blocks * 512) / (stats.nlink || 1) : 0;
    return sizes.reduce((sum, size) => sum + size, Math.max(own, MIN_ENTRY_BYTES));
  } catch (error) {
    return hasCode(error, "ENOENT", "ENOTDIR") ? 0 : NaN;
  }
}
