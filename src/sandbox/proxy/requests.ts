import type {
  ClientRequest,
  IncomingHttpHeaders,
  IncomingMessage,
  OutgoingHttpHeaders,
  ServerResponse,
} from "node:http";
import { type Duplex, pipeline } from "node:stream";
import { oneLine } from "../../base/text";
import { type Download, type Downloads, MAX_LISTING_BYTES } from "./downloads";
import type { Routes } from "./routes";
import type { Route, Upstream } from "./upstream";

const OF_ONE_HOP = /^(connection|keep-alive|proxy-.*|te|trailer|transfer-encoding|upgrade|expect|host)$/;
/** A server may take these for another method, path or host than the one that was decided. */
const OVERRIDING = /^(x[-_](http[-_])?method.*|x[-_](forwarded|original|rewrite)[-_].*|x[-_]host|forwarded)$/;
/** All that a registry hears from a program, besides the address. */
const FOR_DOWNLOADS =
  /^(accept(-encoding)?|user-agent|range|if-(none-match|modified-since|range)|cache-control|pragma)$/;
const OF_A_SESSION = /^(set-cookie2?|authorization|authentication-info|.*-token)$/;

/** Decides and passes on the requests whose content the proxy sees. */
export class Requests {
  constructor(
    private readonly routes: Routes,
    private readonly upstream: Upstream,
    private readonly downloads: Downloads,
  ) {}

  /** `origin` is that of the tunnel which the request came through. */
  async forward(request: IncomingMessage, response: ServerResponse, origin?: URL): Promise<void> {
    let host = origin?.host ?? "a host";
    try {
      const url = this.targetOf(request, origin);
      host = url.host;
      const isFetch = onlyFetches(request, url);
      const download = isFetch ? this.downloads.at(url) : undefined;
      const route = await this.routes.to(url, isFetch ? "fetch" : "send", download);
      if (request.socket.destroyed) return;
      const isListing = download !== undefined && this.downloads.isListing(download, url);
      const headers = download ? downloadHeaders(request.headers, download, isListing) : passedHeaders(request.headers);
      const answer = await this.exchange(route, request, response, headers, isFetch);
      if (download) this.learnFrom(answer, download, url, isListing);
      const kept = filtered(answer.headers, (name) => !OF_ONE_HOP.test(name) && !(download && OF_A_SESSION.test(name)));
      response.writeHead(answer.statusCode!, kept);
      answer.on("error", (error) => response.destroyed || (this.routes.failed(host, error), response.destroy()));
      answer.pipe(response);
    } catch (error) {
      if (response.destroyed) return;
      const { status, text } = this.routes.failed(host, error);
      response.writeHead(status, { "content-type": "text/plain; charset=utf-8", connection: "close" }).end(`${text}\n`);
    }
  }

  /** What follows an upgrade is not seen, so it counts as sending. */
  async upgrade(request: IncomingMessage, socket: Duplex, head: Buffer, origin?: URL): Promise<void> {
    let host = origin?.host ?? "a host";
    const fail = (error: unknown): void => {
      const { status, text } = this.routes.failed(host, error);
      socket.end(`HTTP/1.1 ${status} Not connected\r\nconnection: close\r\n\r\n${text}\n`);
    };
    const start = ({ statusCode, statusMessage }: IncomingMessage, headers: OutgoingHttpHeaders): void => {
      const lines = Object.entries(headers).flatMap(([name, value]) =>
        [value].flat().map((each) => `${name}: ${each}`),
      );
      socket.write([`HTTP/1.1 ${statusCode} ${statusMessage}`, ...lines, "\r\n"].join("\r\n"), "latin1");
    };
    socket.on("error", () => undefined).unshift(head);
    try {
      const url = this.targetOf(request, origin);
      host = url.host;
      const route = await this.routes.to(url, "send");
      const headers = { ...passedHeaders(request.headers), connection: "upgrade", upgrade: request.headers.upgrade };
      const outgoing = this.upstream.request(route, request.method, headers).on("error", fail);
      outgoing.on("upgrade", (answer, remote, first) => {
        start(answer, answer.headers);
        remote.unshift(first);
        pipeline(socket, remote, socket, () => undefined);
      });
      outgoing.on("response", (answer) => {
        start(answer, { ...filtered(answer.headers, (name) => !OF_ONE_HOP.test(name)), connection: "close" });
        pipeline(answer, socket, () => undefined);
      });
      // Java offers HTTP/2 in this way with any request, which may have a body.
      if (hasBody(request)) socket.pipe(outgoing);
      else outgoing.end();
    } catch (error) {
      fail(error);
    }
  }

