import path from "node:path";
import { parseEnv } from "node:util";
import { parse as parseJson } from "jsonc-parser";
import { parse as parseToml, stringify as toToml } from "smol-toml";
import { isAtOrBelow, textOf } from "../../base/files";
import { isRecord } from "../../base/records";
import type { PresetName } from "../../config/agents";
import { withoutMark } from "../../workspace/byte-order-marks";

type Data = Record<string, unknown>;

/** A folder of the agent's in the home folder. The sandbox has a private one in its place. */
export interface OwnFolder {
  readonly at: string;
  /** The entries that are copied from the real one. */
  readonly copied?: readonly string[];
  /** Its sign-in and settings, less what is not the agent's own or would not work there. */
  readonly written?: Readonly<Record<string, string | undefined>>;
  /** The entries that hold its sessions, and so last as long as the draft. */
  readonly sessions?: RegExp;
}

/** What an agent needs in the sandbox to sign in and reach its model. It comes from the user's files, never the workspace's. */
export interface Needs {
  readonly variables: NodeJS.ProcessEnv;
  readonly folders: readonly OwnFolder[];
  readonly hosts: readonly string[];
  /** The base URLs that the user has set. */
  readonly addresses: readonly unknown[];
  /** When its sign-in runs out, where only a process outside the sandbox can renew it. */
  readonly signedInUntil?: number;
}

/** A workspace whose draft is a plain copy. The settings that are written name `root`, and the copy takes its place. */
export interface Copied {
  readonly root: string;
  /** Turns off the project's hooks too. */
  readonly skipsHooks: boolean;
}

const OPENAI_HOSTS = ["api.openai.com", "chatgpt.com"];
/** By the names that opencode has for them. */
const PROVIDERS: Readonly<Record<string, { readonly hosts: readonly string[]; readonly key?: RegExp }>> = {
  anthropic: { hosts: ["api.anthropic.com"], key: /^ANTHROPIC_(API_KEY|BASE_URL)$/ },
  openai: { hosts: OPENAI_HOSTS, key: /^OPENAI_(API_KEY|BASE_URL)$/ },
  google: { hosts: ["generativelanguage.googleapis.com"], key: /^(GEMINI|GOOGLE_GENERATIVE_AI)_API_KEY$/ },
  openrouter: { hosts: ["openrouter.ai"], key: /^OPENROUTER_API_KEY$/ },
  "github-copilot": { hosts: ["api.githubcopilot.com"] },
};

/**
 * Anthropic and OpenAI replace a refresh token each time that it is used. Used in the sandbox, it would sign the person
 * out, and a token that came back from there could be anyone's. So theirs stay outside.
 */
