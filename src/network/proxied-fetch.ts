import { Agent, ProxyAgent, fetch as undiciFetch } from "undici";
import { isLoopback } from "../policy/addresses";
import { userProxyFor } from "./user-proxy";

type Fetch = typeof fetch;

const NO_TIMEOUTS = { headersTimeout: 0, bodyTimeout: 0 };
const withoutTimeout = new Agent(NO_TIMEOUTS);
const proxies = new Map<string, ProxyAgent>();

/** How requests reach a service. Node's own fetch heeds no proxy variable, and its client speaks no SOCKS. */
export const proxiedFetch: Fetch = (input, init) => send(fetch, input, init);

/** For a caller with a limit of its own on silence. Node would wait only five minutes. */
export const fetchWithoutTimeout: Fetch = (input, init) => {
  const { protocol, host } = urlOf(input);
  // The editor's fetch adds its proxy and certificates, which this machine does not need, and drops our timeouts.
  return send(protocol === "http:" && isLoopback(host) ? undiciFetch : fetch, input, init, withoutTimeout);
};

async function send(client: Fetch, input: Parameters<Fetch>[0], init?: RequestInit, direct?: Agent): Promise<Response> {
  const route: object = { dispatcher: proxyFor(urlOf(input)) ?? direct };
  // On a redirect to another host, fetch drops Authorization but keeps the other headers that carry a key.
  return client(input, { ...init, ...route, redirect: "manual" });
}

function proxyFor(url: URL): ProxyAgent | undefined {
  const uri = userProxyFor(url, process.env)?.href;
  if (!uri?.startsWith("http")) return undefined;
  if (!proxies.has(uri)) proxies.set(uri, new ProxyAgent({ uri, ...NO_TIMEOUTS }));
  return proxies.get(uri);
}

function urlOf(input: Parameters<Fetch>[0]): URL {
  return new URL(input instanceof Request ? input.url : input);
}