  private targetOf({ url: target = "" }: IncomingMessage, origin: URL | undefined): URL {
    const address = origin && target.startsWith("/") ? origin.origin + target : target;
    if (!/^https?:\/\//i.test(address) || !URL.canParse(address))
      throw this.routes.refuse(`A program asked the proxy for ${oneLine(target, 100)}, which is not an HTTP address.`);
    const given = new URL(address);
    const url = new URL((origin ?? given).origin + given.pathname + given.search);
    if (this.downloads.isAccount(url))
      throw this.routes.refuse(
        `Not allowed: a program used an account's address at ${url.host}. The sandbox is never logged in there.`,
      );
    return url;
  }

  private exchange(
    route: Route,
    request: IncomingMessage,
    response: ServerResponse,
    headers: OutgoingHttpHeaders,
    isFetch: boolean,
  ): Promise<IncomingMessage> {
    return new Promise((resolve, reject) => {
      const framing = request.headers["transfer-encoding"] ? { "transfer-encoding": "chunked" } : {};
      const outgoing: ClientRequest = this.upstream.request(route, request.method, { ...headers, ...framing });
      let isAnswered = false;
      const refusedByProxy = ({ statusCode }: { statusCode?: number }): void =>
        reject(new Error(`the user's proxy answered ${statusCode}`));
      outgoing.on(
        "proxyConnect",
        (answer: { statusCode: number }) => answer.statusCode === 200 || refusedByProxy(answer),
      );
      outgoing.on("response", (answer) => {
        isAnswered = true;
        if (answer.statusCode === 407) refusedByProxy(answer);
        else resolve(answer);
      });
      outgoing.on("error", (error) => {
        // The server may have closed a kept connection just as it was used again.
        if (isFetch && outgoing.reusedSocket && !isAnswered && !response.destroyed)
          resolve(this.exchange(route, request, response, headers, isFetch));
        else reject(error);
      });
      response.on("close", () => outgoing.destroy());
      if (isFetch) outgoing.end();
      else request.pipe(outgoing);
    });
  }

  private learnFrom(answer: IncomingMessage, download: Download, url: URL, isListing: boolean): void {
    const { statusCode = 0, headers } = answer;
    if (statusCode >= 300 && statusCode < 400 && headers.location)
      this.downloads.noteRedirect(download, url, headers.location);
    if (!isListing || statusCode !== 200) return;
    const chunks: Buffer[] = [];
    let size = 0;
    answer.on("data", (chunk: Buffer) => (size += chunk.length) <= MAX_LISTING_BYTES && chunks.push(chunk));
    answer.on("end", () =>
      this.downloads.noteListing(download, url, Buffer.concat(chunks), headers["content-encoding"]),
    );
  }
}

function hasBody({ headers }: IncomingMessage): boolean {
  return headers["transfer-encoding"] !== undefined || Number(headers["content-length"] ?? 0) !== 0;
}

function onlyFetches(request: IncomingMessage, url: URL): boolean {
  return /^(GET|HEAD)$/.test(request.method!) && !hasBody(request) && !url.searchParams.has("_method");
}

function filtered(headers: IncomingHttpHeaders, keeps: (name: string) => boolean): OutgoingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => keeps(name)));
}

function passedHeaders(headers: IncomingHttpHeaders): OutgoingHttpHeaders {
  return filtered(headers, (name) => !OF_ONE_HOP.test(name) && !OVERRIDING.test(name));
}

/** A listing is asked for in full, and in an encoding that the proxy can read, to see which downloads it names. */
function downloadHeaders(headers: IncomingHttpHeaders, download: Download, isListing: boolean): OutgoingHttpHeaders {
  const kept = filtered(headers, (name) => FOR_DOWNLOADS.test(name) && !(isListing && name.startsWith("if-")));
  if (isListing) kept["accept-encoding"] = /gzip/.test(String(headers["accept-encoding"])) ? "gzip" : "identity";
  return { ...kept, ...download.headers };
}
