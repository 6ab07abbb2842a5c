import { Server } from "proxy-chain";
import { pinnedLookup } from "../../src/network/resolve-host";

/** Does `work` with HTTP_PROXY at a proxy that takes every name to this machine. Gives the names that it was asked for. */
export async function throughProxy(work: () => Promise<unknown>): Promise<string[]> {
  const relayed = new Set<string>();
  const dnsLookup = pinnedLookup([{ address: "127.0.0.1", family: 4 }]) as never;
  const prepareRequestFunction = ({ hostname }: { hostname: string }) => (relayed.add(hostname), { dnsLookup });
  const [proxy, inherited] = [new Server({ host: "127.0.0.1", port: 0, prepareRequestFunction }), process.env];
  await proxy.listen();
  process.env = { PATH: inherited.PATH, HTTP_PROXY: `http://127.0.0.1:${proxy.port}` };
  try {
    await work();
  } finally {
    process.env = inherited;
    await proxy.close(true);
  }
  return [...relayed];
}
