import { setTimeout } from "node:timers/promises";
import type { Card } from "../card";
import { onceEach, required, type Channel, type ChannelContext, type OpenChannel, type Reply } from "../channel";
import { Endpoint, endpointUrl } from "./endpoint";
import { readReply, requestOf, type ParsedReply } from "./wire";

/** A program answers within moments and a person within minutes, so polls start quick and slow down. */
const POLL = { firstMs: 100, growth: 1.5, slowestMs: 5000 };
const ENDING_MS = 3000;

export const open: OpenChannel = async (context) => {
  const optional = async (name: string): Promise<string | undefined> => (await context.variable(name))?.trim();
  const url = endpointUrl(await required(context, "APPROVAL_WEBHOOK_URL"));
  const secret = await required(context, "APPROVAL_WEBHOOK_SECRET");
  const endpoint = new Endpoint(secret, await optional("APPROVAL_WEBHOOK_TOKEN"));
  return new WebhookChannel(context, endpoint, url, await optional("APPROVAL_WEBHOOK_STATUS_URL"));
};

class WebhookChannel implements Channel {
  /** Where to poll for each request that the endpoint may know of. */
  private readonly statusUrls = new Map<string, URL>();

  constructor(
    private readonly context: ChannelContext,
    private readonly endpoint: Endpoint,
    private readonly url: URL,
    private readonly template: string | undefined,
  ) {}

  async ask(card: Card, signal: AbortSignal): Promise<Reply> {
    const { endpoint, context, statusUrls } = this;
    const { id } = card;
    const hint = onceEach(context.notify);
    const read = (text = ""): ParsedReply => {
      const reading = readReply(text, id, context);
      if (reading.problem) hint(`The webhook's reply does not count, as ${reading.problem}. The request still waits.`);
      return reading;
    };
    statusUrls.set(id, this.statusUrl(id, this.template));
    const posted = await endpoint.send({ url: this.url, id, body: requestOf(card) }, signal).catch((error: unknown) => {
      if (!signal.aborted) statusUrls.delete(id);
      throw error;
    });
    const first = read(posted);
    if (first.statusUrl) statusUrls.set(id, this.statusUrl(id, first.statusUrl));
    let { answer } = first;
    for (let polls = 0; !answer; polls++) {
      await setTimeout(Math.min(POLL.firstMs * POLL.growth ** polls, POLL.slowestMs), undefined, { signal });
      // The signature covers the id and not the address, so the id names the request.
      const poll = { url: statusUrls.get(id)!, id: `${id}_poll${polls}`, absent: [404] };
      ({ answer } = read(await endpoint.send(poll, signal)));
    }
    return answer;
  }

  /** Not sent to the main address, where an endpoint that knows no endings would take it for a new request. */
  async finish({ id }: Card, ending: string): Promise<void> {
    const url = this.statusUrls.get(id);
    if (!url) return;
    this.statusUrls.delete(id);
    const body = { request_id: id, ending };
    const message = { url: below(url, "ended"), id: `${id}_ended`, body, absent: [404, 405, 410, 501] };
    await this.endpoint.send(message, AbortSignal.timeout(ENDING_MS));
  }

  private statusUrl(id: string, template: string | undefined): URL {
    if (!template) return below(this.url, id);
    const url = URL.parse(template.replaceAll("{request_id}", id), this.url.href);
    if (url?.origin !== this.url.origin || url.protocol !== this.url.protocol || url.username || url.password)
      throw new Error("The status_url is refused, as it is not on the origin of APPROVAL_WEBHOOK_URL.");
    // Otherwise one approval at a fixed address would answer every later request.
    if (template === this.template && !url.href.includes(id))
      throw new Error("APPROVAL_WEBHOOK_STATUS_URL must hold {request_id}.");
    return url;
  }
}

function below(url: URL, name: string): URL {
  const child = new URL(url);
  child.pathname = `${url.pathname.replace(/\/$/, "")}/${name}`;
  return child;
}
