import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { onPath } from "../../paths/on-path";

/** The editor's, which its launcher names; else the one that npm installed with Assent; else one on the PATH. */
export function findRipgrep({
  env,
  platform,
  arch,
}: Pick<NodeJS.Process, "env" | "platform" | "arch"> = process): string {
  const program = platform === "win32" ? "rg.exe" : "rg";
  const known = [env.ASSENT_RIPGREP, installed(`@vscode/ripgrep-${platform}-${arch}/bin/${program}`)];
  const found = known.find((file) => file && existsSync(file)) ?? onPath([program], env.PATH);
  // Only a search fails for want of it. A bare name could lead to a program of the workspace.
  return path.resolve(found ?? path.join(path.dirname(process.execPath), program));
}

function installed(program: string): string | undefined {
  try {
    // As @vscode/ripgrep finds it. That package is an ES module, which this bundle cannot load in step.
    return createRequire(createRequire(__filename).resolve("@vscode/ripgrep")).resolve(program);
  } catch {
    return undefined;
  }
}
