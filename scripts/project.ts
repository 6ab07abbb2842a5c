import { rmSync, mkdtempSync, realpathSync } from "node:fs";
import os from "node:os";
import path from "node:path";

export const ROOT = path.resolve(__dirname, "..");

const scratchFolders: string[] = [];
process.once("exit", () => {
  for (const folder of scratchFolders) rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
});

/** A new folder that is removed when this process ends. Its path is short, as the editor keeps sockets there. */
export function scratchFolder(): string {
  const folder = realpathSync.native(mkdtempSync(path.join(os.tmpdir(), "assent-")));
  scratchFolders.push(folder);
  return folder;
}

/** Runs a script. A failure is one message, and a signal still runs the clean-up that waits for "exit". */
export function runScript(main: () => Promise<void>): void {
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    process.on(signal, () => process.exit(128 + os.constants.signals[signal]));
  }
  main().catch((error: unknown) => {
    console.error(error instanceof Error ? error.message : error);
    process.exit(1);
  });
}
