import { randomUUID } from "node:crypto";
import { prettifyError, safeParse } from "zod";
import type { Project } from "../engine/project";
import { Run } from "../engine/run";
import type { Permit } from "../gate/action";
import type { Approver } from "../gate/approver";
import { Gate } from "../gate/gate";
import type { Outcome } from "../gate/outcome";
import { callOf, type ActionTool } from "../gate/tool";
import type { ToolCall } from "../policy/effects";
import type { Verdict } from "../policy/verdict";
import { reportOf } from "../present/outcome";
import type { Refusal } from "./api";

/** The calls that a program makes itself, with no model. Together they are one run. */
export class DirectCalls {
  private readonly run: Run;
  private count = 0;
  private waiting = 0;

  constructor(private readonly project: Project) {
    this.run = new Run(`library-${randomUUID()}`, project.config);
  }

  check(call: ToolCall): Verdict {
    this.refresh();
    return this.run.policy.check(call, this.run.policy.mode);
  }

  /** Throws unless the call may go ahead. Gives the allowed arguments: a copy, which the caller cannot change meanwhile. */
  async decide(tool: ActionTool, input: unknown, approver: Approver, signal: AbortSignal): Promise<ToolCall["args"]> {
    const parsed = safeParse(tool.schema, structuredClone(input));
    if (!parsed.success) throw new TypeError(`Invalid arguments for ${tool.name}:\n${prettifyError(parsed.error)}`);
    const [id, call] = [String(++this.count), callOf(tool, parsed.data)];
    this.refresh();
    const gate = new Gate(this.run.gateContext(await this.project.parts(), approver, signal));
    let permit: Permit | undefined;
    const apply = (given: Permit): Promise<string> => ((permit = given), Promise.resolve(""));
    this.waiting++;
    const outcome = await gate.passAsOne(id, [call], () => ({ apply })).finally(() => this.waiting--);
    if (permit) return call.args;
    signal.throwIfAborted();
    throw errorOf(tool.name, outcome);
  }

  private refresh(): void {
    this.project.config.refresh();
    if (this.waiting === 0) this.run.policy.releaseRestrictions();
  }
}

/** An outcome's own text is worded for a model. */
function errorOf(tool: string, outcome: Outcome): Refusal | Error {
  const { basis, needs } = outcome;
  const { text, why } = reportOf(outcome);
  const refusal = (status: Refusal["status"], message: string): Refusal =>
    Object.assign(new Error(message), { code: "ASSENT_REFUSED", status, needs } as const);
  if (basis?.kind === "unanswered") return refusal("unanswered", text);
  if (basis?.kind === "denied") return refusal("denied", `${tool} was denied: it ${why}.`);
  if (basis?.kind !== "rejected") return new Error(text);
  const rest = why === undefined ? "." : basis.by === undefined ? `: ${why}` : ` ${why}`;
  return refusal("rejected", `${tool} was rejected${rest}`);
}
