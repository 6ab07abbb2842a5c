import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { gzipSync } from "node:zlib";
import { webTools } from "../../../src/tools/web/tools";
import { GuardedFetcher } from "../../../src/tools/web/fetcher";
import { eventually } from "../../support/eventually";
import { Project } from "../project";
import { gated } from "./toolbox";

type Page = (response: ServerResponse) => void;
const sends =
  (body: string | Buffer, type = "text/html", headers = {}): Page =>
  (response) =>
    response.writeHead(200, { "content-type": type, ...headers }).end(body);
const leadsTo =
  (location: string): Page =>
  (response) =>
    response.writeHead(302, { location, "set-cookie": "id=1" }).end();

describe("the web tools", () => {
  const servers: Server[] = [];
  afterEach(() => servers.splice(0).forEach((server) => server.close().closeAllConnections()));

  async function site(pages: Record<string, Page>) {
    const requests: IncomingMessage[] = [];
    const server = createServer((request, response) => {
      requests.push(request);
      (pages[request.url!] ?? (() => response.writeHead(404).end()))(response);
    });
    servers.push(server);
    await once(server.listen(0, "127.0.0.1"), "listening");
    const { port } = server.address() as AddressInfo;
    return { port, host: `127.0.0.1:${port}`, url: `http://127.0.0.1:${port}/`, requests };
  }

  let lookups: string[];
  beforeEach(() => (lookups = []));
  const tools = webTools(async (name) => {
    lookups.push(name);
    return [{ address: "127.0.0.1", family: 4 }];
  });
  const fetched = async (page: Page) => gated(tools).call("web_fetch", { url: (await site({ "/": page })).url });

  const ARTICLE = `<title>Teas</title><nav><a href="/menu">Menu</a></nav><script>hidden()</script>
    <main><h1>Green</h1><p>See <a href="more">this</a> &amp; that.<pre>a\n  b</pre>
    <table class="t"><tr><td>Sencha<td>4<tr><td>Matcha<td>9</table></main>`;

  it("gives a page's main text, the whole page, or what a selector matches", async () => {
    const { url } = await site({ "/": sends(ARTICLE) });
    const { done, failed } = gated(tools);
    const main = `Green\n\nSee this [${url}more] & that.\n\na\n  b\n\nSencha | 4 |\nMatcha | 9 |`;
    assert.equal((await done("web_fetch", { url })).replace(/ +$/gm, ""), `[${url}]\nTeas\n\n${main}`);
    assert.match(await done("scrape_page", { url }), /Teas\s+Menu \[[^]*Matcha/);
    assert.equal(await done("scrape_page", { url, selector: ".t tr:last-child" }), `[${url}]\nMatcha | 9 |`);
    assert.match(await failed("scrape_page", { url, selector: "#none" }), /Nothing .* matches #none/);
  });

  it("decodes by header, meta tag or byte order mark, and else as UTF-8", async () => {
    for (const page of [
      sends(Buffer.from("caf\xe9 \x80", "latin1"), "text/plain; charset=ISO-8859-1"),
      sends(Buffer.from('<meta charset="windows-1252">caf\xe9 \x80', "latin1")),
      sends(Buffer.from("\ufeffcafé €", "utf16le"), "text/plain"),
      sends(gzipSync("café €"), "application/json", { "content-encoding": "gzip" }),
    ]) {
      assert.match((await fetched(page)).text, /\]\ncafé €$/);
    }
  });

  it("says why it gives no text, or not all", async () => {
    const cases: [Page, RegExp][] = [
      [sends("x", "image/png"), /image\/png, not text/],
      [sends(gzipSync(Buffer.alloc(6e6)), "text/plain", { "content-encoding": "gzip" }), /larger than 5 MB/],
      [sends("<div>".repeat(900_000)), /more than 500 deep/],
      [sends("x".repeat(60_000), "text/plain"), /x\n\[10\d+ more characters not shown\.\]$/],
      [sends(`${"<i></i>".repeat(60_000)}end`), /cut after 50000 elements\.\]$/],
      [sends("<ul><li>a<ol><li>b</ol></ul>"), /\n- a\n+- b$/],
      [leadsTo("/"), /redirects more than 10 times/],
      [leadsTo("/gone"), /answered 404/],
      [leadsTo("data:text/plain,x"), /not a plain http/],
    ];
    for (const [page, expected] of cases) assert.match((await fetched(page)).text, expected);
  });

  it("gives up on a page that never ends, and stops on Stop", async () => {
    const { url, requests } = await site({ "/": (response) => void response.write("x") });
    const box = gated(tools);
    const outcome = box.call("web_fetch", { url });
    await eventually(() => assert.equal(requests.length, 1));
    box.stop.abort();
    assert.equal((await outcome).status, "cancelled");
    const permit = { signal: new AbortController().signal, authorize: async () => {} };
    await assert.rejects(
      new GuardedFetcher({ tool: "web_fetch", url, permit, timeoutMs: 100 }).get(url),
      /took over 0.1 s/,
    );
  });

  it("asks about a redirect only to another host, and sends no cookie or password", async () => {
    const other = await site({ "/": sends("there") });
    const { url, host, requests } = await site({ "/": leadsTo("/b"), "/b": leadsTo(other.url) });
    const refusing = gated(tools, ({ call }) => (call.args.url === url ? "once" : "reject"));
    assert.notEqual((await refusing.call("web_fetch", { url })).status, "done");
    assert.equal(other.requests.length, 0);
    const { done, failed, asked } = gated(tools);
    assert.equal(await done("web_fetch", { url }), `[${other.url}]\nthere`);
    assert.equal(asked.length, 2);
    assert.ok([...requests, ...other.requests].every(({ headers }) => !headers.cookie));
    assert.match(await failed("web_fetch", { url: `http://me:pw@${host}/` }), /user name or password/);
  });

  it("judges a public name again as its private address, and connects to that very address", async () => {
    const { port, host, requests } = await site({ "/": sends("inside") });
    const url = `http://docs.test:${port}/`;
    const project = new Project();
    project.userSettings = { allow: ["fetch(*)", "web_fetch"] };
    const refusing = gated(tools, () => "reject", project);
    assert.notEqual((await refusing.call("web_fetch", { url })).status, "done");
    assert.deepEqual(refusing.asked[0]!.verdict.always, [`fetch(${host})`]);
    assert.equal(requests.length, 0);
    lookups = [];
    assert.match(await gated(tools, () => "once", project).done("web_fetch", { url }), /inside/);
    assert.deepEqual(lookups, ["docs.test"]);
    assert.equal(requests[0]!.headers.host, `docs.test:${port}`);
  });

  it("asks once about localhost", async () => {
    const { done, asked } = gated(tools);
    await done("web_fetch", { url: `http://localhost:${(await site({ "/": sends("hi") })).port}/` });
    assert.equal(asked.length, 1);
  });

  it("crawls one host, each page once, and goes on past a failure or a refusal", async () => {
    const other = await site({ "/": sends("elsewhere") });
    const links = ["/a#x", "/a", "/", "/gone", other.url, "/out", "/out2"].map((to) => `<a href="${to}">.</a>`);
    const { url, requests } = await site({
      "/": sends(links.join("")),
      "/a": sends('<a href="/b">b</a><a href="/c">c</a>'),
      "/b": sends("deep"),
      "/out": leadsTo(other.url),
      "/out2": leadsTo(other.url),
    });
    const box = gated(tools, ({ call }) => (call.args.url === url ? "once" : "reject"));
    assert.match(await box.done("crawl", { url, max_pages: 6 }), /answered 404[^]*deep\n\n\[1 more not read\.\]$/);
    assert.equal(requests.map((request) => request.url).join(" "), "/ /a /gone /out /out2 /b");
    assert.deepEqual([box.asked.length, other.requests.length], [2, 0]);
  });

  it("lets parallel fetches go on once their host is approved always", async () => {
    const { url } = await site({ "/1": sends("1"), "/2": sends("2"), "/3": sends("3") });
    const box = gated(tools, ({ call }) => (call.args.url === `${url}1` ? "always" : new Promise(() => {})));
    const texts = await Promise.all(["1", "2", "3"].map((page) => box.done("web_fetch", { url: url + page })));
    assert.equal(texts.map((text) => text.at(-1)).join(), "1,2,3");
  });
});
