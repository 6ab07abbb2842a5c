import { isIPv6 } from "node:net";
import { bareHostOf, systemLookup } from "../../network/resolve-host";
import { isLoopback, isPrivateHost } from "../../policy/addresses";
import { hostOf } from "../../policy/rule";
import type { Gate } from "../../gate/gate";
import type { ProgramLaunch, SpokenTo } from "../../processes/program";
import { commandVariables } from "../../processes/variables";
import type { Sandbox } from "../../sandbox/sandbox";
import type { Draft } from "../../workspace/draft/draft";
import { AgentFiles, programOf, type Surroundings } from "./agent-view";
import type { Needs } from "./needs";
import type { Profile } from "./presets";
import type { Site } from "./site";

/** A draft's sandbox, started for one process of an agent. It ends with that process, and takes no other. */
export class DraftSite implements Site {
  private leaving: Promise<void> | undefined;

  private constructor(
    readonly draft: Draft,
    private readonly sandbox: Sandbox,
    private readonly files: AgentFiles,
    private readonly hosts: readonly string[],
    readonly variables: NodeJS.ProcessEnv,
  ) {}

  static async enter(
    draft: Draft,
    profile: Profile,
    needs: Needs,
    around: Omit<Surroundings, "kept">,
  ): Promise<DraftSite> {
    if (draft.backEnd !== "overlay")
      throw new Error(`${profile.label} can work in a draft only where the sandbox has overlays.`);
    const files = new AgentFiles(profile, needs.folders, { ...around, kept: draft.stored.at("agent") });
    const hosts = [...needs.hosts, ...(await Promise.all(needs.addresses.map(hostsOf))).flat()];
    await draft.stop();
    draft.agent = files;
    try {
      await draft.start();
      const { mounted } = draft;
      const variables = { ...commandVariables(mounted.sandboxVariables(), around.root), ...needs.variables };
      return new DraftSite(draft, mounted.sandbox!, files, hosts, variables);
    } catch (error) {
      draft.agent = undefined;
      await files.clear();
      throw error;
    }
  }

  get folder(): string {
    return this.files.given;
  }

  /** Why the sandbox has ended under the agent. It is empty where that was only to mount it anew. */
  get fault(): string | undefined {
    return this.sandbox.isRunning || this.leaving ? undefined : this.sandbox.fault;
  }

  start(launch: ProgramLaunch): SpokenTo {
    return this.sandbox.open({ ...launch, command: programOf(launch.command, launch.env.PATH) });
  }

  /** Has what the agent and its programs want of the host decided by this gate. */
  during<Result>(gate: Gate, work: () => Promise<Result>): Promise<Result> {
    const access = gate.accessForAgent(this.hosts);
    this.draft.access.takeRefusals();
    return this.draft.access.during(access, access, () => (this.sandbox.ports.refresh(), work()));
  }

  /** Ends the sandbox, which holds the agent's sign-in, and with it all that the agent started. */
  leave(): Promise<void> {
    const { draft, files } = this;
    draft.agent = undefined;
    return (this.leaving ??= draft.stop().then(() => files.clear()));
  }
}

/** A base URL's host. Where its name leads to a private address, the user meant that too. */
async function hostsOf(address: unknown): Promise<string[]> {
  const host = typeof address === "string" ? hostOf(address) : undefined;
  if (host === undefined || isLoopback(host)) return host === undefined ? [] : [host];
  const url = new URL(address as string);
  const found = await systemLookup(bareHostOf(url)).catch(() => []);
  const direct = found.map((each) => (isIPv6(each.address) ? `[${each.address}]` : each.address));
  return [host, ...direct.map((each) => hostOf(`${url.protocol}//${each}:${url.port}`)!).filter(isPrivateHost)];
}
