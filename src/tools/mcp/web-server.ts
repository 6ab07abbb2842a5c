import type { FetchLike } from "@modelcontextprotocol/sdk/shared/transport.js";
import { proxiedFetch } from "../../network/proxied-fetch";
import type { WebServer } from "../../config/mcp-servers";

/** What its sign-in is kept under, so that no other address gets the tokens. */
export function addressOf({ url }: WebServer): string {
  return new URL(url).href;
}

/** A server's own Authorization header takes the place of a sign-in. */
export function takesSignIn({ headers = {} }: WebServer): boolean {
  return !Object.keys(headers).some((name) => name.toLowerCase() === "authorization");
}

/** Throws for an address that the server named, unless it is a web address as secure as the server's own. */
export function requireWebAddress(named: URL, server: WebServer): void {
  const { protocol } = new URL(server.url);
  if (named.protocol !== "https:" && named.protocol !== protocol)
    throw new Error(`the server named an address with ${named.protocol}, where Assent needs ${protocol}`);
}

/** For the server and its authorization server. The SDK's own option would send the configured headers to both. */
export function fetchOf(server: WebServer, signal?: AbortSignal): FetchLike {
  return async (input, init) => {
    const url = new URL(input);
    requireWebAddress(url, server);
    const headers = new Headers(init?.headers);
    if (url.origin === new URL(server.url).origin)
      for (const [name, value] of Object.entries(server.headers ?? {})) headers.set(name, value);
    return proxiedFetch(url, { ...init, headers, signal: init?.signal ?? signal });
  };
}
