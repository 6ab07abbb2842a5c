import type { Command } from "commander";
import { PRESET_LABELS } from "../config/agents";
import { BACKENDS, EFFORTS } from "../config/options";
import { MODE_NAMES } from "../policy/modes";
import { RISKS } from "../policy/risk";

export const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function withConfig(command: Command): Command {
  return command.option("--config <file>", "also read this YAML file, all of it accepted");
}

/** The flags that change a verdict. */
export function withPolicy(command: Command): Command {
  return withConfig(command.optionsGroup("Policy:"))
    .option("--mode <mode>", MODE_NAMES.join(", "))
    .option("--allow <rule>", "allow this, such as 'run(npm test *)'; repeatable", collect)
    .option("--ask <rule>", "always ask about this; repeatable", collect)
    .option("--deny <rule>", "refuse this in every mode; repeatable", collect)
    .option("--approve-level <level>", `allow calls up to this risk: ${RISKS.join(", ")}`)
    .option("--approve-all-tools", "make every tool ask, reads too")
    .option("--trust", "allow all that no deny rule stops")
    .option("--no-safe", "the same as --trust")
    .option("--dangerously-skip-approval", "the same as --trust")
    .option("--sandbox <setting>", "off, preview (offer it at a prompt) or contain (run unknown code contained)")
    .option("--daemon", "never prompt: a call that needs approval ends the run");
}

export function withAgent(command: Command): Command {
  return withPolicy(command)
    .optionsGroup("Approval:")
    .option("--approval <backend>", `who answers: ${BACKENDS.join(", ")}`)
    .option("--approval-timeout <seconds>", "reject a request after this long, or 'none'")
    .option("--guardrail <text>", "a limit in plain language, for a reviewer model; repeatable", collect)
    .optionsGroup("Model:")
    .option("--model <provider/name>", "such as anthropic/claude-sonnet-5-5 or ollama/qwen3-coder")
    .option("--agent <name>", `another vendor's agent: ${Object.keys(PRESET_LABELS).join(", ")}, or one of your own`)
    .option("--base-url <url>", "the model's server; the provider's key is sent there")
    .option("--effort <level>", `how much the model thinks: ${EFFORTS.join(", ")}`)
    .optionsGroup("Options:")
    .option("--dry-run", "only read, and list the rules that the other calls would need")
    .option("--json", "print a line of JSON for each event");
}
