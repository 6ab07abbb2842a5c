import type { Backends } from "../approvers/backends";
import type { LiveConfig } from "../config/live-config";
import { RunPolicy } from "../config/run-policy";
import type { Approver } from "../gate/approver";
import type { GateContext } from "../gate/context";
import { DecisionLog } from "../log";

/** The parts of a project that every run needs. */
export interface ProjectParts {
  readonly config: LiveConfig;
  readonly storeFolder: string;
  readonly backends: Backends;
}

/** Calls that share a mode, grants and a name in the log: a conversation's, a hooked session's or a program's own. */
export class Run {
  readonly policy: RunPolicy;

  constructor(
    readonly id: string,
    config: LiveConfig,
  ) {
    this.policy = new RunPolicy(config);
  }

  /** `local` is the front end's own prompt. The configuration may have others answer beside it, or in its place. */
  gateContext({ config, storeFolder, backends }: ProjectParts, local: Approver, signal: AbortSignal): GateContext {
    const { id: run, policy } = this;
    const { approver, screen } = backends.approverFor(run, policy, local);
    const warn = (message: string): void => approver.warn?.(message);
    const options = { surface: config.location.surface, variables: () => config.variables, warn };
    const [usual, chained] = [false, true].map((strict) => new DecisionLog(storeFolder, { ...options, strict }));
    const record: GateContext["record"] = (decided) =>
      (config.get("backend") === "secure" ? chained : usual)!.record(decided);
    return { run, policy, approver, screen, record, signal };
  }

  close(): void {
    this.policy.dispose();
  }
}
