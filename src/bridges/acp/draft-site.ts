import { isIPv6 } from "node:net";
import path from "node:path";
import { isAtOrBelow, realPathOf } from "../../base/files";
import { bareHostOf, systemLookup } from "../../network/resolve-host";
import { isLoopback, isPrivateHost } from "../../policy/addresses";
import { hostOf } from "../../policy/rule";
import type { Gate } from "../../gate/gate";
import type { ProgramLaunch, SpokenTo } from "../../processes/program";
import { commandVariables } from "../../processes/variables";
import { hasOwnLoopback } from "../../sandbox/portable/settings";
import type { Sandbox } from "../../sandbox/sandbox";
import type { Draft } from "../../workspace/draft/draft";
import { AgentFiles, programOf, type Surroundings } from "./agent-view";
import type { Needs } from "./needs";
import type { Profile } from "./presets";
import type { Site } from "./site";

/** A draft's sandbox, started for one process of an agent. It ends with that process, and takes no other. */
export class DraftSite implements Site {
  readonly signInAdvice =
    "In a draft it cannot open a keyring, such as the macOS Keychain. Sign in with its own program, or set its key or token, and try again.";
  private leaving: Promise<void> | undefined;

  private constructor(
    readonly draft: Draft,
    private readonly sandbox: Sandbox,
    private readonly files: AgentFiles,
    private readonly hosts: readonly string[],
    readonly variables: NodeJS.ProcessEnv,
    private readonly root: string,
  ) {}

  static async enter(
    draft: Draft,
    profile: Profile,
    needs: Needs,
    around: Omit<Surroundings, "kept" | "copies">,
  ): Promise<DraftSite> {
    const files = new AgentFiles(profile, needs.folders, {
      ...around,
      kept: draft.stored.at("agent"),
      copies: draft.copies,
    });
    const hosts = [...needs.hosts, ...(await Promise.all(needs.addresses.map(hostsOf))).flat()];
    await draft.stop();
    draft.agent = files;
    try {
      await draft.start();
      const { mounted } = draft;
      const variables = {
        ...commandVariables(mounted.sandboxVariables(), around.root),
        HOME: realPathOf(around.home) ?? around.home,
        ...needs.variables,
        ...loopbackVariables(hosts, process.platform),
      };
      return new DraftSite(draft, mounted.sandbox!, files, hosts, variables, around.root);
    } catch (error) {
      draft.agent = undefined;
      await files.clear();
      throw error;
    }
  }

  get folder(): string {
    return this.files.given;
  }

  get cwd(): string {
    return this.placeOf(this.root);
  }

  /** Why the sandbox has ended under the agent. It is empty where that was only to mount it anew. */
  get fault(): string | undefined {
    return this.sandbox.isRunning || this.leaving ? undefined : this.sandbox.fault;
  }

  start({ command, args = [], env, folder }: ProgramLaunch): SpokenTo {
    const { draft, files } = this;
    const place = (word: string): string => this.placeOf(word);
    const inside = draft.stored.record.isPlainCopy ? files.inPrivateHome(env, draft.stored.privateFolder) : env;
    const program = place(programOf(command, env.PATH));
    const launch = { command: program, args: args.map(place), folder: place(folder) };
    return this.sandbox.open({ ...launch, env: { ...inside, PWD: launch.folder } });
  }

  /** The workspace's name for a path that the agent gives. `..` stays, since it may follow a link. */
  readonly nameOf = (file: string): string => {
    const { copies } = this.draft;
    const copy = [{ root: this.root, base: this.cwd }, ...copies].find(({ base }) => `${file}/`.startsWith(`${base}/`));
    return copy ? copy.root + file.slice(copy.base.length) : file;
  };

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

  /** The reverse of `nameOf`. What is no path of the workspace stays as it is. */
  private placeOf(word: string): string {
    const { root, draft } = this;
    if (!draft.stored.record.isPlainCopy || !path.isAbsolute(word)) return word;
    const real = isAtOrBelow(word, root) ? path.join(realPathOf(root) ?? root, path.relative(root, word)) : word;
    return draft.stored.placeOf(real);
  }
}

/** Where the sandbox may use no port of the host but the proxy's, a model on this machine is reached through that too. */
export function loopbackVariables(hosts: readonly string[], platform: NodeJS.Platform): NodeJS.ProcessEnv {
  return hosts.some(isLoopback) && !hasOwnLoopback(platform) ? { NO_PROXY: "", no_proxy: "" } : {};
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
