import * as z from "zod/mini";
import type { ApprovalPolicy } from "../policy/approval-policies";
import { isLooser, MODE_NAMES, SANDBOXES, type Mode, type Sandbox } from "../policy/modes";
import { parseRestriction } from "../policy/restriction";
import { exceeds, RISKS, usualRisk, type Risk } from "../policy/risk";
import { parseRule } from "../policy/rule";
import { agentSchema, PRESET_LABELS } from "./agents";
import { CHANNEL_NAMES, CHAT_NAMES } from "./channels";
import { serverName, serverSchema } from "./mcp-servers";
import { asNumber, choice, fields, flag, listOf, parsedBy, seconds, text, preprocessed } from "./shapes";

/** One option, for settings, YAML, variables, flags and the library alike. */
export interface Option<Value = unknown> {
  readonly description: string;
  /** Of its value; of one item, for a list or a map. */
  readonly schema: () => z.ZodMiniType<Value>;
  /** The items of lists and maps add up over all places. Any other value is replaced by a later one. */
  readonly many?: "list" | "map";
  readonly key?: () => z.ZodMiniType<string>;
  /** The block that holds it in YAML. */
  readonly group?: "approval" | "permissions";
  readonly aliases?: readonly string[];
  readonly fallback?: Value;
  /** Whether a workspace's value needs consent, given the user's own. Without this, it always does. */
  loosens?(value: Value, users: Value | undefined, key: string): boolean;
  /** What accepting a value means, where `consent-wording.ts` has no words of its own for it. */
  readonly meaning?: string;
}

export const SURFACES = ["editor", "cli", "daemon"] as const;
export type Surface = (typeof SURFACES)[number];

export const EFFORTS = ["off", "low", "medium", "high"] as const;

export const BACKENDS = [
  ...["console", "plan", "accept-edits", "bypass", "auto", "agent", "none"],
  ...["presentation", "secure", ...CHANNEL_NAMES].sort(),
] as const;

/** Its schema is built once, on first use. */
function option<Value>(declared: Option<Value>): Option<Value> {
  let schema: z.ZodMiniType<Value> | undefined;
  return { ...declared, schema: () => (schema ??= declared.schema()) };
}

const never = (): boolean => false;
const rule = (): z.ZodMiniType<string> => parsedBy(parseRule);
const restriction = (): z.ZodMiniType<string> => parsedBy(parseRestriction);
const toolName = (): z.ZodMiniType<string> =>
  parsedBy((name) => {
    if (!/^[\w*-]+$/.test(name)) throw new Error("it is not a tool's name; rules such as run(…) go under permissions");
  });
const mode = (): z.ZodMiniType<Mode> => choice<Mode>("mode", MODE_NAMES, { bypass: "bypass_permissions" });
const level = (): z.ZodMiniType<Risk> => choice("level", RISKS);
// For a timeout 0 means never, so here it must not mean at once.
const countdown = (): z.ZodMiniType<number> =>
  seconds().check(z.refine((wait) => wait > 0, "it is 0; leave it out to wait for an answer"));
/** For a limit of which 0 means none. */
const raisesLimit = (limit: number, users = 0): boolean => users > 0 && (limit === 0 || limit > users);

const isNone = (value: unknown): boolean => typeof value === "string" && /^none$/i.test(value.trim());

const policySchema = (): z.ZodMiniType<ApprovalPolicy> =>
  fields({
    name: text().check(z.minLength(1, "it is empty")),
    required_tools: z.optional(listOf(toolName())),
    required_apps: z.optional(listOf(toolName())),
    approval_message: z.optional(text()),
    show_code_preview: z.optional(flag()),
    auto_approve_after: z.optional(
      preprocessed((value) => (isNone(value) ? undefined : value), z.optional(countdown())),
    ),
    priority: z.optional(preprocessed(asNumber, z.number("it is not a number"))),
  }).check(
    z.refine(
      (policy) => Boolean(policy.required_tools?.length || policy.required_apps?.length),
      "it needs required_tools or required_apps",
    ),
  );

