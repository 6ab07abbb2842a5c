import { createServer, type IncomingMessage, type Server as HttpServer } from "node:http";
import type { Socket } from "node:net";
import type { Duplex } from "node:stream";
import { TLSSocket } from "node:tls";
import { type PrepareRequestFunctionOpts, type PrepareRequestFunctionResult, RequestError, Server } from "proxy-chain";
import { bareHostOf, type Lookup, pinnedLookup, systemLookup } from "../../network/resolve-host";
import type { SharedAccess } from "../access";
import type { Authority } from "./authority";
import { Downloads } from "./downloads";
import type { Registry } from "./registries/registry";
import { Requests } from "./requests";
import { Routes } from "./routes";
import { Upstream } from "./upstream";

const TLS_HANDSHAKE = 0x16;
/** The library tells only its log why a tunnel failed. */
const TUNNEL_FAILURE =
  /^(?:Direct Destination Socket Error|Failed to (?=\w+ (?:to )?upstream))[: ]*(?:\w*Error: )?(.*)/;

export interface ProxyOptions {
  readonly access: SharedAccess;
  readonly authority: Authority;
  readonly registries: readonly Registry[];
  /** The user's own, which may name a proxy. */
  readonly variables: NodeJS.ProcessEnv;
  /** Those that a host's certificate must lead to. */
  readonly certificates: readonly string[];
  readonly lookup?: Lookup;
}

/** The sandbox's HTTP proxy. It listens nowhere, and is handed its connections. */
export class Proxy {
  private readonly front = new Server({ prepareRequestFunction: (asked) => this.connect(asked), authRealm: "Assent" });
  /** Parses what comes through the tunnels whose content is seen. */
  private readonly inner = createServer();
  private readonly origins = new WeakMap<Duplex, URL>();
  /** The hosts of the other tunnels, by the library's id. */
  private readonly tunnels = new Map<unknown, string>();
  private readonly upstream: Upstream;
  private readonly downloads: Downloads;
  private readonly routes: Routes;

  constructor(private readonly options: ProxyOptions) {
    this.upstream = new Upstream(options.variables, options.certificates);
    this.downloads = new Downloads(options.registries);
    this.routes = new Routes(options.access, this.upstream, options.lookup ?? systemLookup);
    const requests = new Requests(this.routes, this.upstream, this.downloads);
    // Plain requests are decided in the same way as those in a tunnel.
    for (const server of [this.front.server.removeAllListeners("request"), this.inner] as HttpServer[]) {
      server.keepAliveTimeout = 0;
      server.on(
        "request",
        (request, response) => void requests.forward(request, response, this.origins.get(request.socket)),
      );
      server.on("upgrade", (request: IncomingMessage, socket: Duplex, head: Buffer) => {
        void requests.upgrade(request, socket, head, this.origins.get(socket));
      });
    }
    this.front.log = (id, text): void => {
      const [host, why] = [this.tunnels.get(id), TUNNEL_FAILURE.exec(text)?.[1]];
      if (host && why) this.routes.failed(host, new Error(text.startsWith("Failed") ? `could not ${why}` : why));
    };
    this.front.on("connectionClosed", ({ connectionId }: { connectionId: number }) =>
      this.tunnels.delete(connectionId),
    );
  }

  take(socket: Socket): void {
    // The library drops a connection that has no address, as those of a unix socket do.
    this.front.server.emit("connection", Object.defineProperty(socket, "remoteAddress", { value: "sandbox" }));
  }

  /** Takes a connection that a program has made for this host and port, with or without TLS, to see its requests. */
  intercept(socket: Socket, hostAndPort: string): void {
    socket.once("readable", () => {
      const first = socket.read() as Buffer | null;
      if (!first) return void socket.destroy();
      socket.unshift(first);
      const origin = new URL(`${first[0] === TLS_HANDSHAKE ? "https" : "http"}://${hostAndPort}`);
      const stream = origin.protocol === "https:" ? this.decrypted(socket, origin) : socket;
      this.origins.set(stream, origin);
      this.inner.emit("connection", stream);
    });
  }

  close(): void {
    this.upstream.close();
  }

  private decrypted(socket: Socket, origin: URL): TLSSocket {
    const secureContext = this.options.authority.contextFor(bareHostOf(origin));
    const stream = new TLSSocket(socket, { isServer: true, secureContext, ALPNProtocols: ["http/1.1"] });
    return stream.on("error", ({ code }: NodeJS.ErrnoException) => {
      const why = "TLS failed between the program and the proxy. The program may not trust $SSL_CERT_FILE";
      if (code?.startsWith("ERR_SSL")) this.routes.failed(origin.host, new Error(why));
      stream.destroy();
    });
  }

  private async connect({
    hostname,
    port,
    connectionId,
    request,
  }: PrepareRequestFunctionOpts): Promise<PrepareRequestFunctionResult> {
    const hostAndPort = `${hostname}:${port}`;
    try {
      const [secure, plain] = [new URL(`https://${hostAndPort}`), new URL(`http://${hostAndPort}`)];
      const url = port === 80 ? plain : secure;
      if (this.downloads.hasOrigin(secure) || this.downloads.hasOrigin(plain) || this.routes.isOnlyFetched(url)) {
        const customConnectServer = createServer().removeAllListeners("connection");
        return {
          customConnectServer: customConnectServer.on("connection", (socket) => this.intercept(socket, hostAndPort)),
        };
      }
      const { proxy, addresses } = await this.routes.to(url, "send");
      // The library passes the target on as the program spelled it, which the next proxy may read as another host.
      request.url = `${url.hostname}:${port}`;
      this.tunnels.set(connectionId, url.host);
      if (!proxy) return { dnsLookup: pinnedLookup(addresses) as PrepareRequestFunctionResult["dnsLookup"] };
      const httpsAgent =
        proxy.protocol === "https:" ? this.upstream.agentFor({ url: proxy, addresses: [] }) : undefined;
      return { upstreamProxyUrl: proxy.href, httpsAgent: httpsAgent as PrepareRequestFunctionResult["httpsAgent"] };
    } catch (error) {
      const { status, text } = this.routes.failed(hostAndPort, error);
      throw new RequestError(text, status);
    }
  }
}
