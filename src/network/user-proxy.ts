import { BlockList, isIP } from "node:net";
import { orUndefined } from "../base/errors";
import { isLoopback } from "../policy/addresses";
import { bareHostOf } from "./resolve-host";

/** The proxy that the user's variables name for this address. Throws where they name one that is not understood. */
export function userProxyFor(url: URL, variables: NodeJS.ProcessEnv): URL | undefined {
  const valueOf = (name: string): string => variables[name] || variables[name.toUpperCase()] || "";
  const address = valueOf(`${url.protocol.slice(0, -1)}_proxy`) || valueOf("all_proxy");
  const exceptions = valueOf("no_proxy")
    .toLowerCase()
    .split(/[\s,]+/);
  if (!address || isLoopback(url.host) || exceptions.some((each) => isExcepted(url, each))) return undefined;
  const proxy = URL.parse(address.includes("://") ? address : `http://${address}`);
  if (!proxy || !/^(https?|socks[45ah]*):$/.test(proxy.protocol))
    throw new Error("the user's proxy variable holds no HTTP or SOCKS address");
  return proxy;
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