const NEEDS: Record<PresetName, (given: NodeJS.ProcessEnv, home: string, copy?: Copied) => Needs> = {
  claude(given, home, copy) {
    const at = given.CLAUDE_CONFIG_DIR || path.join(home, ".claude");
    const login = recordAt(dataIn(at, ".credentials.json"), "claudeAiOauth");
    const state = dataIn(given.CLAUDE_CONFIG_DIR || home, ".claude.json");
    const settings = dataIn(at, "settings.json");
    const own =
      /^(ANTHROPIC_\w+|CLAUDE_CODE_(?!SSE_PORT|ENTRYPOINT|TMPDIR|OAUTH_REFRESH)\w+|MAX_THINKING_TOKENS|API_TIMEOUT_MS)$/;
    const env = pick(recordAt(settings, "env"), own);
    const written = {
      ".credentials.json": login.accessToken ? json({ claudeAiOauth: { ...login, refreshToken: null } }) : undefined,
      ".claude.json": json(pick(state, /^(oauthAccount|primaryApiKey|customApiKeyResponses|userID|hasCompleted\w+)$/)),
      "settings.json": json({
        ...omit(settings, /^(hooks|sandbox|statusLine|enabledPlugins|extraKnown\w+)$/),
        env,
        ...(copy?.skipsHooks && { disableAllHooks: true }),
      }),
    };
    const copied = ["CLAUDE.md", "rules", "agents", "commands", "skills", "output-styles"];
    const variables = pick(given, own);
    const hasKey = Object.keys({ ...variables, ...env }).some((name) => /_(API_KEY|O?AUTH_TOKEN)$/.test(name));
    return {
      variables: {
        ...variables,
        CLAUDE_CONFIG_DIR: at,
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
        ENABLE_CLAUDEAI_MCP_SERVERS: "false",
      },
      folders: [{ at, copied, written, sessions: /^(projects|todos|tasks|plans)$/ }],
      hosts: ["api.anthropic.com"],
      addresses: [given.ANTHROPIC_BASE_URL, env.ANTHROPIC_BASE_URL],
      signedInUntil: hasKey || !login.refreshToken ? undefined : Number(login.expiresAt) || undefined,
    };
  },
  codex(given, home) {
    const at = given.CODEX_HOME || path.join(home, ".codex");
    const [login, config] = [dataIn(at, "auth.json"), dataIn(at, "config.toml")];
    const tokens = recordAt(login, "tokens");
    const providers = Object.values(recordAt(config, "model_providers")).filter(isRecord);
    const keys = providers.flatMap((each) => [each.env_key, ...Object.values(recordAt(each, "env_http_headers"))]);
    // It renews a sign-in by its age too.
    const signedIn = { ...login, tokens: { ...tokens, refresh_token: "" }, last_refresh: new Date().toISOString() };
    const written = {
      "auth.json": Object.keys(login).length === 0 ? undefined : json(tokens.access_token ? signedIn : login),
      "config.toml": toToml({
        ...omit(config, /^(mcp_servers|hooks|notify|otel|plugins|marketplaces)$/),
        analytics: { enabled: false },
        // Its apps act on other services, by way of the model's host.
        features: { ...recordAt(config, "features"), apps: false, plugins: false },
      }),
    };
    return {
      variables: { ...pick(given, /^(CODEX_(HOME|API_KEY)|OPENAI_(API_KEY|BASE_URL))$/), ...named(given, keys) },
      folders: [
        { at, copied: ["AGENTS.md", "rules", "prompts", "skills"], written, sessions: /^(sessions$|.*\.sqlite)/ },
      ],
      hosts: OPENAI_HOSTS,
      addresses: [
        ...[given.OPENAI_BASE_URL, config.openai_base_url, config.chatgpt_base_url],
        ...providers.map((each) => each.base_url),
      ],
      signedInUntil: expiryOf(tokens.access_token),
    };
  },
  // Google's refresh token stays the same, and what it gives lasts only an hour.
  gemini(given, home, copy) {
    const at = path.join(given.GEMINI_CLI_HOME || home, ".gemini");
    const own = /^(GEMINI_(?!CLI_IDE_)\w+|GOOGLE_(API_KEY|CLOUD_(PROJECT|LOCATION)\w*|GENAI_\w+|\w+_BASE_URL))$/;
    const saved = parseEnv(textOf(path.join(at, ".env")) ?? "") as NodeJS.ProcessEnv;
    const variables = pick({ ...saved, ...given }, own);
    const [settings, trusted] = [dataIn(at, "settings.json"), dataIn(at, "trustedFolders.json")];
    const written = {
      "trustedFolders.json": json({ ...trusted, ...(copy && { [copy.root]: trustIn(copy.root, trusted) }) }),
      "oauth_creds.json": textOf(path.join(at, "oauth_creds.json")),
      "settings.json": json({
        ...omit(settings, /^(mcpServers|hooks|telemetry|ide)$/),
        ...(copy?.skipsHooks && { hooksConfig: { enabled: false } }),
        privacy: { usageStatisticsEnabled: false },
        general: { ...recordAt(settings, "general"), enableAutoUpdate: false, enableAutoUpdateNotification: false },
      }),
    };
    const copied = ["GEMINI.md", "google_accounts.json", "policies", "commands", "skills"];
    return {
      variables: { ...variables, GEMINI_SANDBOX: "false" },
      folders: [{ at, copied, written, sessions: /^(tmp|projects\.json)$/ }],
      hosts: ["generativelanguage", "cloudcode-pa", "oauth2"].map((name) => `${name}.googleapis.com`),
      addresses: Object.values(pick(variables, /_BASE_URL$/)),
    };
  },
  opencode(given, home) {
    const at = path.join(given.XDG_CONFIG_HOME || path.join(home, ".config"), "opencode");
    const data = path.join(given.XDG_DATA_HOME || path.join(home, ".local", "share"), "opencode");
    const configs = ["config.json", "opencode.json", "opencode.jsonc"].map(
      (name) => [name, omit(dataIn(at, name), /^(mcp|plugin)$/)] as const,
    );
    const providers = configs.flatMap(([, config]) => Object.entries(recordAt(config, "provider")));
    const logins = Object.entries(dataIn(data, "auth.json")).map(([name, login]) => {
      const rotates = isRecord(login) && "refresh" in login && name !== "github-copilot";
      return [name, rotates ? { ...login, refresh: "" } : login] as const;
    });
    const keys = [...JSON.stringify(providers).matchAll(/\{env:(\w+)\}/g)].map(([, name]) => name);
    const used = Object.entries(PROVIDERS).filter(
      ([name, { key }]) =>
        [...logins, ...providers].some(([each]) => each === name) || Object.keys(given).some((each) => key?.test(each)),
    );
    const variables = {
      ...Object.assign({}, ...used.map(([, { key }]) => key && pick(given, key))),
      ...pick(given, /^(OPENCODE_(?!CONFIG|SERVER_)\w+|XDG_(CONFIG|DATA)_HOME)$/),
      ...named(given, keys),
    } as NodeJS.ProcessEnv;
    const filled = (text: unknown): string =>
      String(text).replace(/\{env:(\w+)\}/g, (_, name: string) => given[name] ?? "");
    const written = configs.filter(([, config]) => Object.keys(config).length > 0);
    return {
      variables: { ...variables, OPENCODE_DISABLE_AUTOUPDATE: "1" },
      folders: [
        {
          at,
          copied: ["AGENTS.md", "agent", "agents", "command", "commands", "skill", "skills"],
          written: Object.fromEntries(written.map(([name, config]) => [name, json(config)])),
        },
        {
          at: data,
          written: { "auth.json": json(Object.fromEntries(logins)) },
          sessions: /^(storage$|opencode.*\.db)/,
        },
      ],
      hosts: ["opencode.ai", "models.dev", ...used.flatMap(([, { hosts }]) => hosts)],
      addresses: [
        ...providers.map(([, each]) => filled(recordAt(each, "options").baseURL)),
        ...Object.values(pick(variables, /_BASE_URL$/)),
      ],
    };
  },
};

