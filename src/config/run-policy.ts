import { createChecker, refusal, type Checker } from "../check/checker";
import type { ApprovalPolicy } from "../policy/approval-policies";
import type { ToolCall } from "../policy/effects";
import type { Mode } from "../policy/modes";
import type { Grant, Verdict } from "../policy/verdict";
import { checkerOptions } from "./checker-options";
import { needsConsent } from "./consent";
import type { Entry } from "./entries";
import type { LivePolicy } from "./live-policy";
import { saveGrants } from "./save-grants";

/** The policy of one run: the live one, with the run's own grants and each restriction that the run has seen. */
export class RunPolicy {
  private readonly held = new Map<string, Entry>();
  private readonly checkers = new Map<Mode, Checker>();
  private hasSandbox = false;

  constructor(readonly live: LivePolicy) {
    this.onChange();
    live.on("change", this.onChange);
  }

  get entries(): Entry[] {
    return [...this.live.entries, ...this.live.forbidden, ...this.held.values()];
  }

  /** Throws while the configuration does not load. */
  checkerIn(mode: Mode): Checker {
    if (this.live.error) throw new Error(this.live.error);
    if (!this.checkers.has(mode))
      this.checkers.set(mode, createChecker(checkerOptions(this.live, mode, this.entries, this.hasSandbox)));
    return this.checkers.get(mode)!;
  }

  /** By the policy as it was last refreshed. */
  check(call: ToolCall, mode: Mode): Verdict {
    try {
      return this.checkerIn(mode).check(call);
    } catch (error) {
      return refusal(error);
    }
  }

  /** Only a run whose tools can rehearse gets the verdict `contain`. */
  useSandbox(works: boolean): void {
    this.hasSandbox = works;
    this.checkers.clear();
  }

  /** Once the user speaks again, a restriction that is gone from its file is gone by their leave. */
  releaseRestrictions(): void {
    for (const [key, { setting }] of this.held) if (setting !== "allow") this.held.delete(key);
    this.onChange();
  }

  async grant(grants: readonly Grant[]): Promise<void> {
    for (const { rule, root } of grants.filter(({ scope }) => scope === "run")) {
      this.hold({ setting: "allow", value: rule, parsed: rule, root, source: "this run", origin: "user" });
    }
    this.live.emit("change");
    await saveGrants(this.live, grants);
  }

  dispose(): void {
    this.live.off("change", this.onChange);
  }

  // A checkout or an edit that the agent makes must not be able to lift a workspace's restriction.
  private readonly onChange = (): void => {
    this.checkers.clear();
    for (const entry of this.live.entries) {
      if (entry.origin === "workspace" && isRestriction(entry)) this.hold(entry);
    }
  };

  private hold(entry: Entry): void {
    this.held.set(`${entry.setting}\n${entry.root}\n${entry.value}`, entry);
  }
}

function isRestriction(entry: Entry): boolean {
  const { setting, value, parsed } = entry;
  if (setting === "risk") return !needsConsent(entry, []);
  if (setting === "policies") return (parsed as ApprovalPolicy).auto_approve_after === undefined;
  return (
    setting === "ask" ||
    setting === "deny" ||
    setting === "guardrails" ||
    (setting === "approveAllTools" && value === "true")
  );
}
