import { text } from "node:stream/consumers";
import { isRecord } from "../../base/records";
import type { ProgramLaunch } from "../../processes/program";
import { untilAborted } from "../../base/waiting";
import type { Site } from "./site";

type Rules = Record<string, unknown>;

export interface OpencodeConfig {
  readonly permission?: Rules;
  readonly agent?: { readonly build?: { readonly permission?: Rules } };
}

const QUERY_MS = 60_000;
/** The tool itself asks too after `external_directory`, and that would be a second prompt. */
const UNASKED = ["external_directory", "todowrite"];
/** Neither its questions nor a subagent's requests reach a client, so they would wait for ever. */
const REFUSED = { question: "deny", task: "deny" };

/** The user's configuration, as opencode itself puts it together. A wrapper that hides `acp` cannot be asked. */
export async function opencodeConfig(launch: ProgramLaunch, site: Site, signal: AbortSignal): Promise<OpencodeConfig> {
  const { args = [] } = launch;
  if (!args.includes("acp")) return {};
  const program = await site.start({ ...launch, args: [...args.slice(0, args.indexOf("acp")), "debug", "config"] });
  try {
    program.child.stderr.resume();
    const over = AbortSignal.any([signal, AbortSignal.timeout(QUERY_MS)]);
    return JSON.parse(await untilAborted(text(program.child.stdout), over)) as OpencodeConfig;
  } catch {
    // The parser's message would quote the configuration, which holds keys.
    throw new Error("`opencode debug config` failed, so its own deny rules could not be kept.");
  } finally {
    await program.end();
  }
}

/**
 * Makes opencode ask about all that the user's rules do not deny. The last rule that matches wins, and the agent's come
 * last. A key that the user has would keep its early place in a merge, so ours end in " *", which matches the same tool.
 */
export function askingConfig({ permission = {}, agent }: OpencodeConfig, shell: string | undefined): string {
  const unasked = UNASKED.filter((tool) => !(tool in permission) && permission["*"] !== "deny");
  const general = {
    "**": "ask",
    ...renamed(asking(permission)),
    ...renamed(Object.fromEntries(unasked.map((tool) => [tool, "allow"]))),
  };
  const own = { ...asking(agent?.build?.permission ?? {}), ...renamed(REFUSED) };
  return JSON.stringify({ shell, permission: general, agent: { build: { permission: own } } });
}

function asking(rules: Rules): Rules {
  const turned = (rule: unknown, action: string): unknown =>
    isRecord(rule)
      ? Object.fromEntries(Object.entries(rule).map(([pattern, each]) => [pattern, turned(each, action)]))
      : rule === "deny"
        ? rule
        : action;
  return Object.fromEntries(
    Object.entries(rules).map(([tool, rule]) => [tool, turned(rule, UNASKED.includes(tool) ? "allow" : "ask")]),
  );
}

function renamed(rules: Rules): Rules {
  return Object.fromEntries(Object.entries(rules).map(([tool, rule]) => [`${tool} *`, rule]));
}