/** `own` are the variables of the agent's entry. Throws where a file of its settings does not parse. */
export function needsOf(preset: PresetName | undefined, own: NodeJS.ProcessEnv, home: string, copy?: Copied): Needs {
  const needs = preset && NEEDS[preset]({ ...process.env, ...own }, own.HOME ?? home, copy);
  const addresses = [...(needs?.addresses ?? []), ...Object.values(pick(own, /_(BASE_URL|API_BASE)$/))];
  return { variables: {}, folders: [], hosts: [], ...needs, addresses };
}

function dataIn(folder: string, name: string): Data {
  const text = withoutMark(textOf(path.join(folder, name)) ?? "");
  const errors: never[] = [];
  try {
    const options = { allowTrailingComma: true, allowEmptyContent: true };
    const data: unknown = name.endsWith(".toml") ? parseToml(text) : parseJson(text, errors, options);
    if (errors.length === 0) return isRecord(data) ? data : {};
  } catch {
    // The parser's message would quote the file, which may hold keys.
  }
  throw new Error(`${path.join(folder, name)} does not parse, so the agent cannot be given its settings.`);
}

/** By the nearest of Gemini CLI's entries that covers the folder. None of them is meant for its copy. */
function trustIn(folder: string, entries: Data): string {
  const [, level] =
    Object.entries(entries)
      .filter(([at, each]) => isAtOrBelow(folder, each === "TRUST_PARENT" ? path.dirname(at) : at))
      .sort(([one], [other]) => other.length - one.length)[0] ?? [];
  return level === "TRUST_FOLDER" || level === "TRUST_PARENT" ? "TRUST_FOLDER" : "DO_NOT_TRUST";
}

function expiryOf(token: unknown): number | undefined {
  const claims: unknown = parseJson(Buffer.from(String(token).split(".")[1] ?? "", "base64url").toString());
  return (isRecord(claims) && Number(claims.exp) * 1000) || undefined;
}

function recordAt(data: unknown, key: string): Data {
  const value = isRecord(data) ? data[key] : undefined;
  return isRecord(value) ? value : {};
}

function pick<Value>(data: Record<string, Value>, keys: RegExp): Record<string, Value> {
  return Object.fromEntries(Object.entries(data).filter(([key]) => keys.test(key)));
}

function omit(data: Data, keys: RegExp): Data {
  return Object.fromEntries(Object.entries(data).filter(([key]) => !keys.test(key)));
}

function named(given: NodeJS.ProcessEnv, names: readonly unknown[]): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(given).filter(([name]) => names.includes(name)));
}

function json(data: Data): string {
  return JSON.stringify(data, undefined, 2);
}
