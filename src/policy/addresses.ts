import { BlockList, isIP } from "node:net";

const PRIVATE_NAME = /(^|\.)(localhost|local|localdomain|internal|home\.arpa)$/;
const PRIVATE_V4 = [
  ["0.0.0.0", 8],
  ["10.0.0.0", 8],
  ["100.64.0.0", 10],
  ["127.0.0.0", 8],
  ["169.254.0.0", 16],
  ["172.16.0.0", 12],
  ["192.0.0.0", 24],
  ["192.168.0.0", 16],
  ["198.18.0.0", 15],
  ["224.0.0.0", 3],
] as const;
/** On a network with only IPv6, each IPv4 address is reached under this prefix. */
const NAT64 = "64:ff9b::";

let ranges: { readonly globalV6: BlockList; readonly reserved: BlockList } | undefined;

/** Whether a host, as `hostOf` spells it, is on this machine or its own network. Names are not looked up. */
export function isPrivateHost(host: string): boolean {
  const name = host.replace(/:\d+$/, "").replace(/^\[(.*)\]$/, "$1");
  const family = isIP(name);
  if (family === 0) return PRIVATE_NAME.test(name);
  const { globalV6, reserved } = (ranges ??= addressRanges());
  return family === 4 ? reserved.check(name) : !globalV6.check(name, "ipv6") || reserved.check(name, "ipv6");
}

export function isLoopback(host: string): boolean {
  return /^(localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1\])(:\d+)?$/.test(host);
}

function addressRanges(): NonNullable<typeof ranges> {
  const [globalV6, reserved] = [new BlockList(), new BlockList()];
  globalV6.addSubnet("2000::", 3, "ipv6");
  globalV6.addSubnet(NAT64, 96, "ipv6");
  for (const [start, bits] of PRIVATE_V4) {
    reserved.addSubnet(start, bits);
    reserved.addSubnet(NAT64 + start, 96 + bits, "ipv6");
  }
  // Teredo and 6to4 tunnel to an IPv4 address, which may be any.
  reserved.addSubnet("2001::", 32, "ipv6");
  reserved.addSubnet("2002::", 16, "ipv6");
  return { globalV6, reserved };
}
