import { EventEmitter } from "node:events";
import { createChecker, refusal, type Checker } from "../check/checker";
import type { DraftView } from "../paths/draft-view";
import type { ApprovalPolicy } from "../policy/approval-policies";
import type { ToolCall } from "../policy/effects";
import { type BackEnd, isLooser, type Mode } from "../policy/modes";
import type { Grant, Verdict } from "../policy/verdict";
import { checkerOptions, decidingMode } from "./checker-options";
import { needsConsent } from "./consent";
import type { ConfigEntry } from "./entries";
import type { LiveConfig } from "./live-config";
import { saveGrants } from "./save-grants";

/** The policy of one run: the configuration, with the run's own mode and grants, and each restriction that the run has seen. */
export class RunPolicy extends EventEmitter<{ change: [] }> {
  private ownMode: Mode;
  private readonly held = new Map<string, ConfigEntry>();
  private readonly checkers = new Map<Mode, Checker>();
  /** What a new draft would get. Nothing where that was not tried. */
  private probed: BackEnd | undefined;
  private draft: DraftView | undefined;

  constructor(readonly config: LiveConfig) {
    super();
    // Each waiting request listens.
    this.setMaxListeners(0);
    this.ownMode = config.mode.current;
    this.onChange();
    config.on("change", this.onChange);
    config.mode.prependListener("switch", this.followProject);
    config.mode.on("reload", this.followConsent);
  }

  get mode(): Mode {
    return this.config.mode.permitted(this.ownMode);
  }

  get backEnd(): BackEnd | undefined {
    return this.draft?.backEnd ?? this.probed;
  }

  /** For this run alone, until the person next switches the project's mode. */
  setMode(mode: Mode): void {
    this.ownMode = mode;
    this.emit("change");
  }

  /** From now on a switch of the project's mode leaves this run's alone. */
  keepOwnMode(): void {
    this.config.mode.off("switch", this.followProject);
  }

  /** A subagent never gets more than the run's mode allows. In Draft mode it works in the draft, if it may ask at all. */
  modeWithin(limit: Mode | undefined): Mode {
    if (this.mode === "draft" && (limit === "default" || limit === "accept_edits")) return "draft";
    return limit && isLooser(this.mode, limit) ? limit : this.mode;
  }

  get entries(): ConfigEntry[] {
    return [...this.config.entries, ...this.config.forbidden, ...this.held.values()];
  }

  /** Throws while the configuration does not load. */
  checkerIn(wanted: Mode): Checker {
    if (this.config.error) throw new Error(this.config.error);
    const mode = decidingMode(wanted, this.draft);
    if (!this.checkers.has(mode)) {
      const options = checkerOptions(this.config, mode, this.entries, this.probed, this.draft);
      this.checkers.set(mode, createChecker(options));
    }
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

  /** Only a run that has a sandbox gets the verdict `contain`. */
  useBackEnd(backEnd: BackEnd | undefined): void {
    this.probed = backEnd;
    this.checkers.clear();
  }

  /** Calls are decided on the files of this draft. Without one that holds all, Draft mode decides as Default does. */
  useDraft(view: DraftView | undefined): void {
    if (view !== this.draft) this.checkers.clear();
    this.draft = view;
  }

  /** Once the user speaks again, a restriction that is gone from its file counts as removed by them. */
  releaseRestrictions(): void {
    for (const [key, { setting }] of this.held) if (setting !== "allow") this.held.delete(key);
    this.onChange();
  }

  async grant(grants: readonly Grant[]): Promise<void> {
    for (const { rule, root } of grants.filter(({ scope }) => scope === "run")) {
      this.hold({ setting: "allow", value: rule, parsed: rule, root, source: "this run", origin: "user" });
    }
    this.onChange();
    await saveGrants(this.config, grants);
  }

  dispose(): void {
    this.config.off("change", this.onChange);
    this.config.mode.off("switch", this.followProject).off("reload", this.followConsent);
  }

  private readonly followProject = (): void => void (this.ownMode = this.config.mode.current);

  private readonly followConsent = (remaining: (mode: Mode) => Mode): void =>
    void (this.ownMode = remaining(this.ownMode));

  // A checkout or an edit that the agent makes must not be able to lift a workspace's restriction.
  private readonly onChange = (): void => {
    this.checkers.clear();
    for (const entry of this.config.entries) {
      if (entry.origin === "workspace" && isRestriction(entry)) this.hold(entry);
    }
    this.emit("change");
  };

  private hold(entry: ConfigEntry): void {
    this.held.set(`${entry.setting}\n${entry.root}\n${entry.value}`, entry);
  }
}

function isRestriction(entry: ConfigEntry): boolean {
  const { setting, value, parsed } = entry;
  if (setting === "risk") return !needsConsent(entry, []);
  if (setting === "policies") return (parsed as ApprovalPolicy).auto_approve_after === undefined;
  if (setting === "approveAllTools") return value === "true";
  return ["ask", "deny", "guardrails"].includes(setting);
}
