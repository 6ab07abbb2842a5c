import { createRequire } from "node:module";
import which from "which";

/** The editor's, which its launcher names; else the one that npm installed with Assent; else one on the PATH. */
export function findRipgrep(): string {
  const { env, platform, arch } = process;
  return (
    [env.ASSENT_RIPGREP, installed(`@vscode/ripgrep-${platform}-${arch}/bin/rg${platform === "win32" ? ".exe" : ""}`)]
      .flatMap((file) => (file ? (which.sync(file, { nothrow: true }) ?? []) : []))
      .at(0) ??
    which.sync("rg", { nothrow: true }) ??
    "rg"
  );
}

function installed(program: string): string | undefined {
  try {
    // As @vscode/ripgrep finds it. That package is an ES module, which this bundle cannot load in step.
    return createRequire(createRequire(__filename).resolve("@vscode/ripgrep")).resolve(program);
  } catch {
    return undefined;
  }
}
