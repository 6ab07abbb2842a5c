import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Server, type Socket } from "node:net";
import { pipeline } from "node:stream";
import { textOf } from "../base/files";
import type { SharedAccess } from "./access";
import type { Order, Setup } from "./messages";
import type { Service } from "./outlet";

const POLL_MS = 500;
const DIAL_TIMEOUT_MS = 10_000;

/** What crosses between the sandbox's loopback and the host's: ports that a rule names, and servers that the person opens. */
export class Ports {
  readonly services: readonly [string, Service][] = [
    ["port", (socket, [port]) => void this.toHost(socket, Number(port))],
    ["dialled", (socket, [id]) => this.fromHost(socket, Number(id))],
  ];
  /** The host's ports that are open inside. */
  private forwarded: readonly number[] = [];
  private readonly opened = new Map<number, Promise<Server>>();
  private readonly dialling = new Map<number, Socket>();
  private lastDial = 0;
  private readonly timer = setInterval(() => this.refresh(), POLL_MS).unref();

  constructor(
    private readonly access: SharedAccess,
    private readonly sandbox: { send(order: Order): void; firstProcess(): number | undefined },
    private readonly setup: Setup,
  ) {}

  /** The ports on which the sandbox's own programs listen. */
  get servers(): number[] {
    const taken = [...Object.values(this.setup.ports), ...this.setup.registryPorts, ...this.forwarded];
    return listeningPorts(this.sandbox.firstProcess()).filter((port) => !taken.includes(port));
  }

  /** A port is the host's only while something listens there. Otherwise the draft's own server may have it. */
  refresh(): void {
    const named = [...this.access.hostPorts.keys()];
    const served = named.length > 0 ? listeningPorts("self") : [];
    const ports = named.filter((port) => served.includes(port));
    if (String(ports) !== String(this.forwarded)) this.sandbox.send({ forward: (this.forwarded = ports) });
  }

  /** Makes a server of the sandbox reachable on the host's loopback, and gives its port there. */
  async open(port: number): Promise<number> {
    if (!this.opened.has(port)) this.opened.set(port, this.listenFor(port));
    return ((await this.opened.get(port)!).address() as AddressInfo).port;
  }

  close(): void {
    clearInterval(this.timer);
    for (const socket of this.dialling.values()) socket.destroy();
    for (const server of this.opened.values()) server.then((each) => each.close()).catch(() => undefined);
  }

  private async toHost(socket: Socket, port: number): Promise<void> {
    const host = this.access.hostPorts.get(port);
    const call = host && { tool: "connect", args: { host }, observed: [{ kind: "send", host } as const] };
    if (!call || (await this.access.request(call))) return void socket.destroy();
    const name = host.replace(/:\d+$/, "").replace(/^\[(.*)\]$/, "$1");
    join(socket, connect({ host: name, port, allowHalfOpen: true, noDelay: true, autoSelectFamily: true }).unref());
  }

  private fromHost(inside: Socket, id: number): void {
    const waiting = this.dialling.get(id);
    this.dialling.delete(id);
    if (waiting) join(waiting.setTimeout(0), inside);
    else inside.destroy();
  }

  /** Never the same port: the person's own server may want that, and their browser keeps its data by port. */
  private async listenFor(port: number): Promise<Server> {
    const server = createServer({ allowHalfOpen: true, noDelay: true }, (socket) => {
      const id = ++this.lastDial;
      socket
        .unref()
        .on("error", () => undefined)
        .on("close", () => this.dialling.delete(id));
      this.dialling.set(
        id,
        socket.setTimeout(DIAL_TIMEOUT_MS, () => socket.destroy()),
      );
      this.sandbox.send({ dial: port, id });
    });
    await once(server.unref().listen(0, "127.0.0.1"), "listening");
    return server;
  }
}

function join(one: Socket, other: Socket): void {
  pipeline(one, other, one, () => undefined);
}

/** The TCP ports that are listened on, in the network of this process. */
function listeningPorts(pid: number | "self" | undefined): number[] {
  const table = ["tcp", "tcp6"].map((name) => textOf(`/proc/${pid}/net/${name}`) ?? "").join("");
  const ports = [...table.matchAll(/^ *\d+: \w+:(\w{4}) \w+:\w{4} 0A /gm)].map(([, port]) =>
    Number.parseInt(port!, 16),
  );
  return [...new Set(ports)].sort((a, b) => a - b);
}