export const OPTIONS = {
  allow: option({
    description:
      "What the agent may do without asking, such as `run(git commit *)`, `edit(src/**)` or `@checks`. " +
      "In a workspace's files, an entry counts only once you have accepted it.",
    schema: rule,
    many: "list",
    group: "permissions",
  }),
  ask: option({
    description: "What always asks, whatever is allowed, such as `run(git push *)`.",
    schema: restriction,
    many: "list",
    group: "permissions",
    loosens: never,
  }),
  deny: option({
    description: "What is refused in every mode, such as `read(private/**)`.",
    schema: restriction,
    many: "list",
    group: "permissions",
    loosens: never,
  }),
  approve: option({
    description: "Tools whose every call is allowed, such as `jira_search`. Secrets and protected paths still ask.",
    schema: toolName,
    many: "list",
  }),
  policies: option({
    description: "Approval policies: tools or apps that always ask, each with a message of its own.",
    schema: policySchema,
    many: "list",
    loosens: (policy) => policy.auto_approve_after !== undefined || policy.show_code_preview === false,
  }),
  risk: option<Risk>({
    description: "The risk of a tool, by its name, in place of the one that Assent gives it.",
    schema: level,
    many: "map",
    key: toolName,
    loosens: (risk, _, tool) => exceeds(usualRisk(tool), risk),
  }),
  defaultMode: option<Mode>({
    description: "The mode to start in. A workspace's files cannot choose `bypass_permissions`.",
    schema: mode,
    aliases: ["mode"],
    fallback: "default",
    loosens: (value, users = "default") => isLooser(value, users),
  }),
  sandbox: option<Sandbox>({
    description:
      "On Linux and macOS, `preview` lets you see what a command would change before you approve it. With `contain`, " +
      "unknown code runs in the sandbox unasked, and you review only what it changed.",
    schema: () => choice<Sandbox>("sandbox", SANDBOXES, { false: "off" }),
    fallback: "preview",
    loosens: (sandbox, users) => sandbox === "contain" && users !== "contain",
    meaning: "Runs unknown code in the sandbox without asking",
  }),
  saveGrants: option({
    description: "Where Approve always saves a rule: in the workspace's settings, to share it, or in your own store.",
    schema: () => choice("place", ["workspace", "personal"]),
    fallback: "workspace",
    loosens: (place, users) => place === "workspace" && users === "personal",
    meaning: "Saves your grants in the workspace",
  }),
  enabled: option({
    description: "`false` turns approvals off, as bypass mode does.",
    schema: flag,
    group: "approval",
    fallback: true,
    loosens: never,
  }),
  backend: option({
    description: "Who answers a request.",
    schema: () =>
      choice("backend", BACKENDS, {
        true: "console",
        yes: "console",
        on: "console",
        1: "console",
        false: "none",
        no: "none",
        off: "none",
        0: "none",
      }),
    group: "approval",
    aliases: ["backend_name"],
    fallback: "console",
    loosens: (backend, users = "console") => backend !== users && !(backend === "presentation" && users === "console"),
    meaning: "Has requests answered by",
  }),
  approveAllTools: option({
    description: "`true` makes every tool ask, reads too. It does not approve them.",
    schema: flag,
    group: "approval",
    aliases: ["all_tools"],
    fallback: false,
    loosens: (gates, users) => !gates && users === true,
    meaning: "Lets reads pass unasked",
  }),
  timeout: option({
    description: "Seconds after which an unanswered request is rejected. `none` or 0 waits for ever.",
    schema: () => preprocessed((value) => (isNone(value) ? 0 : value), seconds()),
    group: "approval",
    aliases: ["approval_timeout"],
    fallback: 0,
    // A policy's countdown approves what a shorter timeout would have rejected.
    loosens: raisesLimit,
    meaning: "Lets a request wait this many seconds before it is rejected, or for ever with 0",
  }),
  approveLevel: option<Risk>({
    description: "Calls up to this risk are allowed. `critical` is bypass mode.",
    schema: level,
    group: "approval",
  }),
  guardrails: option({
    description: "Limits in plain language, which a reviewer model checks on each call that is not a read.",
    schema: text,
    many: "list",
    group: "approval",
    aliases: ["guardrail"],
    loosens: never,
  }),
  approvers: option({
    description:
      "Whose answers count, by their ids in Slack, Telegram or Discord. For `secure`, also account names on this machine.",
    schema: () => preprocessed((id) => (Number.isSafeInteger(id) ? String(id) : id), text()),
    many: "list",
    group: "approval",
    meaning: "Lets this person answer requests",
  }),
  delay: option({
    description: "In the editor, seconds that a request waits for you before it also goes to a remote backend.",
    schema: seconds,
    group: "approval",
    fallback: 30,
    loosens: never,
  }),
  via: option({
    description: "Where the `secure` backend asks its approvers.",
    schema: () => choice("service", ["console", ...CHAT_NAMES]),
    group: "approval",
    fallback: "console",
    meaning: "Has requests answered by",
  }),
  reviewerModel: option({
    description:
      "The model that reviews calls, for the `agent` backend and for guardrails. Left empty, it is the agent's own.",
    schema: text,
    group: "approval",
    meaning: "Sends requests to this model to be judged",
  }),
  reviewerInstructions: option({
    description: "What the `agent` backend should approve, deny and escalate, in place of its usual instructions.",
    schema: text,
    group: "approval",
    meaning: "Tells the reviewer what to approve",
  }),
  model: option({
    description:
      "The model, as `provider/name`. The providers are `vscode`, `anthropic`, `openai`, `google`, `ollama` and " +
      "`openai-compatible`. Left empty in the editor, one of the editor's own is used.",
    schema: text,
    meaning: "Sends your code to this model",
  }),
  baseUrl: option({
    description: "The address of the model's server, where it is not the provider's own.",
    schema: text,
    meaning: "Sends your code, and your key, to this address",
  }),
  effort: option({
    description: "How much the model thinks before it answers. Left empty, its provider chooses.",
    schema: () => choice("level of effort", EFFORTS),
    loosens: never,
  }),
  agent: option({
    description:
      `Another vendor's agent to run in place of Assent's own: ${Object.keys(PRESET_LABELS).join(", ")}, ` +
      "or a name from `agents`. It brings its own model.",
    schema: text,
    meaning: "Starts this agent, and sends your code to its model",
  }),
  agents: option({
    description:
      "Agent Client Protocol agents by name, each with `command`, `args`, `env`, its asking `mode`, and the `files` that it needs in a draft. " +
      "A preset's name changes that preset.",
    schema: agentSchema,
    many: "map",
    key: serverName,
  }),
  subagentMode: option<Mode>({
    description: "The mode of a subagent, unless its call names another. It never gets more than your own mode allows.",
    schema: mode,
    fallback: "plan",
    loosens: (value, users = "plan") => isLooser(value, users),
  }),
  subagentModel: option({
    description: "The model of a subagent, unless its call names another. Left empty, it is the agent's own.",
    schema: text,
    meaning: "Sends your code to this model",
  }),
  tokenBudget: option({
    description: "A run pauses and asks each time it has used this many tokens. 0 sets no budget.",
    schema: () => preprocessed(asNumber, z.int("it is not a whole number of tokens").check(z.gte(0, "it is below 0"))),
    fallback: 0,
    loosens: raisesLimit,
    meaning: "Raises a run's budget of tokens, or lifts it with 0",
  }),
  mcpServers: option({
    description: "MCP servers by name, each with a `command` or a `url`. `${env:NAME}` stands for a variable.",
    schema: serverSchema,
    many: "map",
    key: serverName,
  }),
};

export type OptionName = keyof typeof OPTIONS;
export type ValueOf<Name extends OptionName> = (typeof OPTIONS)[Name] extends Option<infer Value> ? Value : never;

export const OPTION_NAMES = Object.keys(OPTIONS) as OptionName[];

export function optionNamed(name: OptionName): Option {
  return OPTIONS[name];
}
