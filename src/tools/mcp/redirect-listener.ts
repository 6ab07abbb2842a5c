import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";

export interface RedirectListener {
  readonly url: string;
  readonly state: string;
  /** The query of the first request that carries `state`. */
  readonly answer: Promise<URLSearchParams>;
  close(): void;
}

/** Where the browser comes back to after a sign-in. Any page can call it, so only `state` makes a request count. */
export async function listenForRedirect(): Promise<RedirectListener> {
  const state = randomUUID();
  const http = createServer();
  const answer = new Promise<URLSearchParams>((resolve) =>
    http.on("request", ({ url = "" }, response) => {
      const query = new URLSearchParams(url.replace(/^[^?]*/, ""));
      const isOurs = query.get("state") === state;
      response.writeHead(isOurs ? 200 : 400, { "Content-Type": "text/plain", Connection: "close" });
      if (isOurs) response.once("close", () => resolve(query));
      response.end(isOurs ? "You can close this page and go back to Assent." : "Assent did not begin this sign-in.");
    }),
  );
  await once(http.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(http.address() as AddressInfo).port}/callback`;
  return { url, state, answer, close: () => http.close().closeAllConnections() };
}
