import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";

export function storeHome(): string {
  return path.resolve(process.env.ASSENT_HOME || path.join(homedir(), ".assent"));
}

export function realFolder(folder: string): string {
  return existsSync(folder) ? realpathSync.native(folder) : folder;
}

export function workspacesFolder(store: string): string {
  return path.join(store, "workspaces");
}

/** Where a workspace folder's data is kept, by whichever path or front end it was opened. */
export function workspaceStore(store: string, root: string): string {
  const real = realFolder(root);
  // Not imported: a hook that finds a window never needs it, and it takes 3 ms to load.
  const { createHash } = process.getBuiltinModule("node:crypto");
  const hash = createHash("sha256").update(real).digest("hex").slice(0, 16);
  const name = path.basename(real).replace(/[^\w-]/g, "_");
  return path.join(workspacesFolder(store), `${name.slice(0, 40)}-${hash}`);
}

/** Scratch for trying the sandbox. It must be on a volume that can hold an overlay, which /tmp often is not. */
export function sandboxFolder(store: string): string {
  return path.join(store, "sandbox");
}
