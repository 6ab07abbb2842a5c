import type { LookupAddress } from "node:dns";
import { MIMEType } from "node:util";
import { decodeBuffer } from "encoding-sniffer";
import { Agent, fetch, type Response } from "undici";
import type { Permit } from "../../gate/action";
import { judgedAddresses, type Lookup, pinnedLookup, systemLookup } from "../../network/resolve-host";
import { networkFailure } from "../../base/errors";
import { hostOf } from "../../policy/rule";
import { withTimeout } from "../../base/waiting";

const MAX_REDIRECTS = 10;
const MAX_MEGABYTES = 5;
const TIMEOUT_MS = 30_000;
const REDIRECTS = [301, 302, 303, 307, 308];
const TEXT_TYPE = /^text\/|[/+](json|xml|yaml|x-yaml|toml|javascript|x-sh)$/;
const HEADERS = { "user-agent": "Assent", accept: "text/markdown, text/html;q=0.9, */*;q=0.8" };

/** A call that the gate has allowed for the host of `url`. */
export interface WebCall {
  readonly tool: string;
  readonly url: string;
  readonly permit: Pick<Permit, "signal" | "authorize">;
  readonly lookup?: Lookup;
  /** For each look-up and each request. Waiting for an approval does not count. */
  readonly timeoutMs?: number;
}

export interface Download {
  /** After redirects. */
  readonly url: URL;
  readonly text: string;
  readonly isHtml: boolean;
}

/** The requests of one call. None reaches a host or a private address that the gate has not allowed. */
export class GuardedFetcher {
  /** The gate's answer for each host, so that it is asked once. */
  private readonly answers = new Map<string | undefined, Promise<void>>();

  constructor(private readonly call: WebCall) {
    this.answers.set(hostOf(call.url), Promise.resolve());
  }

  async get(address: string): Promise<Download> {
    let url = new URL(address);
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      await this.authorize(url);
      const result = await this.request(url, await this.addressesOf(url));
      if (!(result instanceof URL)) return result;
      url = result;
    }
    throw new Error(`${address} redirects more than ${MAX_REDIRECTS} times.`);
  }

  private authorize({ href, username, password }: URL): Promise<void> {
    const host = hostOf(href);
    if (!host || username || password) throw new Error("It leads to an address that is not a plain http or https URL.");
    const { permit, tool } = this.call;
    if (!this.answers.has(host)) this.answers.set(host, permit.authorize({ tool, args: { url: href } }));
    return this.answers.get(host)!;
  }

  private addressesOf(url: URL): Promise<LookupAddress[]> {
    const { lookup = systemLookup } = this.call;
    const find: Lookup = (name) => this.timed(url, () => lookup(name));
    return judgedAddresses(url, find, (direct) => this.authorize(direct));
  }

  /** Returns the target of a redirect, or the content. */
  private async request(url: URL, addresses: LookupAddress[]): Promise<URL | Download> {
    const dispatcher = new Agent({ connect: { lookup: pinnedLookup(addresses) }, autoSelectFamily: true });
    return this.timed(url, async (signal) => {
      const response = await fetch(url, { dispatcher, signal, headers: HEADERS, redirect: "manual" });
      const location = response.headers.get("location");
      if (REDIRECTS.includes(response.status) && location !== null) return new URL(location, url);
      if (!response.ok) throw new Error(`the server answered ${response.status} ${response.statusText}`);
      return { url, ...(await contentOf(response)) };
    }).finally(() => dispatcher.destroy());
  }

  private timed<T>(url: URL, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const { permit, timeoutMs = TIMEOUT_MS } = this.call;
    const late = new Error(`it took over ${timeoutMs / 1000} s`);
    return withTimeout(timeoutMs, late, permit.signal, work).catch((error: unknown) => {
      throw new Error(`${url.href} cannot be read: ${networkFailure(error)}.`, { cause: error });
    });
  }
}

async function contentOf({ headers, body }: Response): Promise<Omit<Download, "url">> {
  const { essence, params } = new MIMEType(headers.get("content-type") || "text/plain");
  if (!TEXT_TYPE.test(essence)) throw new Error(`it is ${essence}, not text`);
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
    size += chunk.length;
    if (size > MAX_MEGABYTES * 1e6) throw new Error(`it is larger than ${MAX_MEGABYTES} MB`);
    chunks.push(chunk);
  }
  const isHtml = essence === "text/html" || essence === "application/xhtml+xml";
  const transportLayerEncodingLabel = params.get("charset") ?? (isHtml ? undefined : "utf-8");
  const text = decodeBuffer(Buffer.concat(chunks), { transportLayerEncodingLabel, defaultEncoding: "utf-8" });
  return { text, isHtml };
}
