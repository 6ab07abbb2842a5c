import { existsSync } from "node:fs";
import path from "node:path";

/** The editor's own `rg`. Where it is depends on the version, and on whether its modules are packed. */
export function bundledRipgrep(appRoot: string, { platform, arch }: Pick<NodeJS.Process, "platform" | "arch">): string {
  const program = platform === "win32" ? "rg.exe" : "rg";
  const places = ["node_modules", "node_modules.asar.unpacked"].flatMap((modules) => [
    path.join(appRoot, modules, "@vscode/ripgrep/bin", program),
    path.join(appRoot, modules, "@vscode/ripgrep-universal/bin", `${platform}-${arch}`, program),
  ]);
  return places.find((place) => existsSync(place)) ?? places[0]!;
}
