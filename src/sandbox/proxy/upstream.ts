import type { LookupAddress } from "node:dns";
import http from "node:http";
import https from "node:https";
import { BlockList, isIP } from "node:net";
import { createSecureContext, type SecureContext } from "node:tls";
import { HttpsProxyAgent } from "https-proxy-agent";
import { SocksProxyAgent } from "socks-proxy-agent";
import { orUndefined } from "../../base/errors";
import { bareHostOf, pinnedLookup } from "../../check/resolve-host";
import { isLoopback } from "../../policy/addresses";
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
    const valueOf = (name: string): string => this.variables[name] || this.variables[name.toUpperCase()] || "";
    const address = valueOf(`${url.protocol.slice(0, -1)}_proxy`) || valueOf("all_proxy");
    const exceptions = valueOf("no_proxy")
      .toLowerCase()
      .split(/[\s,]+/);
    if (!address || isLoopback(url.host) || exceptions.some((each) => isExcepted(url, each))) return undefined;
    const proxy = orUndefined(() => new URL(address.includes("://") ? address : `http://${address}`));
    if (!proxy || !/^(https?|socks[45ah]*):$/.test(proxy.protocol))
      throw new Error("the user's proxy variable holds no HTTP or SOCKS address");
    return proxy;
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

/** An entry of NO_PROXY is `*`, a range of addresses, or a domain with all below it and perhaps a port. */
function isExcepted(url: URL, entry: string): boolean {
  const [host, port] = [bareHostOf(url), url.port || (url.protocol === "https:" ? "443" : "80")];
  const [start = "", bits] = entry.split("/");
  if (bits !== undefined) {
    const [range, family] = [new BlockList(), isIP(start) === 6 ? "ipv6" : "ipv4"] as const;
    return orUndefined(() => (range.addSubnet(start, Number(bits), family), range.check(host, family))) ?? false;
  }
  const domain = entry.replace(/^\*?\./, "");
  return (
    entry === "*" ||
    (domain !== "" && [host, `${url.hostname}:${port}`].some((each) => `.${each}`.endsWith(`.${domain}`)))
  );
}
