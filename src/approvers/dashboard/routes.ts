import { createHash, timingSafeEqual } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import getStream from "get-stream";
import * as z from "zod";
import { CONTENT_POLICY, PAGE } from "./html";
import type { QueuedRequest, Queue } from "./queue";

const MAX_BODY = 65_536;
/** Shorter than the idle limits of browsers and tunnels. */
const HOLD_MS = 25_000;
const CHOICES = { approve: "once", always: "always", deny: "reject", reject: "reject" } as const;
const DECISION = z.object({
  decision: z.enum(["approve", "always", "deny", "reject"]),
  reason: z.string().nullish(),
  approver: z.string().nullish(),
});
const HEADERS = {
  "content-security-policy": CONTENT_POLICY,
  "referrer-policy": "no-referrer",
  "cache-control": "no-store",
  "x-content-type-options": "nosniff",
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
};

type Result = readonly [status: number, body: object | string];

const refusal = (status: number, error: string): Result => [status, { ok: false, error }];
const digest = (text: string): Buffer => createHash("sha256").update(text).digest();

export interface Site {
  readonly queue: Queue;
  readonly token: string;
  readonly names: ReadonlySet<string>;
  /** Where the editor opens the page, which may be its own port proxy. */
  readonly pageOrigin: string;
}

export async function serve(site: Site, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const [status, body] = await route(site, request, response).catch(() => refusal(400, "The request cannot be read."));
  const type = typeof body === "string" ? "text/html" : "application/json";
  response.writeHead(status, { ...HEADERS, "content-type": `${type}; charset=utf-8` });
  response.end(typeof body === "string" ? body : JSON.stringify(body));
}

async function route(site: Site, request: IncomingMessage, response: ServerResponse): Promise<Result> {
  const { queue, token, names, pageOrigin } = site;
  const { host = "", origin, authorization = "", accept = "" } = request.headers;
  const own = new URL(`http://${host}`);
  // A site that points its own name at this machine is told by that name. The port is free, as a tunnel changes it.
  if (!names.has(own.hostname)) return refusal(403, "The dashboard does not go by this name.");
  if (origin !== undefined && origin !== own.origin && origin !== pageOrigin)
    return refusal(403, "Other sites cannot use the dashboard.");
  const { pathname, searchParams } = new URL(request.url!, own);
  const [, id, decides] = /^\/approve\/([\w-]+)(\/decide)?$/.exec(pathname) ?? [];
  const method = decides ? "POST" : "GET";
  if (request.method !== method) return refusal(405, `Use ${method}.`);
  // The page is the same for everyone, and holds nothing of any request.
  if (pathname === "/" || (id && !decides && accept.includes("text/html"))) return [200, PAGE];
  if (!timingSafeEqual(digest(authorization), digest(`Bearer ${token}`)))
    return refusal(401, "The token is missing or wrong.");
  if (pathname === "/requests") {
    if (searchParams.get("after") === String(queue.version)) await nextChange(queue, response);
    return [200, queue.summary()];
  }
  const entry = queue.get(id ?? "");
  if (!entry) return refusal(404, "There is no such request.");
  if (!decides) return [200, { ...entry.card, ending: entry.ending }];
  if (Number(request.headers["content-length"]) > MAX_BODY) return refusal(413, "The answer is longer than 64 KB.");
  return decide(entry, JSON.parse(await getStream(request, { maxBuffer: MAX_BODY })));
}

function decide({ card, answer }: QueuedRequest, body: unknown): Result {
  const { data } = DECISION.safeParse(body);
  if (!data) return refusal(400, "Send a decision of approve, always or deny.");
  const { decision, reason, approver } = data;
  if (!answer) return refusal(409, "This request is over.");
  if (decision === "always" && card.always === undefined)
    return refusal(400, "This request can be approved only once.");
  answer({ choice: CHOICES[decision], feedback: reason ?? undefined, who: approver ?? undefined });
  return [200, { ok: true, decision }];
}

function nextChange(queue: Queue, response: ServerResponse): Promise<void> {
  return new Promise((resolve) => {
    const done = (): void => {
      clearTimeout(timer);
      queue.off("change", done);
      resolve();
    };
    const timer = setTimeout(done, HOLD_MS).unref();
    queue.on("change", done);
    response.once("close", done);
  });
}
