import assert from "node:assert/strict";
import { serverOf } from "../../../src/config/mcp-servers";
import { LiveConfig } from "../../../src/config/live-config";
import { expand } from "../../../src/tools/mcp/variables";
import type { Files } from "../../support/folder";
import { Project } from "../project";

const TRACKER = { type: "http", url: "https://tracker.example.com/mcp" };
const listing = (mcpServers: object) => JSON.stringify({ mcpServers }, null, 2);

function configWith(files: Files, mcpServers = {}) {
  const project = new Project(files);
  project.userSettings = { mcpServers };
  return new LiveConfig(project.policy().location);
}
const serversIn = (entries: LiveConfig["entries"]) =>
  entries.filter(({ setting }) => setting === "mcpServers").map(({ value }) => serverOf(value));

describe("MCP servers in other agents' files", () => {
  it("count only once accepted, and cannot make themselves trusted", async () => {
    const config = configWith({
      ".mcp.json": `\uFEFF${listing({ My_Tracker: { ...TRACKER, trusted: true } }).replaceAll("\n", "\r\n")}`,
      ".vscode/mcp.json": '// Ours\n{ "servers": { "db": { "command": "db-mcp", "gallery": true }, }, "inputs": [] }',
    });
    assert.deepEqual([serversIn(config.entries), config.warnings], [[], []]);
    await config.consent.save(config.unreviewed);
    assert.deepEqual(serversIn(config.entries), [
      { name: "my-tracker", ...TRACKER },
      { name: "db", command: "db-mcp" },
    ]);
  });

  it("drop out alone, by name, and stop nothing", () => {
    const servers = {
      old: { ...TRACKER, type: "sse" },
      asks: { command: "a", env: { KEY: "${input:key}" } },
      off: { ...TRACKER, disabled: true },
      good: TRACKER,
    };
    const config = configWith({ ".mcp.json": listing(servers), ".vscode/mcp.json": "{ broken" });
    assert.deepEqual(
      [config.error, config.warnings, config.unreviewed.map(({ key }) => key)],
      [undefined, [], ["good"]],
    );
    assert.match(config.unusedServers.join("\n"), /old is left out.*sse.*\n.*asks is left out.*\n.*mcp.json, line 1/);
  });

  it("give way to the user's own, which may be pasted with a type", () => {
    const config = configWith({ ".mcp.json": listing({ tracker: { command: "other" } }) }, { tracker: TRACKER });
    assert.deepEqual([serversIn(config.entries), config.unreviewed], [[{ name: "tracker", ...TRACKER }], []]);
  });

  it("take variables as Claude Code writes them, but no model key", () => {
    const argumentsOf = (...args: string[]) => {
      const [server] = serversIn(configWith({ ".mcp.json": listing({ a: { command: "a", args } }) }).unreviewed);
      return (expand(server!, "/w").server as { args: string[] }).args;
    };
    assert.deepEqual(argumentsOf("${PATH}", "${NOT_SET:-http://a}", "${workspaceFolder}"), [
      process.env.PATH,
      "http://a",
      "/w",
    ]);
    assert.throws(() => argumentsOf("${OPENAI_API_KEY:-none}"), /model key/);
  });
});
