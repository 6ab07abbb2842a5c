import { randomBytes } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import { createServer, type Socket } from "node:net";
import { tmpdir } from "node:os";
import path from "node:path";
import { messageOf } from "../../base/errors";
import { hasEnded } from "../../base/processes";
import { realFolder } from "../../store/locations";
import { FORMAT, requirePrivate, windowsFolder, type WindowRecord } from "./window-records";
import { denial, MAX_INPUT_BYTES, onLines, type HookCall, type Reply } from "./wire";

/** macOS has 104 bytes for a socket's path and its final zero. Node cuts a longer one short in silence. */
const MAX_ADDRESS_BYTES = 103;

/** `withdrawn` aborts when the hook is gone, or the window closes. */
export type Answerer = (call: HookCall, withdrawn: AbortSignal) => Promise<Reply>;

export interface Listener {
  /** Of several windows on one workspace, the one that called this last gets the calls. */
  focus(): void;
  close(): void;
}

/** Takes hooks' calls for these folders. A connection brings one call and gets one reply; there is no other message. */
export async function listen(store: string, roots: readonly string[], answer: Answerer): Promise<Listener> {
  const folder = windowsFolder(store);
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  fs.chmodSync(folder, 0o700);
  requirePrivate(folder);
  removeCrashed(folder);
  const name = `${process.pid}-${randomBytes(4).toString("hex")}`;
  const file = path.join(folder, `${name}.json`);
  const { address, scratch } = addressFor(folder, name);
  const [secret, proof] = [randomBytes(24).toString("hex"), randomBytes(24).toString("hex")];
  const record: WindowRecord = { format: FORMAT, roots: roots.map(realFolder), address, secret, proof };
  const sockets = new Set<Socket>();
  const server = createServer((socket) => {
    sockets.add(socket.on("close", () => sockets.delete(socket)));
    converse(socket, record, answer);
  });
  const close = (): void => {
    fs.rmSync(file, { force: true });
    server.close();
    for (const socket of sockets) socket.destroy();
    if (scratch) fs.rmSync(scratch, { recursive: true, force: true });
  };
  try {
    await once(server.listen(address), "listening");
    fs.writeFileSync(`${file}.new`, JSON.stringify(record), { mode: 0o600 });
    fs.renameSync(`${file}.new`, file);
  } catch (error) {
    close();
    throw error;
  }
  return { close, focus: () => void (fs.existsSync(file) && fs.utimesSync(file, new Date(), new Date())) };
}

function addressFor(folder: string, name: string): { address: string; scratch?: string } {
  if (process.platform === "win32") return { address: `\\\\.\\pipe\\assent-${name}` };
  const fits = (address: string): boolean => Buffer.byteLength(address) <= MAX_ADDRESS_BYTES;
  const address = path.join(folder, `${name}.sock`);
  if (fits(address)) return { address };
  const scratch = fs.mkdtempSync(
    path.join(fits(path.join(tmpdir(), "assent-XXXXXX/s")) ? tmpdir() : "/tmp", "assent-"),
  );
  return { address: path.join(scratch, "s"), scratch };
}

/** Each file's name starts with the id of its window's process. */
function removeCrashed(folder: string): void {
  for (const name of fs.readdirSync(folder))
    if (hasEnded(parseInt(name))) fs.rmSync(path.join(folder, name), { force: true });
}

function converse(socket: Socket, { secret, proof }: WindowRecord, answer: Answerer): void {
  const withdrawn = new AbortController();
  socket.on("close", () => withdrawn.abort()).on("error", () => socket.destroy());
  const replyTo = async (line: string): Promise<Reply> => answer(JSON.parse(line) as HookCall, withdrawn.signal);
  let count = 0;
  onLines(socket, 2 * MAX_INPUT_BYTES, (line) => {
    count++;
    if (count === 1 && line === secret) socket.write(`${proof}\n`);
    else if (count !== 2) socket.destroy();
    else
      void replyTo(line)
        .catch((error: unknown) => denial(messageOf(error)))
        .then((reply) => socket.end(`${JSON.stringify(reply)}\n`));
  });
}
