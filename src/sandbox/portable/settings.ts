import type { SandboxRuntimeConfig } from "@anthropic-ai/sandbox-runtime";

/** What a sandbox may open, by real path. The longer of two paths decides, and nothing else can be written. */
export interface FileAccess {
  readonly writable: readonly string[];
  readonly readable: readonly string[];
  readonly hidden: readonly string[];
  /** Files below a writable folder that stay as they are. */
  readonly sealed: readonly string[];
  /** A readable folder with a socket of the host's that may be connected to. */
  readonly outlet?: string;
}

/** Where programs cannot read, but for what is listed as readable. */
const CLOSED: Partial<Record<NodeJS.Platform, readonly string[]>> = {
  // Any socket that can be seen can be connected to.
  linux: ["/", "/sys"],
  // Programs need much of the system's own folders, which hold nothing personal. Seatbelt guards sockets by itself.
  darwin: [
    ...["/Users", "/Volumes", "/Network", "/System/Volumes/Data/Users", "/Library/Keychains", "/private/etc/ssh"],
    ...["/private/tmp", "/private/var/tmp", "/private/var/folders", "/private/var/root", "/private/var/log"],
    ...["/opt/homebrew/var", "/usr/local/var"],
  ],
};
/** Sandbox-runtime opens these to every sandbox, and another agent keeps its files there. */
const OF_ANOTHER_AGENT: Partial<Record<NodeJS.Platform, readonly string[]>> = {
  darwin: ["/tmp/claude", "/private/tmp/claude"],
  linux: ["/tmp/claude"],
};

export function hasPortableSandbox(platform: NodeJS.Platform): boolean {
  return platform in CLOSED;
}

/** Linux gives a sandbox a loopback of its own. On macOS it shares the host's, where it may use only its proxy's port. */
export function hasOwnLoopback(platform: NodeJS.Platform): boolean {
  return platform === "linux";
}

export function runtimeSettings(
  { writable, readable, hidden, sealed, outlet }: FileAccess,
  proxyPort: number,
  platform: NodeJS.Platform,
): SandboxRuntimeConfig {
  const sockets = outlet === undefined ? [...writable] : [...writable, outlet];
  // Seatbelt would let a writable folder itself be swapped for a link, unless a sealed name lies in it.
  const anchors = platform === "darwin" ? writable.map((folder) => `${folder}/.assent-anchor`) : [];
  const network = hasOwnLoopback(platform)
    ? { allowAllUnixSockets: true }
    : { allowUnixSockets: sockets, httpProxyPort: proxyPort, socksProxyPort: proxyPort };
  return {
    network: { allowedDomains: [], deniedDomains: [], ...network },
    filesystem: {
      denyRead: [...CLOSED[platform]!, ...hidden.map(asPattern)],
      allowRead: [...readable, ...writable],
      allowWrite: [...writable],
      denyWrite: [...[...sealed, ...anchors].map(asPattern), ...OF_ANOTHER_AGENT[platform]!],
    },
    // Commands get Assent's own variables, so the library's helper for Java is never loaded, and need not be looked for.
    javaAgentJarPath: "/dev/null",
  };
}

/** The library takes a path with one of these characters for a pattern, and has no way to escape them. */
function asPattern(file: string): string {
  return file.replace(/[*[\]]/g, "?");
}
