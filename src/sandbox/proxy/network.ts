import { mkdirSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { messageOf } from "../../base/errors";
import { isLoopback } from "../../policy/addresses";
import type { SharedAccess } from "../access";
import type { Inside } from "../inside";
import type { Setup } from "../messages";
import type { Service } from "../outlet";
import type { Sandbox } from "../sandbox";
import type { Authority } from "./authority";
import type { ToolSetup } from "./registries/registry";
import { readToolSetup } from "./registries/setup";
import { UserFiles } from "./registries/user-files";
import type { Proxy } from "./server";
import { userTrust, writeTrust } from "./trust";
import { withProxyVariables } from "./variables";

/** One sandbox's way to other hosts. The proxy itself is loaded with the first connection. */
export class SandboxNetwork {
  /** Tools use no proxy for a loopback address, so these ports of the sandbox lead to the registries on the host's. */
  private readonly localRegistries: ReadonlyMap<number, string>;
  private trust: { authority: Authority; certificates: readonly string[] } | undefined;
  private proxy: Promise<Proxy> | undefined;

  private constructor(
    private readonly user: UserFiles,
    private readonly setup: Required<ToolSetup>,
    private readonly access: SharedAccess,
  ) {
    const local = setup.registries.filter(({ url }) => isLoopback(url.host) && url.port);
    this.localRegistries = new Map(local.map(({ url }) => [Number(url.port), url.host]));
  }

  static async read(
    home: string,
    workspace: readonly string[],
    access: SharedAccess,
    inside: Inside,
  ): Promise<SandboxNetwork> {
    const user = new UserFiles(home, { ...process.env }, workspace, inside);
    return new SandboxNetwork(user, await readToolSetup(user), access);
  }

  /** The settings that tools find in the sandbox, by path. */
  get files(): Readonly<Record<string, string>> {
    return this.setup.files;
  }

  variables(inherited: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
    return withProxyVariables({ ...inherited, ...this.setup.variables }, this.user.inside);
  }

  /** Has a sandbox started with the proxy as a service. Its certificates are made meanwhile, for its first command. */
  async around<Started extends Sandbox>(
    own: string,
    start: (proxy: Service, setup: Setup) => Promise<Started>,
  ): Promise<Started> {
    const starting = start(this.service, { ...this.user.inside, registryPorts: [...this.localRegistries.keys()] });
    starting.then(({ ended }) => ended.then(async () => (await this.proxy)?.close())).catch(() => undefined);
    try {
      // By then its first process has been started.
      await setImmediate();
      await this.writeCertificates(own);
    } catch (error) {
      await (await starting).stop();
      throw error;
    }
    return starting;
  }

  private async writeCertificates(own: string): Promise<void> {
    const authority = new (await import("./authority")).Authority();
    const trust = userTrust(this.user, this.setup.certificates);
    mkdirSync(own, { recursive: true });
    writeTrust(own, trust, authority.certificate);
    this.trust = { authority, certificates: trust.all };
  }

  private readonly service: Service = (socket, [port]) => {
    const registry = this.localRegistries.get(Number(port));
    (this.proxy ??= this.load()).then(
      (proxy) => (registry ? proxy.intercept(socket, registry) : proxy.take(socket)),
      (error: unknown) => (
        this.access.report(`The sandbox's proxy did not start: ${messageOf(error)}`),
        socket.destroy()
      ),
    );
  };

  private async load(): Promise<Proxy> {
    const { user, setup, access } = this;
    const { Proxy } = await import("./server");
    for (const problem of user.problems) access.report(problem);
    return new Proxy({ ...this.trust!, access, registries: setup.registries, variables: user.variables });
  }
}
