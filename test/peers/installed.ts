import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import os from "node:os";
import path from "node:path";
import { locateEditor } from "../../scripts/editor/locate";

const VERSIONS = {
  "@anthropic-ai/claude-code": "2.1.358",
  "@google/gemini-cli": "0.72.0",
  "@openai/codex": "0.177.4",
  "@github/copilot": "1.0.102",
  "opencode-ai": "1.19.5",
  "@agentclientprotocol/claude-agent-acp": "0.117.1",
  "@agentclientprotocol/codex-acp": "2.14.1",
};

/** The options of `bwrap` that keep the agents off the network. */
export const ONLY_LOOPBACK = ["--unshare-net", "--dev-bind", "/", "/", "--die-with-parent"];

const FOLDER = path.join(os.homedir(), ".cache", "assent", "peers");

export const installed = (...parts: string[]) => path.join(FOLDER, "node_modules", ...parts);
export const manifestOf = (name: string) => JSON.parse(readFileSync(installed(name, "package.json"), "utf8"));

/** Claude's ACP adapter needs Node 22, which code-server brings along. */
export async function peerNode(): Promise<string> {
  if (parseInt(process.versions.node) >= 22) return process.execPath;
  const editor = await locateEditor();
  if (path.basename(editor.executable) === "node") return editor.executable;
  throw new Error("The peer tests need Node 22, or micromamba to install code-server with its own.");
}

export async function installPeers(): Promise<void> {
  const isThere = ([name, version]: [string, string]) =>
    existsSync(installed(name, "package.json")) && manifestOf(name).version === version;
  if (existsSync(installed(".package-lock.json")) && Object.entries(VERSIONS).every(isThere)) return;
  mkdirSync(FOLDER, { recursive: true });
  writeFileSync(path.join(FOLDER, "package.json"), JSON.stringify({ private: true, dependencies: VERSIONS }));
  const env = { ...process.env, PATH: [path.dirname(await peerNode()), process.env.PATH].join(path.delimiter) };
  // An install script would start the agent here, with the network and the real home.
  const args = ["install", "--prefix", FOLDER, "--ignore-scripts", "--no-audit", "--no-fund"];
  if (spawnSync("npm", args, { env, stdio: "inherit" }).status !== 0) throw new Error("The agents did not install.");
}
