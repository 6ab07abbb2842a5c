import type { ToolCall } from "../policy/effects";
import type { Evidence } from "../sandbox/access";
import { byLoopbackPort, CommandAccess } from "./access";
import { recordIn, type GateState } from "./decision";

/**
 * Decides what another vendor's agent wants of the host from within the sandbox, for one turn. Whoever chose the agent
 * chose its model service, so in every mode only a restriction stands in the way of that.
 */
export class AgentAccess extends CommandAccess {
  private readonly logged = new Set<string>();

  constructor(
    private readonly gate: GateState,
    private readonly turn: string,
    private readonly serviceHosts: readonly string[],
  ) {
    // Its connections are no step of the run that a restart could take up.
    super({ ...gate, progress: undefined }, turn);
  }

  override get hostPorts(): Map<number, string> {
    return new Map([...super.hostPorts, ...byLoopbackPort(this.serviceHosts)]);
  }

  override allows(call: ToolCall): boolean {
    return this.isForService(call) || super.allows(call);
  }

  override async request(call: ToolCall, evidence?: Evidence, withdrawn?: AbortSignal): Promise<string | undefined> {
    if (!this.isForService(call)) return super.request(call, evidence, withdrawn);
    const key = JSON.stringify(call.observed);
    if (this.logged.has(key)) return undefined;
    try {
      const verdict = this.gate.policy.check(call, "default");
      recordIn(this.gate, { id: this.turn, call, verdict, result: "allowed", note: "The agent's own model service." });
    } catch {
      return "Not allowed: the connection could not be logged.";
    }
    return void this.logged.add(key);
  }

  private isForService(call: ToolCall): boolean {
    if (!call.observed?.every((effect) => "host" in effect && this.serviceHosts.includes(effect.host))) return false;
    const { policy } = this.gate;
    policy.config.refresh();
    const { decision, reasons } = policy.check(call, "default");
    return decision === "allow" || (decision === "ask" && !reasons.some((each) => each.rule ?? each.approvalPolicy));
  }
}
