import { randomUUID } from "node:crypto";
import { prettifyError } from "zod";
import { RunPolicy } from "../config/run-policy";
import type { Approver } from "../gate/approver";
import { Desk } from "../gate/desk";
import { callOf, type ActionTool, type Outcome } from "../gate/tool";
import type { ToolCall } from "../policy/effects";
import type { Verdict } from "../policy/verdict";
import type { Project } from "../engine/project";
import { oversight } from "../engine/oversight";
import type { Refusal } from "./api";

/** Such a call cannot be resumed after a restart, so there is nothing to save. */
const NO_LEDGER = { waiting(): void {}, starting(): void {} };

/** Decides, asks for and logs the calls that a program makes itself, with no model. Together they are one run. */
export class DirectCalls {
  private readonly run = `library-${randomUUID()}`;
  private readonly policy: RunPolicy;
  private count = 0;
  private waiting = 0;

  constructor(private readonly assent: Project) {
    this.policy = new RunPolicy(assent.config);
  }

  check(call: ToolCall): Verdict {
    const { config: live } = this.policy;
    live.refresh();
    if (this.waiting === 0) this.policy.releaseRestrictions();
    return this.policy.check(call, live.mode);
  }

  /** Resolves with the arguments that were allowed: a copy, which the caller cannot change meanwhile. */
  async clear(tool: ActionTool, input: unknown, approver: Approver, signal: AbortSignal): Promise<ToolCall["args"]> {
    const parsed = tool.schema.safeParse(structuredClone(input));
    if (!parsed.success) throw new TypeError(`Invalid arguments for ${tool.name}:\n${prettifyError(parsed.error)}`);
    const call = callOf(tool, parsed.data);
    const first = [this.check(call)];
    const { run, policy, assent } = this;
    if (policy.config.error) throw new Error(policy.config.error);
    const desk = new Desk({
      ...oversight(run, policy, approver, await assent.backends(), assent.storeFolder),
      signal,
      ledger: NO_LEDGER,
    });
    this.waiting++;
    const clearance = await desk
      .clear({ ids: [String(++this.count)], calls: [call], first, drafts: new Map() })
      .finally(() => this.waiting--);
    if ("refusals" in clearance) throw refusalOf(tool.name, clearance.refusals[0]!);
    return call.args;
  }
}

/** An outcome's own text is worded for a model. */
function refusalOf(tool: string, { status: given, why, needs, text }: Outcome): Refusal {
  const status = needs ? "unanswered" : given === "denied" ? "denied" : "rejected";
  const message = {
    unanswered: text,
    denied: `${tool} was denied: it ${why}.`,
    rejected: `${tool} was rejected${why === undefined ? "." : why.startsWith("by ") ? ` ${why}` : `: ${why}`}`,
  }[status];
  return Object.assign(new Error(message), { code: "ASSENT_REFUSED", status, needs } as const);
}
