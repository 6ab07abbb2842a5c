import { isIPv4 } from "node:net";
import getStream, { MaxBufferError } from "get-stream";
import { Webhook } from "standardwebhooks";
import { retryAfterMs } from "../../models/retry-after";
import { networkFailure } from "../../base/errors";
import { withTimeout } from "../../base/waiting";
import { proxiedFetch } from "../../network/proxied-fetch";
import { withRetries, type RetryRule } from "../channel";

const TIMEOUT_MS = 15_000;
const MAX_REPLY = 65_536;
const MIN_KEY_BYTES = 24;
const MIN_WAIT_MS = 250;

export interface Message {
  readonly url: URL;
  /** Its `webhook-id`, which every retry repeats. */
  readonly id: string;
  /** Posted as JSON. Without one, the message is a GET. */
  readonly body?: object;
  /** Statuses that mean "nothing here", and are no fault. */
  readonly absent?: readonly number[];
}

class Fault extends Error {
  constructor(
    message: string,
    readonly retry: ReturnType<RetryRule>,
  ) {
    super(message);
  }
}

/** No message repeats the address, as its path or query may be a credential. */
export function endpointUrl(text: string): URL {
  const url = URL.parse(text);
  if (!url || !["https:", "http:"].includes(url.protocol))
    throw new Error("APPROVAL_WEBHOOK_URL is not an address that starts with https://.");
  if (url.username || url.password) throw new Error("APPROVAL_WEBHOOK_URL cannot hold a user name or password.");
  const { hostname: name } = url;
  const isLoopback = ["localhost", "[::1]"].includes(name) || (isIPv4(name) && name.startsWith("127."));
  if (url.protocol === "http:" && !isLoopback)
    throw new Error("APPROVAL_WEBHOOK_URL must use https, unless it is a loopback address such as 127.0.0.1.");
  return url;
}

/** Sends signed messages, with retries. */
export class Endpoint {
  private readonly signer: Webhook;

  constructor(
    secret: string,
    private readonly token: string | undefined,
  ) {
    const key = secret.replace(/^whsec_/, "");
    const bytes = Buffer.from(key, "base64");
    if (bytes.length < MIN_KEY_BYTES || bytes.toString("base64") !== key)
      throw new Error(`APPROVAL_WEBHOOK_SECRET must be whsec_ and the base64 of at least ${MIN_KEY_BYTES} bytes.`);
    if (token && !/^[!-~]+$/.test(token)) throw new Error("APPROVAL_WEBHOOK_TOKEN must be one word in ASCII.");
    this.signer = new Webhook(secret);
  }

  /** The text of a successful reply. Undefined where the status is one of `absent`. */
  send(message: Message, signal: AbortSignal): Promise<string | undefined> {
    const retryRule: RetryRule = (error) => error instanceof Fault && error.retry;
    return withRetries(() => this.attempt(message, signal), retryRule, signal);
  }

  private async attempt({ url, id, body, absent }: Message, signal: AbortSignal): Promise<string | undefined> {
    const text = body && JSON.stringify(body);
    const request = { method: text ? "POST" : "GET", headers: this.headersFor(id, text), body: text };
    try {
      return await withTimeout(TIMEOUT_MS, new Error(`no reply in ${TIMEOUT_MS / 1000} s`), signal, async (over) => {
        const response = await proxiedFetch(url, { ...request, signal: over });
        if (absent?.includes(response.status)) return undefined;
        if (!response.ok) throw faultOf(response);
        return response.body ? getStream(response.body, { maxBuffer: MAX_REPLY }) : "";
      });
    } catch (error) {
      if (error instanceof Fault || signal.aborted) throw error;
      if (error instanceof MaxBufferError) throw new Fault("The endpoint's reply is longer than 64 KB.", false);
      throw new Fault(`The endpoint cannot be reached: ${networkFailure(error)}.`, true);
    }
  }

  private headersFor(id: string, text: string | undefined): Record<string, string> {
    const now = new Date();
    return {
      "webhook-id": id,
      "webhook-timestamp": String(Math.floor(now.getTime() / 1000)),
      "webhook-signature": this.signer.sign(id, now, text ?? ""),
      accept: "application/json",
      "cache-control": "no-cache",
      "user-agent": "Assent",
      ...(text && { "content-type": "application/json" }),
      ...(this.token && { authorization: `Bearer ${this.token}` }),
    };
  }
}

function faultOf({ status, headers }: Response): Fault {
  const said = `The endpoint answered ${status}`;
  if (status < 400) return new Fault(`${said}, and redirects are not followed.`, false);
  if (status === 401 || status === 403) return new Fault(`${said}. Check APPROVAL_WEBHOOK_SECRET.`, false);
  const isTransient = status >= 500 || status === 429 || status === 408;
  const waitMs = retryAfterMs(headers.get("retry-after"));
  return new Fault(`${said}.`, isTransient && (Number.isNaN(waitMs) || { waitMs: Math.max(waitMs, MIN_WAIT_MS) }));
}
