import { homedir } from "node:os";
import type { Problems } from "../agent/agent";
import { abandonedRun, earlierRuns, type RunSummary } from "../agent/saved-runs";
import type { BackendHost, Backends } from "../approvers/backends";
import type { Documents } from "../workspace/documents";
import type { Journal } from "../workspace/journal";
import { needsRecovery } from "../workspace/needs-recovery";
import type { SettingsHost } from "../config/layers";
import { LiveConfig } from "../config/live-config";
import { ownerOf, type ProjectLocation } from "../config/files";
import type { Approver } from "../gate/approver";
import type { Tool } from "../gate/tool";
import type { Probe } from "../sandbox/probe";
import { sandboxFolder, storeHome, workspaceStore } from "../store/locations";
import type { McpServers } from "../tools/mcp/servers";
import type { Conversation, Workbench } from "./conversation";

/** What a front end brings. */
export interface Host extends BackendHost {
  readonly roots: readonly string[];
  readonly settings: SettingsHost;
  readonly surface?: ProjectLocation["surface"];
  readonly documents: Documents;
  readonly approver: Approver;
  /** The path of the `rg` program. */
  readonly ripgrep: string;
  /** Tools of the front end's own, beside the built-in ones. */
  tools?(): readonly Tool[];
  /** Only allowed reads run, and nothing is asked. */
  readonly dryRun?: boolean;
  watchProblems?(): Problems;
}

/** The engine for one workspace, as every front end uses it. All but the policy loads on first use. */
export class Project {
  readonly config: LiveConfig;
  readonly storeFolder: string;
  private openBackends: Promise<Backends> | undefined;
  private probe: Promise<Probe> | undefined;
  private apps: Promise<McpServers> | undefined;

  constructor(
    readonly host: Host,
    { home, store, environment }: Pick<ProjectLocation, "home" | "store" | "environment"> = {
      home: homedir(),
      store: storeHome(),
      environment: process.env,
    },
  ) {
    this.config = new LiveConfig({
      roots: host.roots,
      settings: host.settings,
      surface: host.surface,
      environment,
      home,
      store,
    });
    this.storeFolder = workspaceStore(store, ownerOf(undefined, this.config.location));
  }

  /** Loads the agent while the user is still typing. */
  preload(): void {
    void import("./conversation");
  }

  async start(title: string): Promise<Conversation> {
    return (await import("./conversation")).Conversation.start(await this.workbench(), title);
  }

  async open(id: string): Promise<Conversation> {
    return (await import("./conversation")).Conversation.open(await this.workbench(), id);
  }

  async journalOf(run: string): Promise<Journal> {
    const { roots, documents } = this.host;
    return new (await import("../workspace/journal")).Journal({ folder: this.storeFolder, run, roots, documents });
  }

  /** Rolls back a change that a crash left half written, and records a command that it cut off. */
  async recover(): Promise<void> {
    if (needsRecovery(this.storeFolder)) await (await import("../workspace/journal")).recover(this.storeFolder);
  }

  earlierRuns(): RunSummary[] {
    return earlierRuns(this.storeFolder);
  }

  /** The run with the newest undo that was not taken back. */
  async lastUndoneRun(): Promise<RunSummary | undefined> {
    const undone: { run: RunSummary; at: number }[] = [];
    for (const run of this.earlierRuns()) {
      const last = (await this.journalOf(run.id)).lastUndo();
      if (last) undone.push({ run, at: last.at });
    }
    return undone.sort((a, b) => b.at - a.at)[0]?.run;
  }

  abandonedRun(): string | undefined {
    return abandonedRun(this.storeFolder);
  }

  backends(): Promise<Backends> {
    return (this.openBackends ??= import("../approvers/backends").then(
      ({ Backends }) => new Backends(this.config, this.host),
    ));
  }

  /** Tried once, unless the user asks `anew`. */
  probeSandbox(anew = false): Promise<Probe> {
    if (anew) this.probe = undefined;
    const folder = sandboxFolder(this.config.location.store);
    return (this.probe ??= import("../sandbox/probe").then(({ probeSandbox }) =>
      probeSandbox(folder, this.host.roots),
    ));
  }

  async dispose(): Promise<void> {
    await Promise.all([this.apps, this.openBackends].map(async (part) => (await part)?.close()));
  }

  private async workbench(): Promise<Workbench> {
    const { host, config: policy, storeFolder } = this;
    const appTools: Workbench["appTools"] = async (signal, onNotice) => {
      if (!this.apps && !policy.entries.some(({ setting }) => setting === "mcpServers")) return [];
      this.apps ??= import("../tools/mcp/servers").then(({ McpServers }) => new McpServers());
      return (await this.apps).tools(policy.entries, { roots: host.roots, signal, onNotice });
    };
    const hasSandbox = async (): Promise<boolean> =>
      policy.get("sandbox") !== "off" && (await this.probeSandbox()).works;
    return { host, policy, storeFolder, appTools, hasSandbox, backends: await this.backends() };
  }
}
