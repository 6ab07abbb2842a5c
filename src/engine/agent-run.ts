import { INTERRUPTED } from "../gate/approver";
import { BeyondUndo } from "../gate/beyond-undo";
import type { AgentContext, Progress } from "../gate/context";
import { Secrets } from "../gate/secrets";
import type { SecretFiles } from "../gate/secrets/files";
import type { Tool } from "../gate/tool";
import type { Probe } from "../sandbox/probe";
import type { ToolEnvironment } from "../tools/define";
import { Jobs } from "../tools/shell/jobs";
import { Workspace } from "../workspace/workspace";
import type { Host } from "./host";
import { Run, type ProjectParts } from "./run";

/** What a project gives the runs in which an agent works. */
export interface AgentParts extends ProjectParts {
  readonly host: Host;
  readonly secretFiles: SecretFiles;
  readonly probeSandbox: () => Promise<Probe>;
  readonly mcpTools: (signal: AbortSignal, onNotice: (text: string) => void) => Promise<Tool[]>;
}

/** What the gate and the tools need for one turn. */
export interface TurnParts {
  readonly context: AgentContext;
  readonly environment: ToolEnvironment;
}

/** A run in which an agent works. It owns what outlasts a call: the workspace with its draft, jobs and the known secrets. */
export class AgentRun extends Run {
  readonly workspace: Workspace;
  readonly jobs = new Jobs();
  private readonly beyondUndo: BeyondUndo;
  private secrets: Secrets | undefined;
  private stopping = new AbortController();

  constructor(
    id: string,
    title: () => string,
    private readonly project: AgentParts,
    notify: (text: string) => void,
  ) {
    super(id, project.config);
    const { roots, documents } = project.host;
    const { home, store } = project.config.location;
    const { storeFolder: folder, probeSandbox } = project;
    this.workspace = new Workspace({ folder, run: id, title, roots, home, store, documents, probeSandbox });
    this.beyondUndo = new BeyondUndo(roots[0] ?? "", notify);
  }

  /** Aborts when the run is stopped or closed. */
  get signal(): AbortSignal {
    return this.stopping.signal;
  }

  /** Lets a run that was stopped go on. */
  restart(): void {
    if (this.signal.aborted) this.stopping = new AbortController();
  }

  /** Throws where the configuration does not load. Only Assent's own agent `sandboxesCommands` one by one. */
  async beginTurn(progress: Progress, sandboxesCommands: boolean): Promise<TurnParts> {
    const { project, policy, workspace, jobs, beyondUndo, signal } = this;
    const { config, host } = project;
    config.refreshOrThrow();
    policy.releaseRestrictions();
    const isWanted = config.get("sandbox") !== "off" || policy.mode === "draft" || workspace.hasDraft;
    const { probeSandbox } = project;
    const backEnd = sandboxesCommands && isWanted ? (await probeSandbox()).backEnd : undefined;
    const hasSandbox = backEnd !== undefined && backEnd !== "none";
    policy.useBackEnd(backEnd);
    const secrets = (this.secrets ??= new Secrets(policy, this.id, project.secretFiles));
    const { ripgrep, dryRun } = host;
    const shared = this.gateContext(project, host.approver, signal);
    return {
      context: { ...shared, progress, workspace, beyondUndo, secrets, dryRun, probeSandbox },
      environment: { workspace, store: config.location.store, ripgrep, jobs, hasSandbox },
    };
  }

  /** Ends the model call, waiting requests, the running command and background jobs. A draft stays. */
  stop(): void {
    this.stopping.abort();
    this.jobs.killAll();
    void this.workspace.draft?.stop();
  }

  override close(isResumable = false): void {
    if (isResumable) this.stopping.abort(INTERRUPTED);
    this.stop();
    this.workspace.close(isResumable);
    super.close();
  }
}
