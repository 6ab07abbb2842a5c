import { once } from "node:events";
import type { Server } from "node:http";
import { isIPv4, isIPv6, type AddressInfo } from "node:net";
import { hostname, networkInterfaces } from "node:os";
import { hasCode, messageOf } from "../../base/errors";

const LOOPBACK = "127.0.0.1";
const PORT = 8899;
const EVERY_INTERFACE = ["0.0.0.0", "::"];

export interface Address {
  readonly port: number;
  /** For the link. */
  readonly origin: string;
  /** Every name that may lead to the server, as a URL spells it. */
  readonly names: ReadonlySet<string>;
  readonly isExposed: boolean;
}

/** `setting` is a port, a host or both. Only a port that nobody chose gives way to a free one. */
export async function listen(server: Server, setting = ""): Promise<Address> {
  const parts = /^(?:(\d+)|(\[[\da-f:.]+\]|[\w.-]+)?(?::(\d+))?)$/i.exec(setting.trim());
  const [host, chosen] = [parts?.[2] ?? LOOPBACK, parts?.[1] ?? parts?.[3]];
  if (!parts || Number(chosen) > 65535 || !URL.canParse(`http://${host}`))
    throw new Error("APPROVAL_HTTP_LISTEN must be a port, a host or both, such as 127.0.0.1:8899 or [::1]:8899.");
  const on = (port: number): Promise<unknown> => once(server.listen(port, host.replace(/^\[|\]$/g, "")), "listening");
  try {
    await on(Number(chosen ?? PORT)).catch((error: unknown) => {
      if (chosen !== undefined || !hasCode(error, "EADDRINUSE", "EACCES")) throw error;
      return on(0);
    });
  } catch (error) {
    throw new Error(`The dashboard cannot start (${messageOf(error)}). Check APPROVAL_HTTP_LISTEN.`, { cause: error });
  }
  return addressOf(server.address() as AddressInfo, host);
}

export function addressOf({ address, port }: Omit<AddressInfo, "family">, given: string): Address {
  const isEverywhere = EVERY_INTERFACE.includes(address);
  const interfaces = isEverywhere ? Object.values(networkInterfaces()).flatMap((each = []) => each) : [];
  const outward = interfaces.find(({ internal, family }) => !internal && family === "IPv4")?.address ?? LOOPBACK;
  const machine = isEverywhere ? [hostname(), `${hostname()}.local`, ...interfaces.map((each) => each.address)] : [];
  const names = [given, address, LOOPBACK, "::1", "localhost", ...EVERY_INTERFACE, ...machine]
    .flatMap((name) => (isIPv4(name) ? [name, `::ffff:${name}`] : [name]))
    .flatMap((name) => URL.parse(`http://${bracketed(name)}`)?.hostname ?? []);
  return {
    port,
    origin: new URL(`http://${bracketed(isEverywhere ? outward : address)}:${port}`).origin,
    names: new Set(names),
    isExposed: address !== "::1" && !address.startsWith("127."),
  };
}

function bracketed(name: string): string {
  return isIPv6(name) ? `[${name}]` : name;
}
