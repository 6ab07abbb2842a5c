import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { homedir } from "node:os";
import path from "node:path";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { MAX_IMAGE_BYTES } from "../../../src/base/images";
import { RESERVED_NAMES } from "../../../src/config/mcp-servers";
import { builtInTools } from "../../../src/tools/built-in";
import type { ToolEnvironment } from "../../../src/tools/define";
import { contentOf } from "../../../src/tools/mcp/results";
import { McpServers } from "../../../src/tools/mcp/servers";
import { signInFile } from "../../../src/tools/mcp/sign-in-store";
import { useTools } from "../../../src/tools/use-tools";
import { eventually } from "../../support/eventually";
import { pixel } from "../../support/images";
import { throughProxy } from "../../support/user-proxy";
import { Project } from "../project";
import { gated } from "./toolbox";
import { assertEnded } from "./processes";

const node = (...args: string[]) => ({ command: "node", args });
const published = (name: string, ...args: string[]) =>
  node(require.resolve(`@modelcontextprotocol/server-${name}/dist/index.js`), ...args);
const offering = (...tools: string[]) => node(path.join(__dirname, "mcp-server.mjs"), ...tools);

describe("MCP servers", () => {
  const inherited = process.env;
  let apps: McpServers, project: Project, notices: string[];
  beforeEach(() => {
    [project, notices] = [new Project(), []];
    apps = new McpServers(signInFile(project.policy().location.store));
    process.env = { ...inherited, KB_TOKEN: "dummy-token", ANTHROPIC_API_KEY: "dummy-key" };
  });
  afterEach(async () => {
    process.env = inherited;
    await apps.close();
  });

  async function open(mcpServers: object, settings = {}, answer?: Parameters<typeof gated>[1]) {
    project.userSettings = { mcpServers, ...settings };
    const options = { roots: [project.root], signal: new AbortController().signal };
    const tools = await apps.tools(project.policy().entries, { ...options, onNotice: (text) => notices.push(text) });
    const traits = (name: string) => tools.find((tool) => tool.name === name)!.traits;
    return { ...gated(tools, answer, project), traits, names: tools.map(({ name }) => name) };
  }

  it("leaves out only the tool or the page that cannot be used", async () => {
    const box = await open({ odd: offering("list-result", "bad-schema", "plain", "bad-page", "unseen") });
    assert.deepEqual(box.names, ["odd_list-result", "odd_plain"]);
    assert.equal(await box.done("odd_plain"), "ran plain");
    assert.match(notices.join("\n"), /"bad-schema" is left out: its inputSchema.*\n.*from page 4 on.*No such page/);
  });

  it("believes that a tool only reads when its server is trusted", async () => {
    const files = published("filesystem", "${workspaceFolder}");
    const box = await open({ files, mine: { ...files, trusted: true } });
    const readme = { path: project.path("README.md") };
    assert.equal(await box.done("mine_read_text_file", readme), "hello\n");
    assert.equal(box.asked.length, 0);
    assert.equal(await box.done("files_read_text_file", readme), "hello\n");
    await box.done("mine_write_file", { ...readme, content: "new" });
    assert.equal(box.asked.map(({ verdict }) => verdict.risk).join(), "high,critical");
    assert.equal(project.read("README.md"), "new");
    assert.match(await box.failed("files_read_text_file", { path: project.path("none") }), /ENOENT/);
  });

  it("passes only the variables that are named, and gives results as capped text", async () => {
    const box = await open({ all: { ...published("everything"), env: { TOKEN: "${env:KB_TOKEN}" } } });
    const variables = JSON.parse(await box.done("all_get-env"));
    assert.equal(box.gate.secrets.restore(variables.TOKEN, "dummy-token"), "dummy-token");
    assert.notEqual(variables.TOKEN, "dummy-token");
    assert.ok(!("KB_TOKEN" in variables) && !("ANTHROPIC_API_KEY" in variables));
    assert.match(await box.done("all_echo", { message: "x".repeat(60_000) }), /more characters not shown\.\]$/);
  });

  it("gives a tool's image as an image", async () => {
    const box = await open({ all: published("everything") });
    const tool = box.tools.find(({ name }) => name === "all_get-tiny-image")!;
    const [outcome] = await useTools(box.gate, [{ id: "1", tool, input: {} }], {});
    const images = outcome!.content.filter((part) => part.type === "image");
    assert.deepEqual(
      images.map(({ mediaType, base64 }) => [mediaType, base64.slice(0, 5)]),
      [["image/png", "iVBOR"]],
    );
  });

  it("takes an image's type from its bytes, and says why it leaves one out", () => {
    const jpeg = (size: number) => Buffer.concat([pixel("jpeg")], size).toString("base64");
    const image = (data: string, mimeType = "image/png") => ({ type: "image" as const, mimeType, data });
    const shown = [{ type: "image", mediaType: "image/jpeg", base64: jpeg(1000) }];
    assert.deepEqual(contentOf({ content: [image(jpeg(1000))] }), shown);
    const resource = { uri: "file:///a.jpg", mimeType: "image/jpeg", blob: jpeg(1000) };
    assert.deepEqual(contentOf({ content: [{ type: "resource", resource }] }), shown);
    const [note, ...images] = contentOf({
      content: [
        image(btoa("<svg/>"), "image/svg+xml"),
        image(jpeg(MAX_IMAGE_BYTES + 1)),
        ...Array(9).fill(image(jpeg(1000))),
      ],
    });
    assert.match(JSON.stringify(note), /svg\+xml\) is not shown: it is not a PNG.*may have 3750000 bytes.*may hold 8/);
    assert.equal(images.length, 8);
  });

  it("follows pages, makes names valid and distinct, and takes risk from the tool's own name", async () => {
    const long = "x".repeat(70);
    const box = await open({ db: offering("evaluate", "execute_query", "a.b", "a_b", "A_B", `${long}1`, `${long}2`) });
    assert.equal(new Set(box.names).size, 6);
    for (const name of box.names) assert.match(name, /^db_[\w-]{1,61}$/);
    assert.match(notices.join(), /db_A_B is left out/);
    assert.equal(await box.done(box.names[2]!), "ran a.b");
    assert.deepEqual(box.traits("db_evaluate"), { app: "db", risk: "medium" });
    assert.deepEqual(box.traits("db_execute_query"), { app: "db", risk: "high" });
  });

  it("lose a tool whose whole name is that of a built-in one", async () => {
    const box = await open({ keep: offering("output", "notes") });
    assert.deepEqual(box.names, ["keep_notes"]);
    assert.match(notices.join(), /keep_output is left out/);
  });

  it("cannot be named so that a tool of theirs is taken for a built-in one", () => {
    const names = builtInTools({ roots: [project.root] } as unknown as ToolEnvironment).map(({ name }) => name);
    for (const name of names.filter((each) => each.includes("_"))) {
      assert.ok(RESERVED_NAMES.includes(name.split("_")[0]!), name);
    }
  });

  it("starts the user's servers outside the workspace, and lets no workspace take their names", async () => {
    project.settings({ "assent.mcpServers": { kb: offering("other"), own: offering("folder") } });
    const policy = project.policy();
    await policy.consent.save(policy.unreviewed, []);
    const box = await open({ kb: offering("folder") });
    assert.deepEqual([await box.done("kb_folder"), await box.done("own_folder")], [homedir(), project.root]);
    assert.match(notices.join(), /kb in \.vscode\/settings\.json is ignored/);
  });

  it("keeps a connection, follows its list, and leaves no process after a crash, a change or the end", async () => {
    const kb = offering("pids", "grow", "crash");
    const first = await open({ kb });
    await first.done("kb_grow");
    assert.ok((await open({ kb })).names.includes("kb_grown"));
    const crashed = await first.done("kb_pids");
    assert.match(await first.failed("kb_crash"), /Connection closed/);
    await assertEnded(crashed, 2);
    const replaced = await first.done("kb_pids");
    const second = await open({ kb: offering("pids") });
    await assertEnded(replaced, 2);
    assert.match(await first.failed("kb_pids"), /was changed or closed/);
    const last = await second.done("kb_pids");
    await apps.close();
    await assertEnded(last, 2);
  });

  it("tells the server of Stop", async () => {
    const kb = offering("wait", "state");
    const [box, observer] = [await open({ kb }), await open({ kb })];
    const outcome = box.call("kb_wait");
    await eventually(async () => assert.equal(await observer.done("kb_state"), "waiting"));
    box.stop.abort();
    assert.equal((await outcome).status, "cancelled");
    assert.equal(await observer.done("kb_state"), "cancelled");
  });

  it("turns each failure into a notice that holds no secret", async () => {
    const box = await open({
      fine: offering("lookup"),
      missing: { command: "no-such-program" },
      unset: node("${env:KB_UNSET}"),
      greedy: node("${env:ANTHROPIC_API_KEY}"),
      broken: node("-e", "console.error('bad login ${env:KB_TOKEN}')"),
    });
    assert.deepEqual(box.names, ["fine_lookup"]);
    const expected = [/broken.*bad login \$\{env:KB_TOKEN\}/, /greedy.*model key/, /missing.*PATH/, /unset.*not set/];
    for (const [index, pattern] of expected.entries()) assert.match(notices.toSorted()[index]!, pattern);
  });

  it("goes on without a server that hangs, and ends it", async () => {
    apps = new McpServers(signInFile(project.policy().location.store), 100);
    const hang = "fs.writeFileSync(process.argv[1], 'pid ' + process.pid); setInterval(() => {}, 1000)";
    assert.deepEqual((await open({ mute: node("-e", hang, project.path("pid")) })).names, []);
    assert.match(notices.join(), /mute.*not answered yet/);
    await eventually(() => assert.match(project.read("pid"), /pid/));
    await apps.close();
    await assertEnded(project.read("pid"), 1);
  });

  it("speaks streamable HTTP with headers, and starts a new session when the old one is forgotten", async () => {
    const sessions = new Map<unknown, StreamableHTTPServerTransport>();
    const http = createServer(async (request, response) => {
      if (request.headers.authorization !== "Bearer dummy-token") return void response.writeHead(401).end();
      if (!request.headers["mcp-session-id"]) {
        const id = (request.headers["mcp-session-id"] = randomUUID());
        sessions.set(id, new StreamableHTTPServerTransport({ sessionIdGenerator: () => id }));
        const server = new McpServer({ name: "test", version: "1" });
        server.registerTool("lookup", {}, () => ({ content: [{ type: "text", text: "found" }] }));
        await server.connect(sessions.get(id)!);
      }
      const session = sessions.get(request.headers["mcp-session-id"]);
      await (session ? session.handleRequest(request, response) : response.writeHead(404).end());
    });
    await once(http.listen(0, "127.0.0.1"), "listening");
    try {
      const url = `http://127.0.0.1:${(http.address() as AddressInfo).port}/mcp`;
      const box = await open({
        kb: { url, headers: { Authorization: "Bearer ${env:KB_TOKEN}" } },
        anon: { url },
        wrong: { url, headers: { authorization: "Bearer old" } },
      });
      assert.match(
        notices.toSorted().join(),
        /anon are left out: you are not signed in.*wrong are left out: status 401/,
      );
      assert.equal(await box.done("kb_lookup"), "found");
      sessions.clear();
      assert.match(await box.failed("kb_lookup"), /404/);
      assert.equal(await box.done("kb_lookup"), "found");
      const far = { url: url.replace("127.0.0.1", "kb.test"), headers: { Authorization: "Bearer dummy-token" } };
      assert.deepEqual(await throughProxy(async () => (await open({ far })).done("far_lookup")), ["kb.test"]);
    } finally {
      await apps.close();
      http.close().closeAllConnections();
    }
  });

  it("keeps Approve always across a reload, for that server's tool alone", async () => {
    const servers = { kb: offering("lookup"), wiki: offering("lookup") };
    await (await open(servers, {}, () => "always")).done("kb_lookup");
    const reloaded = await open(servers);
    await reloaded.done("kb_lookup");
    await reloaded.done("wiki_lookup");
    assert.equal(reloaded.asked.map(({ call }) => call.tool).join(), "wiki_lookup");
  });

  it("asks for a tool that an ask rule names, though its whole server is allowed and trusted", async () => {
    const tracker = { ...offering("list_items", "close_item"), trusted: true };
    const box = await open({ tracker }, { allow: ["tracker_*"], ask: ["tracker_close_item"] });
    await box.done("tracker_list_items");
    await box.done("tracker_close_item");
    assert.equal(box.asked.map(({ call }) => call.tool).join(), "tracker_close_item");
  });
});
