import { createChecker, refusal, type Checker } from "../check/checker";
import type { ToolCall } from "../policy/effects";
import type { Mode } from "../policy/modes";
import type { RuleEntry } from "../policy/rule";
import type { Grant, Verdict } from "../policy/verdict";
import type { Entry, SettingName } from "./entries";
import type { LivePolicy } from "./live-policy";

/** The policy of one run: the live one, with the run's own grants and each restriction that the run has seen. */
export class RunPolicy {
  private readonly held = new Map<string, Entry>();
  private readonly checkers = new Map<Mode, Checker>();

  constructor(readonly live: LivePolicy) {
    this.onChange();
    live.on("change", this.onChange);
  }

  /** Throws while the configuration does not load. */
  checkerIn(mode: Mode): Checker {
    if (this.live.error) throw new Error(this.live.error);
    if (!this.checkers.has(mode))
      this.checkers.set(mode, checkerFor(this.live, mode, [...this.live.entries, ...this.held.values()]));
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

  /** Once the user speaks again, a restriction that is gone from its file is gone by their leave. */
  releaseRestrictions(): void {
    for (const [key, { setting }] of this.held) if (setting !== "allow") this.held.delete(key);
    this.onChange();
  }

  async grant(grants: readonly Grant[]): Promise<void> {
    for (const { rule, root } of grants.filter(({ scope }) => scope === "run")) {
      this.hold({ setting: "allow", value: rule, root, source: "this run", origin: "user" });
    }
    this.live.emit("change");
    await this.live.save(grants);
  }

  dispose(): void {
    this.live.off("change", this.onChange);
  }

  // A checkout or an edit that the agent makes must not be able to lift a workspace's restriction.
  private readonly onChange = (): void => {
    this.checkers.clear();
    for (const entry of this.live.entries) {
      if (entry.origin === "workspace" && (entry.setting === "ask" || entry.setting === "deny")) this.hold(entry);
    }
  };

  private hold(entry: Entry): void {
    this.held.set(`${entry.setting}\n${entry.root}\n${entry.value}`, entry);
  }
}

function checkerFor({ workspace, changedScripts }: LivePolicy, mode: Mode, entries: readonly Entry[]): Checker {
  const rules = (list: SettingName): RuleEntry[] =>
    entries.filter(({ setting }) => setting === list).map(({ value, source, root }) => ({ rule: value, source, root }));
  const { roots, home, store } = workspace;
  return createChecker({
    roots,
    home,
    store,
    mode,
    changedScripts,
    allow: rules("allow"),
    ask: rules("ask"),
    deny: rules("deny"),
  });
}
