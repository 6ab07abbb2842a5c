import type { AgentRun } from "./agent-run";

const POLL_MS = 1000;

/** Follows the ports on which a run's jobs listen in its sandbox. Linux tells nobody when a program starts to listen. */
export class ServerWatch {
  ports: readonly number[] = [];
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly run: AgentRun,
    private readonly onChange: () => void,
  ) {}

  /** Looks now, and goes on looking for as long as a job runs. */
  look(): void {
    const { workspace, jobs } = this.run;
    const [earlier, serving] = [this.ports, jobs.running().length > 0 ? workspace.draft : undefined];
    clearTimeout(this.timer);
    this.ports = serving?.servers ?? [];
    if (serving) this.timer = setTimeout(() => this.look(), POLL_MS).unref();
    if (String(earlier) !== String(this.ports)) this.onChange();
  }

  /** An address on this machine for one of `ports`, until the run is stopped. */
  async addressOf(port: number): Promise<string> {
    const { draft } = this.run.workspace;
    if (!draft?.servers.includes(port)) throw new Error(`Nothing listens on port ${port} in the sandbox any more.`);
    return `http://127.0.0.1:${await draft.mounted.sandbox!.ports.open(port)}/`;
  }
}
