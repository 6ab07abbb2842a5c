import { ProxyAgent } from "undici";
import { userProxyFor } from "./user-proxy";

/** How requests reach a service's address. Node's own fetch heeds no proxy variable, and its client speaks no SOCKS. */
export function fetchFor(url: string): typeof fetch {
  const proxy = userProxyFor(new URL(url), process.env);
  const route = proxy?.protocol.startsWith("http") && { dispatcher: new ProxyAgent(proxy.href) };
  // On a redirect to another host, fetch drops Authorization but keeps the other headers that carry a key.
  return (input, init) => fetch(input, { ...init, ...route, redirect: "manual" });
}
