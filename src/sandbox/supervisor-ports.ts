// The supervisor's side of the outlet: it turns connections on the sandbox's loopback into connections to that socket.
import { connect, createServer, isIP, type LookupFunction, type Server, type Socket } from "node:net";
import { pipeline } from "node:stream";
import type { Setup } from "./messages";

export const SETUP = JSON.parse(process.argv.at(-1)!) as Setup;

const LOOPBACK = ["127.0.0.1", "::1"];

const hostPorts = new Map<number, Server[]>();

/** Passes each connection to this port on to a service of the outlet. */
export function forward(port: number, greeting: string, address = LOOPBACK[0]): Server {
  return createServer({ allowHalfOpen: true, noDelay: true }, (socket) => toOutlet(socket, greeting)).listen(
    port,
    address,
  );
}

/** These ports, and no others, lead to the host's. */
export function forwardToHost(ports: readonly number[]): void {
  for (const [port, servers] of hostPorts) {
    if (!ports.includes(port) && hostPorts.delete(port)) for (const server of servers) server.close();
  }
  for (const port of ports.filter((each) => !hostPorts.has(each))) {
    // A server of the sandbox may have the port already, and there may be no IPv6.
    hostPorts.set(
      port,
      LOOPBACK.map((address) => forward(port, `port ${port}`, address).on("error", () => undefined)),
    );
  }
}

/** Connects the host's waiting connection `id` to a server of the sandbox. */
export function dial(port: number, id: number): void {
  toOutlet(
    connect({ host: "localhost", port, allowHalfOpen: true, noDelay: true, autoSelectFamily: true, lookup }),
    `dialled ${id}`,
  );
}

/** A server may listen on either address, whatever the host's /etc/hosts says of localhost. */
const lookup: LookupFunction = (_name, _options, done) =>
  done(
    null,
    LOOPBACK.map((address) => ({ address, family: isIP(address) })),
  );

function toOutlet(socket: Socket, greeting: string): void {
  const outlet = connect({ path: `${SETUP.folder}/socket`, allowHalfOpen: true });
  outlet.write(`${greeting}\n`);
  pipeline(socket, outlet, socket, () => undefined);
}
