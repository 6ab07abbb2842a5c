import { rmSync } from "node:fs";
import { hasCode } from "../../base/errors";
import { FORMAT, type FoundWindow } from "./window-records";
import { onLines, type HookCall, type Reply } from "./wire";

const GREETING_MS = 15_000;

/** The reply of the first of these windows that is open, if any is. Only that one hears of the call. */
export async function askWindow(windows: readonly FoundWindow[], call: HookCall): Promise<Reply | undefined> {
  for (const window of windows) {
    const reply = await exchange(window, call);
    if (reply) return reply;
  }
  return undefined;
}

/** Once a window has the call, nothing else may decide it: that window may have rules of its own. */
function exchange({ format, address, secret, proof, file }: FoundWindow, call: HookCall): Promise<Reply | undefined> {
  return new Promise((resolve, reject) => {
    const socket = process.getBuiltinModule("node:net").connect(address);
    const fail = (message: string): void => reject(new Error(message));
    const silence = setTimeout(fail, GREETING_MS, "The VS Code window of this workspace does not respond.");
    let isGreeted = false;
    socket.on("connect", () => {
      if (format === FORMAT) socket.write(`${secret}\n`);
      else fail("The VS Code window of this workspace runs another version of Assent. Reload it.");
    });
    onLines(socket, Infinity, (line) => {
      clearTimeout(silence);
      if (isGreeted) resolve(JSON.parse(line) as Reply);
      else if (line === proof) socket.write(`${JSON.stringify(call)}\n`);
      else return void socket.destroy();
      isGreeted = true;
    });
    socket.on("error", (error) => {
      // A window that crashed leaves its files. macOS also refuses while a busy window's backlog is full.
      if (hasCode(error, "ENOENT")) rmSync(file, { force: true });
      else if (!hasCode(error, "ECONNREFUSED", "ECONNRESET", "EPIPE")) reject(error);
    });
    socket.on("close", () => {
      clearTimeout(silence);
      if (isGreeted) fail("The VS Code window closed before this call was decided. Nothing was done; try it again.");
      else resolve(undefined);
    });
  });
}
