import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { connect, createServer, type Socket } from "node:net";
import { text } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { Server } from "proxy-chain";
import { pinnedLookup } from "../../../src/network/resolve-host";
import type { Effect, NetworkEffect, ToolCall } from "../../../src/policy/effects";
import { SharedAccess } from "../../../src/sandbox/access";
import { Authority } from "../../../src/sandbox/proxy/authority";
import { registryAt, type Registry } from "../../../src/sandbox/proxy/registries/registry";
import { Proxy } from "../../../src/sandbox/proxy/server";
import { Project } from "../project";
import { COMPANY, listen, useServers, type Page } from "./servers";

const AUTHORITY = new Authority();
const TOKEN = "Bearer of-the-user";
const redirect =
  (location: string): Page =>
  (response) =>
    void response.writeHead(302, { location }).end();

describe("the sandbox's proxy", () => {
  const serve = useServers();
  const closing: (() => unknown)[] = [];
  afterEach(() => Promise.all(closing.splice(0).map((close) => close())));

  /** Every name leads to this machine. `allowed` are uses such as "fetch localhost:1", or "@packages". */
  async function proxyWith(
    allowed: string[],
    { registries = [] as Registry[], variables = {}, effects = [] as Effect[] } = {},
  ) {
    const [decided, lookedUp]: [string[], string[]] = [[], []];
    const nameOf = ({ observed }: ToolCall) => {
      const { kind, host, family } = observed![0] as NetworkEffect;
      return family ?? `${kind} ${host}`;
    };
    const allows = (call: ToolCall) => allowed.includes(nameOf(call));
    const request = async (call: ToolCall) => (
      decided.push(nameOf(call)),
      allows(call) ? undefined : `No ${nameOf(call)}.`
    );
    const [access, command] = [new SharedAccess(), { effects, allows, request, hostPorts: new Map() }];
    void access.during(command, command, () => new Promise(() => {}));
    const lookup = async (name: string) => (lookedUp.push(name), [{ address: "127.0.0.1", family: 4 }]);
    const proxy = new Proxy({
      access,
      authority: AUTHORITY,
      registries,
      variables,
      lookup,
      certificates: [COMPANY.certificate],
    });
    const front = createServer({ allowHalfOpen: true }, (socket) => proxy.take(socket.on("error", () => {})));
    const port = await listen(front);
    closing.push(() => (front.close(), proxy.close()));
    const trusted = new Project().path("trusted.crt");
    writeFileSync(trusted, `${AUTHORITY.certificate}\n${COMPANY.certificate}\n`);
    const options = [
      "-qs",
      "--cacert",
      trusted,
      "-x",
      `http://127.0.0.1:${port}`,
      "--noproxy",
      "",
      "-w",
      " %{http_code}",
    ];
    const curl = (...words: string[]) =>
      new Promise<string>((resolve) => execFile("curl", [...options, ...words], (_, output) => resolve(output.trim())));
    return { curl, decided, lookedUp, port, allowed, told: () => access.takeRefusals() };
  }

  it("counts a tunnel as sending, and looks nothing up before it is allowed", async () => {
    const site = await serve({ secure: true, names: ["site.test"] });
    site.pages["/"] = "hello";
    const [host, address] = [`site.test:${site.port}`, `127.0.0.1:${site.port}`];
    const { curl, allowed, lookedUp, told } = await proxyWith([]);
    assert.deepEqual([await curl(`https://${host}/`), told(), lookedUp], ["000", [`No send ${host}.`], []]);
    allowed.push(`send ${host}`);
    assert.deepEqual([await curl(`https://${host}/`), told(), site.heard], ["000", [`No send ${address}.`], []]);
    allowed.push(`send ${address}`);
    assert.deepEqual([await curl("-d", "x", `https://${host}/`), told()], ["hello 200", []]);
  });

  for (const secure of [true, false])
    it(`lets only reading through where fetching is allowed, ${secure ? "with" : "without"} TLS`, async () => {
      const [site, other] = [await serve({ secure }), await serve({ secure })];
      site.pages["/a"] = "hello";
      const { curl, told } = await proxyWith([`fetch ${site.host}`]);
      const at = `${site.url}/a`;
      const sending = [
        ["-d", "x"],
        ["-XDELETE"],
        ["-XGET", "-d", "x"],
        ["-XGET", "-d", "x", "-H", "Transfer-Encoding: chunked"],
        ["-G", "-d", "_method=PUT"],
        ["-H", "Connection: upgrade", "-H", "Upgrade: websocket"],
      ];
      for (const words of sending)
        assert.equal(await curl(...words, at), `No send ${site.host}.\n 403`, words.join(" "));
      assert.deepEqual([site.heard, told()], [[], [`No send ${site.host}.`]]);
      assert.equal(await curl("-H", `Host: ${other.host}`, "-H", "X-HTTP-Method-Override: PUT", at), "hello 200");
      assert.equal(await curl("-p", "--request-target", `${other.url}/a`, at), "hello 200");
      const seen = site.heard.map(({ headers }) => [headers.host, headers["x-http-method-override"]]);
      assert.deepEqual([seen, other.heard], [Array(2).fill([site.host, undefined]), []]);
    });

  it("asks only for fetching where the command was judged to fetch", async () => {
    const site = await serve({ secure: true });
    const { curl, decided } = await proxyWith([], { effects: [{ kind: "fetch", host: site.host }] });
    await curl(site.url);
    assert.deepEqual([decided, site.heard], [[`fetch ${site.host}`], []]);
  });

  it("passes an allowed upgrade through", async () => {
    const site = await serve();
    site.server.on("upgrade", (_, socket: Socket) => {
      socket.write("HTTP/1.1 101 Switching Protocols\r\nConnection: upgrade\r\nUpgrade: echo\r\n\r\n");
      socket.once("data", (data) => socket.end(data));
    });
    const { port } = await proxyWith([`send ${site.host}`]);
    const socket = connect(port, "127.0.0.1");
    socket.write(`GET ${site.url}/ HTTP/1.1\r\nHost: x\r\nConnection: upgrade\r\nUpgrade: echo\r\n\r\nping`);
    assert.match(await text(socket), /^HTTP\/1.1 101 [^]*\r\n\r\nping$/);
  });

  it("tells the model of a host that is down, or whose certificate is wrong", async () => {
    const [wrong, gone] = [await serve({ secure: true, names: ["other.test"] }), await serve({ secure: true })];
    gone.close();
    await once(gone.server, "close");
    const { curl, told } = await proxyWith([`fetch ${wrong.host}`, `send ${gone.host}`]);
    assert.match(await curl(wrong.url), /502$/);
    assert.match(told().join(), new RegExp(`^The connection to ${wrong.host} failed: Hostname/IP does not match`));
    await curl(gone.url);
    assert.match(told().join(), new RegExp(`^The connection to ${gone.host} failed: .*ECONNREFUSED`));
    assert.deepEqual(wrong.heard, []);
  });

  it("tells the model of a program that does not trust it", async () => {
    const site = await serve({ secure: true });
    const { curl, told } = await proxyWith([`fetch ${site.host}`]);
    await curl("--cacert", new Project({ "other.crt": COMPANY.certificate }).path("other.crt"), site.url);
    assert.match(told().join(), /may not trust/);
  });

  it("connects to the host that was decided however it is spelled, and outlives what is not HTTP", async () => {
    const site = await serve();
    site.pages["/"] = "hello";
    const { port } = await proxyWith([`send 127.0.0.1:${site.port}`]);
    const answerTo = (sent: string) => {
      const socket = connect(port, "127.0.0.1");
      socket.write(sent);
      return text(socket);
    };
    for (const sent of [
      "\x16\x03\0\r\n",
      "CONNECT : HTTP/1.1",
      "CONNECT a%:1 HTTP/1.1",
      "GET / HTTP/1.1\r\nHost: a",
      "GET ftp://a.test/ HTTP/1.1\r\nHost: a",
    ])
      assert.match(await answerTo(`${sent}\r\n\r\n`), /^HTTP\/1.1 [45]0/, sent);
    for (const host of ["0x7f.1", "other.test:1@127.0.0.1"])
      assert.match(
        await answerTo(`CONNECT ${host}:${site.port} HTTP/1.1\r\n\r\nGET / HTTP/1.0\r\n\r\n`),
        /hello$/,
        host,
      );
  });

  it("goes through the user's proxy with its password, but for the hosts in NO_PROXY", async () => {
    const [secure, plain] = [
      await serve({ secure: true, names: ["a.test", "b.test", "x.inside.test"] }),
      await serve(),
    ];
    secure.pages["/"] = plain.pages["/"] = "hello";
    const relayed: string[] = [];
    const upstream = new Server({
      ...{ host: "127.0.0.1", port: 0 },
      prepareRequestFunction: ({ hostname, password }) => {
        relayed.push(hostname);
        const dnsLookup = pinnedLookup([{ address: "127.0.0.1", family: 4 }]) as never;
        return { requestAuthentication: password !== "p@ss", dnsLookup };
      },
    });
    await upstream.listen();
    closing.push(() => upstream.close(true));
    const urls = [
      `https://a.test:${secure.port}`,
      `https://b.test:${secure.port}`,
      `http://c.test:${plain.port}`,
      `https://x.inside.test:${secure.port}`,
    ];
    const uses = urls.flatMap((url, at) =>
      [new URL(url).host, `127.0.0.1:${new URL(url).port}`].map((host) => `${at ? "fetch" : "send"} ${host}`),
    );
    const through = (password: string) => {
      const address = `http://me:${password}@127.0.0.1:${upstream.port}`;
      return proxyWith(uses, {
        variables: { HTTPS_PROXY: address, http_proxy: address, NO_PROXY: "10.0.0.0/8, inside.test" },
      });
    };
    const [right, wrong] = [await through("p%40ss"), await through("wrong")];
    for (const url of urls) assert.equal(await right.curl(url), "hello 200", url);
    assert.deepEqual(relayed, ["a.test", "b.test", "c.test"]);
    for (const url of urls.slice(0, 3)) {
      await wrong.curl(url);
      assert.match(wrong.told().join(), /failed: .*proxy.* 407/, url);
    }
  });

  describe("at a registry", () => {
    async function registryWith(protocol: Registry["protocol"], folder: string) {
      const [registry, storage] = [
        await serve({ secure: true, names: ["registry.test"] }),
        await serve({ secure: true, names: ["files.test"] }),
      ];
      const [host, files] = [`registry.test:${registry.port}`, `files.test:${storage.port}`];
      const registries = registryAt(protocol, `https://${host}${folder}`, TOKEN);
      const proxy = await proxyWith(["@packages", `fetch 127.0.0.1:${storage.port}`], { registries });
      return { ...proxy, registry, storage, host, files };
    }

    it("adds the user's credentials to downloads, in place of all that the program says", async () => {
      const { curl, registry, host, decided } = await registryWith("npm", "/npm");
      registry.pages["/npm/@a/b"] = (response) => void response.writeHead(200, { "set-cookie": "session=1" }).end("{}");
      const answer = await curl(
        "-i",
        "-u",
        "other:account",
        "-b",
        "a=1",
        "-H",
        "X-Note: hi",
        `https://${host}/npm/@a%2fb`,
      );
      assert.doesNotMatch(answer, /session/);
      const { authorization, cookie, "x-note": note } = registry.heard[0]!.headers;
      assert.deepEqual([authorization, cookie, note, decided], [TOKEN, undefined, undefined, ["@packages"]]);
    });

    it("lets nothing be published, and serves nothing beside the packages", async () => {
      const { curl, registry, host, allowed } = await registryWith("npm", "/npm");
      const at = (path: string) => ["--path-as-is", `https://${host}${path}`];
      assert.match(await curl("-XPUT", "-d", "{}", ...at("/npm/a")), /^No send/);
      for (const path of [
        "/admin",
        "/npm-other/a",
        "/npm/../admin",
        "/npm/..%2fadmin",
        "/npm/..;/admin",
        "/npm/%252e%252e/a",
        "/npm/auth/scope",
      ])
        assert.match(await curl(...at(path)), /^No fetch/, path);
      allowed.push(...[host, `127.0.0.1:${registry.port}`].flatMap((each) => [`send ${each}`, `fetch ${each}`]));
      for (const path of ["/-/npm/v1/tokens", "/-/whoami", "/%2d//user/org.couchdb.user:me"])
        assert.match(await curl(...at(`/npm${path}`)), /never logged in/, path);
      assert.deepEqual(registry.lines(), []);
      await curl("-XPUT", "-d", "{}", ...at("/npm/a"));
      await curl(...at("/admin"));
      assert.deepEqual(
        registry.heard.map(({ line, body, headers }) => [line, body, headers.authorization]),
        [
          ["PUT /npm/a", "{}", undefined],
          ["GET /admin", "", undefined],
        ],
      );
    });

    const gzipped =
      (body: unknown): Page =>
      (response) =>
        void response.writeHead(200, { "content-encoding": "gzip" }).end(gzipSync(JSON.stringify(body)));
    const GIVEN: [string, Registry["protocol"], string, (url: string) => Page][] = [
      ["a redirect", "maven", "/r/a/1/a.jar", redirect],
      ["npm's document", "npm", "/r/a", (tarball) => gzipped({ versions: { 1: { dist: { tarball } } } })],
      ["a Python index's page", "python", "/r/a/", (url) => `<a href="${url.replace("&", "&amp;")}#sha256=0">a</a>`],
      ["a Python index's JSON", "python", "/r/a/", (url) => gzipped({ files: [{ url }] })],
    ];
    for (const [name, protocol, path, pageFor] of GIVEN)
      it(`takes the exact address that ${name} gives as the registry's, without credentials`, async () => {
        const { curl, registry, storage, host, files } = await registryWith(protocol, "/r");
        const given = `https://${files}/blob?a=1&b=2`;
        [registry.pages[path], storage.pages["/blob?a=1&b=2"]] = [pageFor(given), "content"];
        assert.equal(await curl(given), "000");
        await curl(`https://${host}${path}`);
        assert.equal(await curl(given), "content 200");
        assert.match(await curl(`${given}&more`), /^No fetch/);
        assert.deepEqual(
          storage.heard.map(({ headers }) => headers.authorization),
          [undefined],
        );
      });

    it("keeps the rule for private addresses where it redirects to one", async () => {
      const { curl, registry, storage, host, files, allowed } = await registryWith("maven", "/r");
      allowed.pop();
      registry.pages["/r/a.jar"] = redirect(`https://${files}/`);
      registry.pages["/r/b.jar"] = redirect(storage.url);
      assert.equal(await curl("-L", `https://${host}/r/a.jar`), `No fetch 127.0.0.1:${storage.port}.\n 403`);
      assert.equal(await curl("-L", `https://${host}/r/b.jar`), `No fetch ${storage.host}.\n 403`);
    });
  });
});
