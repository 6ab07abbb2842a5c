import { homedir } from "node:os";
import type { RunEvent, RunResult, Task } from "../agent/events";
import type { Documents } from "../changes/documents";
import type { SettingsHost } from "../config/layers";
import { LivePolicy } from "../config/live-policy";
import type { Approver } from "../gate/approver";
import type { Model } from "../models/model";
import { storeHome } from "../store/locations";

/** What a front end brings. */
export interface Host {
  readonly roots: readonly string[];
  readonly settings: SettingsHost;
  readonly documents: Documents;
  readonly approver: Approver;
  /** The path of the `rg` program. */
  readonly ripgrep: string;
}

export interface RunOptions {
  readonly model: Model;
  readonly signal: AbortSignal;
  readonly onEvent: (event: RunEvent) => void;
}

/** The engine for one workspace, as every front end uses it. */
export class Assent {
  readonly policy: LivePolicy;

  constructor(private readonly host: Host) {
    this.policy = new LivePolicy({ roots: host.roots, settings: host.settings, home: homedir(), store: storeHome() });
  }

  /** Loads the agent while the user is still typing. */
  preload(): void {
    void import("./run");
  }

  async run(task: Task, options: RunOptions): Promise<RunResult> {
    this.policy.refresh();
    if (this.policy.error) return { status: "failed", error: this.policy.error };
    const { run } = await import("./run");
    return run(task, this.host, this.policy, options);
  }
}
