import type { ApprovalPolicy } from "../policy/approval-policies";
import type { Mode, Sandbox } from "../policy/modes";
import type { Risk } from "../policy/risk";

export type Policy = Omit<ApprovalPolicy, "source">;

interface Rules {
  readonly allow?: readonly string[];
  readonly ask?: readonly string[];
  readonly deny?: readonly string[];
}

interface Approval {
  readonly enabled?: boolean;
  readonly backend?: string;
  readonly approve_all_tools?: boolean;
  readonly timeout?: number | "none";
  readonly approve_level?: Risk;
  readonly guardrails?: string | readonly string[];
  readonly approvers?: readonly string[];
  readonly delay?: number;
  readonly via?: "console" | "slack" | "telegram" | "discord";
  readonly reviewer_model?: string;
  readonly reviewer_instructions?: string;
}

interface Server {
  readonly trusted?: boolean;
  readonly command?: string;
  readonly args?: readonly string[];
  readonly env?: Readonly<Record<string, string>>;
  readonly cwd?: string;
  readonly url?: string;
  readonly headers?: Readonly<Record<string, string>>;
}

interface OutsideAgent {
  readonly command?: string;
  readonly args?: readonly string[];
  readonly env?: Readonly<Record<string, string>>;
  readonly files?: readonly string[];
  readonly mode?: string;
  readonly timeout?: number;
}

/** The keys of `config.yaml`. Spelt out, as a type inferred from the schema would need zod; a test keeps it whole. */
export interface Config extends Rules {
  readonly permissions?: Rules;
  readonly approval?: Approval | boolean | string;
  readonly approve?: readonly string[];
  readonly policies?: readonly Policy[];
  readonly risk?: Readonly<Record<string, Risk>>;
  readonly mode?: Mode;
  readonly sandbox?: Sandbox;
  readonly save_grants?: "workspace" | "personal";
  readonly model?: string;
  readonly base_url?: string;
  readonly agent?: string;
  readonly agents?: Readonly<Record<string, OutsideAgent>>;
  readonly subagent_mode?: Mode;
  readonly subagent_model?: string;
  readonly effort?: "off" | "low" | "medium" | "high";
  readonly token_budget?: number;
  readonly mcp_servers?: Readonly<Record<string, Server>>;
}
