import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { onPath } from "../../paths/on-path";
import { orUndefined } from "../../base/errors";

type Machine = Pick<NodeJS.Process, "platform" | "arch">;

/** The editor's, which its launcher names; else the one that npm installed with Assent; else one on the PATH. */
export function findRipgrep({ env, platform, arch }: Machine & Pick<NodeJS.Process, "env"> = process): string {
  const program = platform === "win32" ? "rg.exe" : "rg";
  const known = [env.ASSENT_RIPGREP, installed(`@vscode/ripgrep-${platform}-${arch}/bin/${program}`)];
  const found = known.find((file) => file && existsSync(file)) ?? onPath([program], env.PATH);
  // Only a search fails for want of it. A bare name could lead to a program of the workspace.
  return path.resolve(found ?? path.join(path.dirname(process.execPath), program));
}

function installed(program: string): string | undefined {
  // As @vscode/ripgrep finds it. That package is an ES module, which this bundle cannot load in step.
  return orUndefined(() => createRequire(createRequire(__filename).resolve("@vscode/ripgrep")).resolve(program));
}

/** The editor's own `rg`. Where it is depends on the version, and on whether its modules are packed. */
export function bundledRipgrep(appRoot: string, { platform, arch }: Machine): string {
  const program = platform === "win32" ? "rg.exe" : "rg";
  const places = ["node_modules", "node_modules.asar.unpacked"].flatMap((modules) => [
    path.join(appRoot, modules, "@vscode/ripgrep/bin", program),
    path.join(appRoot, modules, "@vscode/ripgrep-universal/bin", `${platform}-${arch}`, program),
  ]);
  return places.find((place) => existsSync(place)) ?? places[0]!;
}
