import { once } from "node:events";
import { closeSync, mkdirSync, openSync } from "node:fs";
import { createServer, type Socket } from "node:net";

const MAX_CONNECTIONS = 2000;
const MAX_GREETING = 200;

/** Takes a connection from the sandbox, with the further words of its first line. Nothing of it can be trusted. */
export type Service = (socket: Socket, words: readonly string[]) => void;

/**
 * The one socket of the host that the sandbox can reach. A connection's first line names the service that takes it.
 * Returns what closes it, with all its connections.
 */
export async function openOutlet(folder: string, services: ReadonlyMap<string, Service>): Promise<() => void> {
  const sockets = new Set<Socket>();
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    sockets.add(socket.on("error", () => undefined).on("close", () => sockets.delete(socket)));
    // The socket keeps no program from exiting: a command that uses it does.
    socket.unref();
    void readUntil(socket, "\n", MAX_GREETING).then((line) => {
      const [name = "", ...words] = line?.split(" ") ?? [];
      const service = services.get(name);
      if (service) service(socket, words);
      else socket.destroy();
    });
  });
  server.maxConnections = MAX_CONNECTIONS;
  mkdirSync(folder, { recursive: true });
  // A socket's path holds only about a hundred bytes. Where there is no /proc, the folder's path must be short.
  const handle = openSync(folder, "r");
  const short = process.platform === "linux" ? `/proc/self/fd/${handle}` : folder;
  await once(server.unref().listen(`${short}/socket`), "listening");
  return () => {
    server.close(() => closeSync(handle));
    for (const socket of sockets) socket.destroy();
  };
}

/** The text up to `ending`. What follows stays unread. Nothing where the socket ends first, or the text is too long. */
export function readUntil(socket: Socket, ending: string, maxBytes: number): Promise<string | undefined> {
  return new Promise((resolve) => {
    let held = Buffer.alloc(0);
    const finish = (text?: string): void => {
      socket.off("readable", take).off("end", giveUp).off("close", giveUp);
      resolve(text);
    };
    const giveUp = (): void => finish();
    function take(): void {
      for (let chunk; (chunk = socket.read() as Buffer | null);) {
        const end = (held = Buffer.concat([held, chunk])).indexOf(ending);
        if (end < 0 && held.length <= maxBytes) continue;
        finish(end < 0 || end > maxBytes ? undefined : held.toString("utf8", 0, end));
        if (end >= 0 && end + ending.length < held.length) socket.unshift(held.subarray(end + ending.length));
        return;
      }
    }
    if (socket.readableEnded || socket.destroyed) return giveUp();
    socket.on("readable", take).on("end", giveUp).on("close", giveUp);
    take();
  });
}
