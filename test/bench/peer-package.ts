import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";

/** Installs a package to measure against into a cache folder, once, and returns the package's own folder. */
export function peerPackage(name: string, version = "latest"): string {
  const prefix = path.join(homedir(), ".cache", "assent", path.basename(name));
  const folder = path.join(prefix, "node_modules", name);
  if (!existsSync(folder)) {
    mkdirSync(prefix, { recursive: true });
    execFileSync("npm", ["install", "--ignore-scripts", "--prefix", prefix, `${name}@${version}`], {
      stdio: "inherit",
    });
  }
  return folder;
}
