import { EventEmitter, once } from "node:events";
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { RULES } from "./model-rules";
import { WIRE_FORMATS, type ScriptedReply } from "./model-wire";
import { shown, type OllamaModel } from "./ollama-rules";
import { signatureAfter } from "./thinking-binding";

export interface Turn extends ScriptedReply {
  /** Answers with this HTTP error instead. `retryAfter` is in seconds, and 0 unless given. */
  error?: { status: number; message: string; retryAfter?: number };
  /** After the content, in place of the ending: send nothing more, close the stream, or cut the connection. */
  fault?: "stall" | "end" | "drop";
  /** Sent in place of the ending. */
  lastEvent?: object;
}

export interface RecordedRequest {
  path: string;
  /** When it arrived, by `performance.now`. */
  at: number;
  headers: IncomingHttpHeaders;
  // eslint-disable-next-line @typescript-eslint/no-explicit-any -- its shape depends on the wire format
  body: any;
  /** Resolves once the reply is over, or the client has hung up. */
  closed: Promise<unknown>;
}

const ASIDE: Turn = { text: "A task" };
const NO_MORE_TURNS: Turn = { error: { status: 400, message: "The script has no more turns." } };

/**
 * A model on loopback that plays one scripted turn for each request, in the wire format that the path asks for.
 * Point `assent.baseUrl` at `url`, with a model such as `openai-compatible/scripted`.
 */
export class ModelServer {
  /** Those since the last `script`. */
  requests: RecordedRequest[] = [];
  /** Other vendors' agents also ask for titles, token counts and the like. Those then take no turn, and are not kept. */
  answersSideRequests = false;
  /** Refuses what the provider would. Each reply starts with signed thinking, shown only where the request asks. */
  strict = false;
  /** Why requests were refused for that, since the last `script`. */
  faults: string[] = [];
  /** What Ollama's /api/show tells, which takes no turn and is not kept. */
  readonly ollama: OllamaModel = { contextLength: 262_144, capabilities: ["tools", "thinking", "vision"] };
  private turns: Turn[] = [];
  private callCount = 0;
  private readonly arrivals = new EventEmitter();
  private readonly http = createServer((request, response) => {
    this.answer(request, response).catch(() => response.destroy());
  });

  static async start(...turns: Turn[]): Promise<ModelServer> {
    const server = new ModelServer();
    server.script(...turns);
    await once(server.http.listen(0, "127.0.0.1"), "listening");
    return server;
  }

  get url(): string {
    return `http://127.0.0.1:${(this.http.address() as AddressInfo).port}/v1`;
  }

  /** Replaces the turns that are left, and forgets earlier requests. */
  script(...turns: Turn[]): void {
    this.turns = turns;
    this.requests = [];
    this.faults = [];
  }

  /** Waits for the request with this index, from 0. */
  async request(index: number): Promise<RecordedRequest> {
    while (!this.requests[index]) await once(this.arrivals, "request");
    return this.requests[index];
  }

  /** The tool results that the latest chat-completions request carried, oldest first. */
  get toolResults(): string[] {
    const messages: { role: string; content: string }[] = this.requests.at(-1)?.body.messages ?? [];
    return messages.filter(({ role }) => role === "tool").map(({ content }) => content);
  }

  async close(): Promise<void> {
    this.http.close().closeAllConnections();
    await once(this.http, "close");
  }

  private async answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const path = request.url ?? "";
    const closed = new Promise((resolve) => response.on("close", resolve));
    const body: RecordedRequest["body"] = request.method === "POST" ? await json(request) : {};
    if (path.endsWith("/api/show")) return void response.end(JSON.stringify(shown(this.ollama)));
    const api = Object.keys(WIRE_FORMATS).find((ending) => path.replace("?beta=true", "").endsWith(ending)) ?? "";
    const format = WIRE_FORMATS[api];
    const isAside = this.answersSideRequests && !(format && offersTools(body));
    if (!isAside) {
      this.requests.push({ path, at: performance.now(), headers: request.headers, body, closed });
      this.arrivals.emit("request");
    }

    if (!format) return refuse(response, { status: 404, message: `No such path: ${path}` });
    const rules = this.strict ? RULES[api] : undefined;
    try {
      rules?.check(body, this.ollama);
    } catch (error) {
      this.faults.push(String(error));
      return refuse(response, { status: 400, message: String(error) });
    }
    const turn = isAside ? ASIDE : (this.turns.shift() ?? NO_MORE_TURNS);
    if (turn.error) return refuse(response, turn.error);

    const calls = (turn.calls ?? []).map((call) => ({ id: `call_${++this.callCount}`, ...call }));
    const { content, ending } = format({
      ...turn,
      calls,
      ...(rules && {
        signature: api === "/messages" ? signatureAfter(body) : `signed-${this.requests.length}`,
        thinking: rules.showsThinking(body) ? turn.thinking : undefined,
      }),
    });
    const events = turn.fault ? content : [...content, ...(turn.lastEvent ? [turn.lastEvent] : ending)];
    const stream = events.map(isOllama(response) ? (event) => `${JSON.stringify(event)}\n` : serverSent);
    response.writeHead(200, { "content-type": isOllama(response) ? "application/x-ndjson" : "text/event-stream" });
    response.write(stream.join(""), () => {
      if (turn.fault === "drop") response.destroy();
      else if (turn.fault !== "stall") response.end();
    });
  }
}

const isOllama = ({ req }: ServerResponse) => req.url?.endsWith("/api/chat");

function offersTools({ tools = [] }: { tools?: { functionDeclarations?: unknown[] }[] }): boolean {
  return tools.some(({ functionDeclarations }) => functionDeclarations?.length !== 0);
}

/** Anthropic's own client skips an event that has no name. */
function serverSent(event: string | { type?: string }): string {
  if (typeof event === "string") return `data: ${event}\n\n`;
  return `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`;
}

function refuse(response: ServerResponse, { status, message, retryAfter = 0 }: NonNullable<Turn["error"]>): void {
  response.writeHead(status, { "content-type": "application/json", "retry-after": retryAfter });
  if (isOllama(response)) return void response.end(JSON.stringify({ error: message }));
  // Every other provider's client finds its own fields in this body.
  response.end(JSON.stringify({ type: "error", error: { type: "error", code: status, status: "ERROR", message } }));
}
