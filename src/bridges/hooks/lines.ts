import type { Socket } from "node:net";

/** Hears each line of a socket. A line over `maxLength` ends the connection. */
export function onLines(socket: Socket, maxLength: number, hear: (line: string) => void): void {
  let rest = "";
  socket.setEncoding("utf8").on("data", (chunk: string) => {
    const lines = chunk.split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop()!;
    if (rest.length > maxLength) socket.destroy();
    for (const line of lines) if (!socket.destroyed) hear(line);
  });
}
