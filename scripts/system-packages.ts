import { spawnSync } from "node:child_process";
import which from "which";

export const onPath = (name: string): string | undefined => which.sync(name, { nothrow: true }) ?? undefined;

/** Installs Debian packages. Where it cannot, the error names them and the command to run. */
export function installPackages(packages: readonly string[], isRoot = process.getuid?.() === 0): void {
  if (packages.length === 0) return;
  const names = packages.join(" ");
  const failure = (cause: string): Error =>
    new Error(
      `Missing: ${names}. ${cause}\nOn Debian, run: sudo apt-get update && sudo apt-get install ${names}\n` +
        "Elsewhere, install the same programs with the system's package manager.",
    );
  if (!onPath("apt-get")) throw failure("There is no apt-get here.");
  if (!isRoot) throw failure("Installing needs root.");
  console.log(`Installing ${names}`);
  const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
  const apt = (...args: string[]): boolean =>
    spawnSync("apt-get", args, { env, stdio: ["ignore", "ignore", "inherit"] }).status === 0;
  // One source that is down fails the update, and the others may still have the packages.
  apt("update", "-qq");
  if (!apt("install", "-y", "-qq", ...packages)) throw failure("apt-get failed.");
}
