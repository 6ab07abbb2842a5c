import type { LookupAddress } from "node:dns";
import { lookup } from "node:dns/promises";
import { isIP, type LookupFunction } from "node:net";
import { isPrivateHost } from "../policy/addresses";

export type Lookup = (name: string) => Promise<LookupAddress[]>;

export const systemLookup: Lookup = (name) => lookup(name, { all: true });

/** The host's name or address, without the brackets of IPv6. */
export function bareHostOf({ hostname }: URL): string {
  return hostname.replace(/^\[|\]$/g, "");
}

/**
 * Looks up a host that is allowed by name. `authorize` gets the URL with each private address in the name's place, and
 * throws where that is not allowed too.
 */
export async function judgedAddresses(
  url: URL,
  find: Lookup,
  authorize: (direct: URL) => Promise<void>,
): Promise<LookupAddress[]> {
  if (isIP(bareHostOf(url))) return [];
  const found = await find(url.hostname);
  for (const { address, family } of found) {
    // Whoever allowed this name meant these addresses.
    if (url.hostname === "localhost" && ["127.0.0.1", "::1"].includes(address)) continue;
    const direct = new URL(`${url.protocol}//${family === 6 ? `[${address}]` : address}:${url.port}`);
    if (isPrivateHost(direct.host)) await authorize(new URL(direct.origin + url.pathname + url.search));
  }
  return found;
}

/** Gives a connection the very addresses that were judged, so that a second answer from DNS cannot redirect it. */
export function pinnedLookup(addresses: readonly LookupAddress[]): LookupFunction {
  return (_name, { all }, done) =>
    process.nextTick(() =>
      all ? done(null, [...addresses]) : done(null, addresses[0]!.address, addresses[0]!.family),
    );
}
