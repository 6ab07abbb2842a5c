import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer, type AddressInfo, type Server } from "node:net";
import type { Driver, Shown } from "./contract";

/** A person with the dashboard's link, who makes the calls that its page makes. */
export class DashboardDriver implements Driver {
  readonly variables = { APPROVAL_HTTP_LISTEN: "127.0.0.1:0" };
  readonly approvers = [];
  readonly violations = [];
  link: URL | undefined;
  private blocker: Server | undefined;

  static start = async () => new DashboardDriver();

  get token() {
    return this.link!.hash.slice(1);
  }

  told(text: string) {
    const [link] = /http:\S+#[\w-]{43}/.exec(text) ?? [];
    if (link) this.link = new URL(link);
  }

  call(path: string, body?: unknown, token = this.token) {
    return fetch(new URL(path, this.link), {
      method: body === undefined ? "GET" : "POST",
      headers: { authorization: `Bearer ${token}` },
      body: typeof body === "string" ? body : JSON.stringify(body),
    });
  }

  async read(path: string) {
    return (await this.call(path)).json();
  }

  async shown(): Promise<Shown[]> {
    const shown = [];
    for (const { id } of this.link ? (await this.read("/requests")).requests : []) {
      const { diff, ...card } = await this.read(`/approve/${id}`);
      shown.push({ id, text: `${JSON.stringify(card)}\n${diff}` });
    }
    return shown;
  }

  answer: Driver["answer"] = async ({ id }, choice, { feedback: reason, stranger } = {}) => {
    const decision = { once: "approve", always: "always", reject: "deny" }[choice];
    await (
      await this.call(`/approve/${id}/decide`, { decision, reason }, stranger ? "x".repeat(43) : undefined)
    ).text();
  };

  async garble({ id }: Shown) {
    for (const body of [
      "approve",
      "",
      null,
      {},
      { decision: true },
      { decision: "approved" },
      { decision: ["approve"] },
    ])
      assert.equal((await this.call(`/approve/${id}/decide`, body)).status, 400);
  }

  async ending({ id }: Shown) {
    return (await this.read(`/approve/${id}`)).ending;
  }

  /** Its only outage is a chosen port that is taken. */
  async fail() {
    await once((this.blocker = createServer().listen(0, "127.0.0.1")), "listening");
    this.variables.APPROVAL_HTTP_LISTEN = String((this.blocker.address() as AddressInfo).port);
  }

  close() {
    this.blocker?.close();
  }
}
