import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import type { AddressInfo, Server } from "node:net";
import { text } from "node:stream/consumers";
import { Authority } from "../../../src/sandbox/proxy/authority";
import { useVariables } from "../sandbox/contained";

/** It stands for a company's own authority, which the user has added to their certificates. */
export const COMPANY = new Authority();

export type Page = string | Buffer | ((response: http.ServerResponse) => void);
export interface Heard {
  line: string;
  headers: http.IncomingHttpHeaders;
  body: string;
}

/** A server with these pages, which notes each request. With `authorization`, it answers no other. */
export async function serve({ secure = false, authorization = "", names = ["localhost", "127.0.0.1"] } = {}) {
  const [pages, heard]: [Record<string, Page>, Heard[]] = [{}, []];
  const server = secure ? https.createServer(COMPANY.identityFor(...names)) : http.createServer();
  server.on("request", async (request: http.IncomingMessage, response: http.ServerResponse) => {
    const { method, url = "", headers } = request;
    heard.push({ line: `${method} ${url}`, headers, body: await text(request) });
    const page = pages[decodeURIComponent(url)];
    if (authorization && headers.authorization !== authorization) response.writeHead(401).end();
    else if (typeof page === "function") page(response);
    else if (page === undefined) response.writeHead(404).end();
    else response.writeHead(200, url.endsWith("/") ? { "content-type": "text/html" } : {}).end(page);
  });
  const port = await listen(server);
  const close = () => void server.close().closeAllConnections();
  const lines = () => heard.map(({ line }) => line);
  return {
    server,
    pages,
    heard,
    lines,
    port,
    close,
    host: `localhost:${port}`,
    url: `http${secure ? "s" : ""}://localhost:${port}`,
  };
}

export async function listen(server: Server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return (server.address() as AddressInfo).port;
}

/** Servers that are closed after each test of the suite. */
export function useServers() {
  const opened: { close(): void }[] = [];
  afterEach(() => opened.splice(0).forEach((each) => each.close()));
  return async (...options: Parameters<typeof serve>) => {
    const started = await serve(...options);
    opened.push(started);
    return started;
  };
}

/** Sets variables for one test. Each starts without those that set up this machine's own tools. */
export function useToolVariables() {
  const setVariables = useVariables();
  beforeEach(() => {
    const ofTools = /^(npm_|pip_|uv_|yarn_|corepack_|cargo_|xdg_|go(?!root))|_proxy$/i;
    for (const name of Object.keys(process.env)) if (ofTools.test(name)) delete process.env[name];
  });
  return setVariables;
}
