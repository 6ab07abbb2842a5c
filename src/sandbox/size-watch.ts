import { statfsSync } from "node:fs";
import { lstat, readdir, statfs } from "node:fs/promises";
import { setTimeout as delay } from "node:timers/promises";
import { hasCode } from "../base/errors";

const MAX_WRITTEN_BYTES = 32 * 2 ** 30;
/** What is written to toolchain folders is held in memory. */
const MAX_CACHE_BYTES = 2 * 2 ** 30;
const TMPFS = 0x01021994;
const INTERVAL_MS = 250;
/** So that empty files count too. */
const MIN_ENTRY_BYTES = 4096;

/**
 * Measures what a sandbox adds to `folder`, since an overlay has no quota. `sandboxRoot` is its root folder as the host
 * sees it, once there is one. `onExcess` gets a sentence that names the limit. Returns what ends the watch.
 */
export function watchSize(
  folder: string,
  sandboxRoot: () => string | undefined,
  onExcess: (sentence: string) => void,
  maxBytes = MAX_WRITTEN_BYTES,
): () => void {
  const [ended, since, atStart] = [new AbortController(), Date.now(), statfsSync(folder)];
  const limit = Math.min(maxBytes, atStart.bavail * atStart.bsize * 0.9);
  const exceed = (bytes: number, where: string): void =>
    onExcess(`Programs wrote more than the sandbox's ${Math.round(bytes / 2 ** 20)} MiB to ${where}, so it was ended.`);

  async function check(): Promise<void> {
    const { bavail, bsize, ffree } = await statfs(folder);
    const lost = Math.max((atStart.bavail - bavail) * bsize, (atStart.ffree - ffree) * MIN_ENTRY_BYTES);
    // Others write to the volume too. Where a folder cannot be listed, all that the volume lost counts.
    if (lost > limit && !((await sizeOf(Buffer.from(folder), since)) <= limit)) exceed(limit, "the workspace and /tmp");
    // Bubblewrap keeps the root folder and the throw-away overlays on one volume.
    const root = sandboxRoot();
    const volume = root === undefined ? undefined : await statfs(root).catch(() => undefined);
    const cacheLimit = Math.min(limit, MAX_CACHE_BYTES);
    if (volume?.type === TMPFS && (volume.blocks - volume.bfree) * volume.bsize > cacheLimit)
      exceed(cacheLimit, "toolchain folders");
  }

  async function watch(): Promise<void> {
    for (let pause = INTERVAL_MS; ;) {
      await delay(pause, undefined, { signal: ended.signal, ref: false });
      const started = performance.now();
      await check();
      pause = Math.max(INTERVAL_MS, 4 * (performance.now() - started));
    }
  }

  watch().catch(
    () => ended.signal.aborted || onExcess("What the sandbox wrote could not be measured, so it was ended."),
  );
  return () => ended.abort();
}

/**
 * The disk use of what changed at and below a path since that time. Not a number where part of it cannot be seen. Paths
 * are bytes, as a name need not be UTF-8.
 */
async function sizeOf(path: Buffer, since: number): Promise<number> {
  try {
    const stats = await lstat(path);
    // The kernel's own work folder of an overlay is closed to everyone.
    const isOpen = stats.isDirectory() && !/\/work\/\d+\/work$/.test(path.toString());
    const names = isOpen ? await readdir(path, "buffer") : [];
    const sizes = await Promise.all(names.map((name) => sizeOf(Buffer.concat([path, Buffer.from("/"), name]), since)));
    const own = stats.isFile() ? (stats.blocks * 512) / (stats.nlink || 1) : 0;
    return sizes.reduce((sum, size) => sum + size, stats.ctimeMs < since ? 0 : Math.max(own, MIN_ENTRY_BYTES));
  } catch (error) {
    return hasCode(error, "ENOENT", "ENOTDIR") ? 0 : NaN;
  }
}
