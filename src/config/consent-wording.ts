// What accepting an entry of a workspace's files means, in words. Values are untrusted text.
import { isRecord } from "../base/records";
import type { ApprovalPolicy } from "../policy/approval-policies";
import { MODES, type Mode } from "../policy/modes";
import type { Risk } from "../policy/risk";
import { meaningOf } from "../policy/rule-meaning";
import { quoteWord } from "../policy/words";
import type { ConfigEntry } from "./entries";
import type { ServerOptions } from "./mcp-servers";
import { optionNamed } from "./options";

const LEVELS: Readonly<Record<Risk, string>> = {
  low: "reads in the workspace",
  medium: "web requests, and reads outside the workspace",
  high: "editing and deleting workspace files, MCP tools, web requests and outside reads",
  critical: "everything, any command included",
};

export function consentMeaning({ setting, value, key, parsed }: ConfigEntry): string {
  switch (setting) {
    case "allow":
    case "approve":
      return `Allows ${meaningOf(value)}`;
    case "approveLevel":
      return `Allows ${LEVELS[parsed as Risk]}`;
    case "risk":
      return `Counts ${key} as only ${parsed as Risk} risk, so that it may run without asking`;
    case "defaultMode":
      return `Starts in ${modeText(parsed as Mode)}`;
    case "subagentMode":
      return `Starts subagents in ${modeText(parsed as Mode)}`;
    case "policies":
      return policyText(parsed as ApprovalPolicy);
    case "mcpServers": {
      const { url } = parsed as ServerOptions;
      return url ? `Sends tool calls to ${url}` : `Starts ${commandOf(parsed as ServerOptions)} for its tools`;
    }
    case "agents":
      return `Starts ${commandOf(parsed as ServerOptions) || key} as an agent`;
    case "sandbox":
    case "saveGrants":
    case "approveAllTools":
      return optionNamed(setting).meaning!;
    default:
      return `${optionNamed(setting).meaning ?? "Sets it to"}: ${value}`;
  }
}

/** The whole entry, as its file has it but without JSON's punctuation. */
export function entryText({ setting, key, value, parsed }: ConfigEntry): string {
  // A map's item is kept as `[key, value]`.
  if (key !== undefined) return `${setting}: ${key} is ${dataText((JSON.parse(value) as unknown[])[1])}`;
  return `${setting}: ${isRecord(parsed) ? dataText(parsed) : value}`;
}

function dataText(data: unknown): string {
  if (Array.isArray(data)) return data.map(dataText).join(" ");
  if (!isRecord(data)) return data === "" ? '""' : quoteWord(String(data));
  const given = Object.entries(data).filter(([, each]) => each !== undefined);
  return `(${given.map(([name, each]) => `${name}: ${dataText(each)}`).join(", ")})`;
}

function commandOf({ command, args = [] }: ServerOptions): string {
  return command === undefined ? "" : dataText([command, ...args]);
}

function modeText(mode: Mode): string {
  return `${MODES[mode].label} mode, which ${MODES[mode].description.toLowerCase()}`;
}

function policyText(policy: ApprovalPolicy): string {
  const { required_tools = [], required_apps = [], auto_approve_after: wait, show_code_preview: showsCode } = policy;
  const what = [...required_tools, ...required_apps.map((app) => `any tool of ${app}`)].join(", ");
  const approving = wait === undefined ? "" : `, and approves by itself after ${wait} s`;
  return `Asks before ${what}${showsCode === false ? " without showing the code" : ""}${approving}`;
}
