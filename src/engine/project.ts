import { homedir } from "node:os";
import { abandonedRuns, earlierRuns, type RunSummary } from "../agent/saved-runs";
import type { Backends } from "../approvers/backends";
import { ownerOf, type ProjectLocation } from "../config/files";
import { LiveConfig } from "../config/live-config";
import type { SecretFiles } from "../gate/secrets/files";
import type { Probe } from "../sandbox/probe";
import { sandboxFolder, storeHome, workspaceStore } from "../store/locations";
import type { McpServers } from "../tools/mcp/servers";
import { signInFile, type SignInStore } from "../tools/mcp/sign-in-store";
import type { ChangeSet } from "../workspace/change-set";
import type { DraftSummary } from "../workspace/draft/report";
import type { Journal } from "../workspace/journal";
import { draftFolder, draftsIn, needsRecovery } from "../workspace/needs-recovery";
import type { AgentParts } from "./agent-run";
import type { Conversation } from "./conversation";
import type { Host } from "./host";
import type { ProjectParts } from "./run";

/** A project: its configuration, consent and store, and the way to its runs. All but the configuration loads on first use. */
export class Project {
  readonly config: LiveConfig;
  readonly storeFolder: string;
  readonly signIns: SignInStore;
  private openBackends: Promise<Backends> | undefined;
  private probe: Promise<Probe> | undefined;
  private secretFiles: Promise<SecretFiles> | undefined;
  private mcpServers: Promise<McpServers> | undefined;

  constructor(
    readonly host: Host,
    { home, store, environment }: Pick<ProjectLocation, "home" | "store" | "environment"> = {
      home: homedir(),
      store: storeHome(),
      environment: process.env,
    },
  ) {
    const { roots, settings, surface } = host;
    this.config = new LiveConfig({ roots, settings, surface, environment, home, store });
    this.storeFolder = workspaceStore(store, ownerOf(undefined, this.config.location));
    this.signIns = host.signIns ?? signInFile(store);
  }

  /** Loads the agent while the user is still typing. */
  preload(): void {
    void import("./conversation");
  }

  async start(title: string): Promise<Conversation> {
    return (await import("./conversation")).Conversation.start(await this.agentParts(), title);
  }

  async open(id: string): Promise<Conversation> {
    return (await import("./conversation")).Conversation.open(await this.agentParts(), id);
  }

  async journalOf(run: string): Promise<Journal> {
    const { roots, documents } = this.host;
    return new (await import("../workspace/journal")).Journal({ folder: this.storeFolder, run, roots, documents });
  }

  /** Rolls back a change that a crash left half written, and records a command that it cut off. */
  async recover(): Promise<void> {
    if (needsRecovery(this.storeFolder)) await (await import("../workspace/journal")).recover(this.storeFolder);
  }

  /** Those that have something to review, newest first. */
  async drafts(): Promise<DraftSummary[]> {
    if (draftsIn(this.storeFolder).length === 0) return [];
    await this.recover();
    return (await import("../workspace/draft/stored-drafts")).listDrafts(this.storeFolder);
  }

  /** As they are now, also while the agent works. */
  async draftChanges(id: string): Promise<ChangeSet> {
    const { changesOfDraft } = await import("../workspace/draft/stored-drafts");
    return changesOfDraft(draftFolder(this.storeFolder, id), this.host.documents);
  }

  /** Throws where a run has it open. */
  async discardDraft(id: string): Promise<void> {
    await (await import("../workspace/draft/stored-drafts")).discardDraft(draftFolder(this.storeFolder, id));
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

  abandonedRuns(): string[] {
    return abandonedRuns(this.storeFolder);
  }

  backends(): Promise<Backends> {
    return (this.openBackends ??= import("../approvers/backends").then(
      ({ Backends }) => new Backends(this.config, this.host),
    ));
  }

  /** Tried once, unless the user asks `anew` or the disk was full. */
  probeSandbox(anew = false): Promise<Probe> {
    if (anew) this.probe = undefined;
    const folder = sandboxFolder(this.config.location.store);
    return (this.probe ??= import("../sandbox/probe").then(async ({ probeSandbox }) => {
      const probe = await probeSandbox(folder, this.host.roots);
      if (probe.backEnd === "none" && probe.isStoreFull) this.probe = undefined;
      return probe;
    }));
  }

  async dispose(): Promise<void> {
    await Promise.all([this.mcpServers, this.openBackends].map(async (part) => (await part)?.close()));
  }

  async parts(): Promise<ProjectParts> {
    return { config: this.config, storeFolder: this.storeFolder, backends: await this.backends() };
  }

  private async agentParts(): Promise<AgentParts> {
    const { host, config } = this;
    const mcpTools: AgentParts["mcpTools"] = async (signal, onNotice) => {
      if (!this.mcpServers && !config.entries.some(({ setting }) => setting === "mcpServers")) return [];
      this.mcpServers ??= import("../tools/mcp/servers").then(({ McpServers }) => new McpServers(this.signIns));
      return (await this.mcpServers).tools(config.entries, { roots: host.roots, signal, onNotice });
    };
    const probeSandbox = (): Promise<Probe> => this.probeSandbox();
    this.secretFiles ??= import("../gate/secrets/files").then(({ SecretFiles }) => new SecretFiles(config.location));
    return { ...(await this.parts()), host, mcpTools, probeSandbox, secretFiles: await this.secretFiles };
  }
}
