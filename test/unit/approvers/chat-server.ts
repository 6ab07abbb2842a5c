import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import type { Fault } from "./contract";

/** Clients and servers both run this many times faster than the services. */
export const SPEED = 200;
export const NEAR_MISSES = ["yes please", "approve?", "not ok", "yesterday", "I would say yes", "👍"];

export interface Call {
  readonly method: string;
  readonly url: URL;
  readonly headers: IncomingMessage["headers"];
  readonly body: Response;
  /** Aborts when the client hangs up. */
  readonly gone: AbortSignal;
}

/** What the three chat services have in common: faults and rate limits. */
export abstract class ChatServer {
  readonly violations: string[] = [];
  readonly hints: string[] = [];
  readonly counts: Record<string, number> = {};
  origin = "";
  private fault?: Fault;
  private limited = 0;
  private readonly buckets = new Map<string, { left: number; at: number }>();
  private readonly server = createServer(async (request, response) => {
    const gone = new AbortController();
    response.on("close", () => gone.abort());
    const bytes = await buffer(request).catch(() => undefined);
    if (!bytes) return;
    const body = new Response(bytes, { headers: { "content-type": request.headers["content-type"] ?? "" } });
    const { method = "", headers, url = "" } = request;
    const reply = await this.serve({ method, url: new URL(url, this.origin), headers, body, gone: gone.signal });
    if (!reply) response.destroy();
    else response.writeHead(reply.status, Object.fromEntries(reply.headers)).end(await reply.text());
  });

  protected abstract isPost(call: Call): boolean;
  protected abstract handle(call: Call): Promise<Response>;
  protected abstract tooMany(): Response;

  async start() {
    await new Promise<void>((resolve) => this.server.listen(0, "127.0.0.1", resolve));
    this.origin = `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
    return this;
  }

  fail(fault: Fault) {
    this.fault = fault;
  }

  told(text: string) {
    this.hints.push(text);
  }

  close() {
    this.server.close();
    this.server.closeAllConnections();
  }

  /** Short bursts pass, and a busy machine may earn a few 429s. A client that does not pace itself earns many. */
  protected isOver(bucket: string, calls: number, ms: number): boolean {
    this.counts[bucket] = (this.counts[bucket] ?? 0) + 1;
    const [now, most] = [performance.now(), calls + 10];
    const { left, at } = this.buckets.get(bucket) ?? { left: most, at: now };
    const tokens = Math.min(most, left + ((now - at) * SPEED * calls) / ms);
    this.buckets.set(bucket, { left: tokens < 1 ? tokens : tokens - 1, at: now });
    if (tokens < 1 && ++this.limited === 30) this.violations.push(`Too many calls to ${bucket}.`);
    return tokens < 1;
  }

  /** A dropped post has landed: only its response is lost. */
  private async serve(call: Call): Promise<Response | undefined> {
    if (this.fault === "outage") return new Response("<h1>Unavailable</h1>", { status: 503 });
    const fault = this.isPost(call) ? this.fault : undefined;
    if (fault) this.fault = undefined;
    if (fault === "429") return this.tooMany();
    if (fault === "5xx") return new Response("<h1>Bad Gateway</h1>", { status: 502 });
    const reply = await this.handle(call);
    return fault === "drop" ? undefined : reply;
  }
}
