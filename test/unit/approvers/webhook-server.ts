import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text as textOf } from "node:stream/consumers";
import { Webhook } from "standardwebhooks";
import type { Driver, Fault, Shown } from "./contract";

export interface Scripted {
  status?: number;
  headers?: Record<string, string>;
  /** A string is sent as it is. */
  body?: unknown;
}

/** An endpoint that checks every signature. Each poll takes the next of its request's scripted replies. */
export class WebhookServer implements Driver {
  readonly approvers = ["lead"];
  readonly violations: string[] = [];
  readonly variables: Record<string, string> = {
    APPROVAL_WEBHOOK_SECRET: `whsec_${randomBytes(32).toString("base64")}`,
  };
  readonly received: { path: string; headers: IncomingMessage["headers"]; body: string }[] = [];
  readonly notices: string[] = [];
  readonly requests = new Map<string, Shown & { replies: Scripted[]; ending?: string }>();
  /** The reply to a new request. */
  first: Scripted = { status: 202, body: { status: "pending" } };
  onEnding: Scripted = { status: 204 };
  origin = "";
  private fault: Fault | undefined;
  private readonly server = createServer((request, response) => void this.handle(request, response));

  static async start() {
    const made = new WebhookServer();
    await once(made.server.listen(0, "127.0.0.1"), "listening");
    made.origin = `http://127.0.0.1:${(made.server.address() as AddressInfo).port}`;
    made.variables.APPROVAL_WEBHOOK_URL = `${made.origin}/approvals`;
    return made;
  }

  shown = () => [...this.requests.values()].map(({ id, text }) => ({ id, text }));
  ending = ({ id }: Shown) => this.requests.get(id)!.ending;
  fail = (fault: Fault) => void (this.fault = fault);
  told = (text: string) => void this.notices.push(text);
  script = ({ id }: Shown, ...replies: Scripted[]) => void this.requests.get(id)!.replies.push(...replies);

  answer: Driver["answer"] = async (shown, choice, { feedback, stranger } = {}) => {
    const scope = choice === "always" ? choice : "once";
    const approver = stranger ? "stranger" : "lead";
    this.script(shown, { body: { approved: choice !== "reject", scope, reason: feedback, approver } });
  };

  async garble(shown: Shown) {
    const bodies = ["approved", { approved: "false" }, { approved: true, request_id: "another" }];
    this.script(
      shown,
      ...bodies.map((body) => ({ body: typeof body === "string" ? body : { ...body, approver: "lead" } })),
    );
  }

  close() {
    this.server.close().closeAllConnections();
  }

  private async handle(request: IncomingMessage, response: ServerResponse) {
    const { url: path = "", headers } = request;
    const body = await textOf(request).catch(() => undefined);
    if (body === undefined) return;
    this.received.push({ path, headers, body });
    try {
      new Webhook(this.variables.APPROVAL_WEBHOOK_SECRET!).verify(body, headers as Record<string, string>);
    } catch (error) {
      this.violations.push(`${path}: ${error}`);
    }
    const { fault } = this;
    if (fault !== "outage") this.fault = undefined;
    // A dropped connection loses the reply to a request that did arrive.
    const usual = !fault || fault === "drop" ? this.replyTo(path, body) : undefined;
    if (fault === "drop") return void request.socket.destroy();
    const failing = { status: fault === "429" ? 429 : 503, body: { approved: true, approver: "lead" } };
    const reply: Scripted = usual ?? { ...failing, headers: fault === "429" ? { "retry-after": "1" } : {} };
    response.writeHead(reply.status ?? 200, reply.headers);
    response.end(typeof reply.body === "string" ? reply.body : JSON.stringify(reply.body));
  }

  private replyTo(path: string, body: string): Scripted {
    const known = [...this.requests.values()].find(({ id }) => path.includes(id));
    if (body === "") return known?.replies.shift() ?? { body: { status: "pending" } };
    const sent = JSON.parse(body);
    if (known) return ((known.ending = sent.ending), this.onEnding);
    if (sent.ending) return { status: 404 };
    const text = `${JSON.stringify({ ...sent, context: { ...sent.context, diff: undefined } })}\n${sent.context.diff}`;
    if (!this.requests.has(sent.request_id))
      this.requests.set(sent.request_id, { id: sent.request_id, text, replies: [] });
    return this.first;
  }
}
