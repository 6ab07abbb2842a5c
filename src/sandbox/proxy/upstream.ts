import type { LookupAddress } from "node:dns";
import http from "node:http";
import https from "node:https";
import { isIP } from "node:net";
import { createSecureContext, type SecureContext } from "node:tls";
import { HttpsProxyAgent } from "https-proxy-agent";
import { SocksProxyAgent } from "socks-proxy-agent";
import { bareHostOf, pinnedLookup } from "../../network/resolve-host";
import { userProxyFor } from "../../network/user-proxy";
import { authorizationIn } from "./registries/registry";

/** How a connection that is allowed gets to its host. */
export interface Route {
  readonly url: URL;
  /** The user's own proxy, which looks the name up for itself. */
  readonly proxy?: URL;
  readonly addresses: readonly LookupAddress[];
}

/** The host's way out: the user's proxy and certificates, and the connections that are kept open. */
export class Upstream {
  private readonly agents = new Map<string, http.Agent>();
  private context: SecureContext | undefined;

  constructor(
    private readonly variables: NodeJS.ProcessEnv,
    private readonly certificates: readonly string[],
  ) {}

  proxyFor(url: URL): URL | undefined {
    return userProxyFor(url, this.variables);
  }

  /** Starts a request, which goes where the route says whatever its headers are. */
  request(route: Route, method: string | undefined, headers: http.OutgoingHttpHeaders): http.ClientRequest {
    const { url, proxy } = route;
    const isRelayed = url.protocol === "http:" && proxy?.protocol.startsWith("http");
    const next = isRelayed ? new URL(proxy!.origin) : url;
    const credentials = isRelayed && authorizationIn(proxy!);
    const options: https.RequestOptions & { secureContext?: SecureContext } = {
      method,
      path: (isRelayed ? url.origin : "") + url.pathname + url.search,
      headers: { ...headers, host: url.host, ...(credentials && { "proxy-authorization": credentials }) },
      agent: isRelayed ? this.agentFor({ url: next, addresses: [] }) : this.agentFor(route),
      ...(next.protocol === "https:" && {
        secureContext: this.secureContext(),
        servername: isIP(bareHostOf(next)) ? "" : next.hostname,
        rejectUnauthorized: true,
      }),
    };
    return (next.protocol === "https:" ? https : http).request(next.origin, options);
  }

  agentFor({ url, proxy, addresses }: Route): http.Agent {
    const key = JSON.stringify([url.origin, proxy ?? addresses.map(({ address }) => address).sort()]);
    if (!this.agents.has(key)) {
      const lookup = !proxy && addresses.length > 0 ? pinnedLookup(addresses) : undefined;
      const options = { keepAlive: true, noDelay: true, autoSelectFamily: true, ...(lookup && { lookup }) };
      const secure = (each: URL): object => (each.protocol === "https:" ? { secureContext: this.secureContext() } : {});
      if (proxy?.protocol.startsWith("socks")) this.agents.set(key, new SocksProxyAgent(proxy, options));
      else if (proxy) this.agents.set(key, new HttpsProxyAgent(proxy, { ...options, ...secure(proxy) }));
      else this.agents.set(key, new (url.protocol === "https:" ? https : http).Agent({ ...options, ...secure(url) }));
    }
    return this.agents.get(key)!;
  }

  close(): void {
    for (const agent of this.agents.values()) agent.destroy();
  }

  private secureContext(): SecureContext {
    return (this.context ??= createSecureContext({ ca: [...this.certificates] }));
  }
}
