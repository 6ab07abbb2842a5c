import type { LookupAddress } from "node:dns";
import { networkFailure } from "../../base/errors";
import { oneLine } from "../../base/text";
import { judgedAddresses, type Lookup } from "../../network/resolve-host";
import type { NetworkEffect, ToolCall } from "../../policy/effects";
import { hostOf } from "../../policy/rule";
import type { SharedAccess } from "../access";
import type { Download } from "./downloads";
import type { Route, Upstream } from "./upstream";

const LOOKUP_KEPT_MS = 30_000;

/** The model has been told of it. */
class Refusal extends Error {}

/** Has each connection and request decided, and only then finds its way. */
export class Routes {
  private readonly lookups = new Map<string, Promise<LookupAddress[]>>();

  constructor(
    private readonly access: SharedAccess,
    private readonly upstream: Upstream,
    private readonly lookup: Lookup,
  ) {}

  /** Whether a program is expected only to fetch from this host, which takes seeing its requests. */
  isOnlyFetched(url: URL): boolean {
    const { access } = this;
    if (access.allows(callOf("send", url))) return false;
    const isJudged = access.effects.some((effect) => effect.kind === "fetch" && effect.host === hostOf(url.href));
    return isJudged || access.allows(callOf("fetch", url));
  }

  /** Throws where it is not allowed. */
  async to(url: URL, kind: NetworkEffect["kind"], download?: Download): Promise<Route> {
    await this.decide(callOf(kind, url, download && "@packages"));
    const proxy = this.upstream.proxyFor(url);
    // Behind a proxy, this machine may know no outside names.
    const find: Lookup = (name) => (proxy ? this.find(name).catch(() => []) : this.find(name));
    const addresses = await judgedAddresses(url, find, async (direct) => {
      if (!download?.isConfigured) await this.decide(callOf(kind, direct));
    });
    return { url, proxy, addresses };
  }

  refuse(why: string): Error {
    return new Refusal(this.access.report(why));
  }

  /** Tells the model why something did not get out. Returns the status and the text for the program. */
  failed(host: string, error: unknown): { status: number; text: string } {
    if (error instanceof Refusal) return { status: 403, text: error.message };
    const text = oneLine(`The connection to ${host} failed: ${networkFailure(error)}.`, 400);
    return { status: 502, text: this.access.report(text) };
  }

  private async decide(call: ToolCall): Promise<void> {
    const refusal = await this.access.request(call);
    if (refusal !== undefined) throw new Refusal(refusal);
  }

  private find(name: string): Promise<LookupAddress[]> {
    let found = this.lookups.get(name);
    if (!found) {
      this.lookups.set(name, (found = this.lookup(name)));
      const forget = (): void => void this.lookups.delete(name);
      found.then(() => setTimeout(forget, LOOKUP_KEPT_MS).unref(), forget);
    }
    return found;
  }
}

function callOf(kind: NetworkEffect["kind"], url: URL, family?: NetworkEffect["family"]): ToolCall {
  const host = hostOf(url.href)!;
  return { tool: "connect", args: { host }, observed: [{ kind, host, ...(family && { family }) }] };
}
