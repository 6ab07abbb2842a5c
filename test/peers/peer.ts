import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import path from "node:path";
import { text } from "node:stream/consumers";
import { scratchFolder } from "../../scripts/project";
import { Folder, type Files } from "../support/folder";
import { ModelServer } from "../support/model-server";
import { installed, manifestOf, peerNode } from "./installed";

const KEY = "dummy-key";

interface Recipe {
  /** A script is started with Node. */
  readonly program: () => string;
  /** What makes it use the model at `url`, which ends in /v1: variables, and files in its home. */
  readonly setUp: (url: string) => { env: Record<string, string>; files?: Files };
}

const script = (name: string) => () => installed(name, Object.values<string>(manifestOf(name).bin)[0]!);
const originOf = (url: string) => new URL(url).origin;

const claude: Recipe["setUp"] = (url) => ({
  env: {
    ANTHROPIC_BASE_URL: originOf(url),
    ANTHROPIC_API_KEY: KEY,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    CLAUDE_CODE_MAX_RETRIES: "0",
    // Tests in a container run as root, for whom it offers its bypass mode only in a sandbox.
    IS_SANDBOX: "1",
  },
});

const codex: Recipe["setUp"] = (url) => ({
  env: { MOCK_API_KEY: KEY },
  files: {
    ".codex/config.toml": [
      'model = "scripted"\nmodel_provider = "mock"\n[model_providers.mock]',
      `name = "mock"\nbase_url = "${url}"\nenv_key = "MOCK_API_KEY"\nwire_api = "responses"\n`,
    ].join("\n"),
  },
});

const RECIPES = {
  claude: { program: () => installed(`@anthropic-ai/claude-code-linux-${process.arch}/claude`), setUp: claude },
  "claude-acp": { program: script("@agentclientprotocol/claude-agent-acp"), setUp: claude },
  gemini: {
    program: script("@google/gemini-cli"),
    setUp: (url) => ({
      env: {
        GOOGLE_GEMINI_BASE_URL: originOf(url),
        GEMINI_API_KEY: KEY,
        GEMINI_MODEL: "gemini-2.5-pro",
        GEMINI_CLI_NO_RELAUNCH: "true",
        GEMINI_CLI_TRUST_WORKSPACE: "true",
      },
      files: {
        ".gemini/settings.json": JSON.stringify({
          security: { auth: { selectedType: "gemini-api-key" } },
          privacy: { usageStatisticsEnabled: false },
          general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
        }),
      },
    }),
  },
  opencode: {
    program: () => installed(`opencode-linux-${process.arch}/bin/opencode`),
    setUp: (baseURL) => ({
      env: { OPENCODE_DISABLE_MODELS_FETCH: "1", OPENCODE_DISABLE_AUTOUPDATE: "1", npm_config_offline: "true" },
      files: {
        ".config/opencode/opencode.json": JSON.stringify({
          model: "mock/scripted",
          provider: {
            mock: { npm: "@ai-sdk/openai-compatible", options: { baseURL, apiKey: KEY }, models: { scripted: {} } },
          },
        }),
      },
    }),
  },
  codex: { program: script("@openai/codex"), setUp: codex },
  "codex-acp": { program: script("@agentclientprotocol/codex-acp"), setUp: codex },
  copilot: {
    program: () => installed(`@github/copilot-linux-${process.arch}/copilot`),
    setUp: (url) => ({
      env: {
        COPILOT_OFFLINE: "true",
        COPILOT_PROVIDER_BASE_URL: url,
        COPILOT_PROVIDER_API_KEY: KEY,
        COPILOT_MODEL: "scripted",
      },
    }),
  },
} satisfies Record<string, Recipe>;

export type PeerName = keyof typeof RECIPES;

/** Another vendor's real agent, with a scratch home, a dummy key and a scripted model. */
export class Peer {
  private constructor(
    /** The program, and the words that come before the agent's own arguments. */
    readonly command: readonly [string, ...string[]],
    /** Its whole environment. */
    readonly env: Record<string, string>,
    readonly home: Folder,
    /** Only a request that offers tools takes a turn of the script. */
    readonly model: ModelServer,
  ) {}

  /** Starts the model, not the agent. `home` must be a scratch folder, such as that of a test's editor. */
  static async start(name: PeerName, home = new Folder(path.join(scratchFolder(), "home"))): Promise<Peer> {
    assertOnlyLoopback();
    const recipe: Recipe = RECIPES[name];
    const [node, program] = [await peerNode(), recipe.program()];
    const model = await ModelServer.start();
    model.answersSideRequests = true;
    const { env, files = {} } = recipe.setUp(model.url);
    home.write(files);
    const PATH = [path.dirname(node), "/usr/local/bin", "/usr/bin", "/bin"].join(path.delimiter);
    const base = { PATH, HOME: home.root, TMPDIR: scratchFolder(), SHELL: "/bin/bash", LANG: "C.UTF-8" };
    return new Peer(/\.[cm]?js$/.test(program) ? [node, program] : [program], { ...base, ...env }, home, model);
  }

  /** Runs the agent to its end, with no terminal and no input. */
  async run(args: readonly string[], cwd: string): Promise<{ code: number | null; stdout: string; stderr: string }> {
    const [program, ...first] = this.command;
    const options = { cwd, env: this.env, timeout: 150_000, killSignal: "SIGKILL" } as const;
    const agent = spawn(program, [...first, ...args], { ...options, stdio: ["ignore", "pipe", "pipe"] });
    const [stdout, stderr] = await Promise.all([text(agent.stdout), text(agent.stderr), once(agent, "close")]);
    return { code: agent.exitCode, stdout, stderr };
  }

  close(): Promise<void> {
    return this.model.close();
  }
}

function assertOnlyLoopback(): void {
  const devices = readFileSync("/proc/net/dev", "utf8").match(/[^\s:]+(?=:)/g);
  assert.deepEqual(devices, ["lo"], "Other vendors' agents run only without a network. Use `npm run test:peers`.");
}
