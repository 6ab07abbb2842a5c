import { createHash } from "node:crypto";
import { mkdirSync, mkdtempSync, readlinkSync, realpathSync } from "node:fs";
import { lstat, readdir } from "node:fs/promises";
import { hostname } from "node:os";
import path from "node:path";
import { hasEnded } from "../base/processes";
import { sandboxFolder } from "../store/locations";
import { isAtOrBelow } from "../base/files";
import { removeTree } from "../base/remove-tree";

const MAX_FOREIGN_AGE_MS = 7 * 24 * 3600 * 1000;

/** A new private folder for overlays. Those of processes that have died are removed meanwhile. */
export function makeScratch(store: string, roots: readonly string[]): string {
  const own = sandboxFolder(store);
  mkdirSync(own, { recursive: true, mode: 0o700 });
  // The layers of an overlay cannot lie within each other.
  const parent = [own, "/var/tmp", "/tmp"]
    .map((folder) => realpathSync(folder))
    .find((folder) => !roots.some((root) => isAtOrBelow(folder, realpathSync(root))));
  if (parent === undefined) throw new Error("there is no folder for its layers outside the workspace");
  // A store can be shared with other machines and containers, whose process ids mean nothing here.
  const machine = createHash("sha256").update(hostname() + readlinkSync("/proc/self/ns/pid"));
  const prefix = `assent-${machine.digest("hex").slice(0, 8)}-`;
  void sweep(parent, prefix).catch(() => undefined);
  return mkdtempSync(path.join(parent, `${prefix}${process.pid}-`));
}

async function sweep(parent: string, prefix: string): Promise<void> {
  for (const name of await readdir(parent)) {
    if (!/^assent-[0-9a-f]{8}-\d+-\w{6}$/.test(name)) continue;
    const stats = await lstat(path.join(parent, name));
    const isOurs = stats.isDirectory() && stats.uid === process.getuid!();
    const isLeft = name.startsWith(prefix)
      ? hasEnded(parseInt(name.slice(prefix.length)), stats.mtimeMs)
      : Date.now() - stats.mtimeMs > MAX_FOREIGN_AGE_MS;
    if (isOurs && isLeft) await removeTree(path.join(parent, name));
  }
}
