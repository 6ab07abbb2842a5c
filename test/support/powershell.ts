import { execFileSync, spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import os from "node:os";
import path from "node:path";
import which from "which";

const PREFIX = path.join(os.homedir(), ".cache", "assent", "powershell");

export function locatePowerShell(): string {
  const cached = path.join(PREFIX, "bin", "pwsh");
  const found = which.sync("pwsh", { nothrow: true });
  if (found) return found;
  if (!existsSync(cached)) {
    const args = ["create", "-y", "-p", PREFIX, "--override-channels", "-c", "conda-forge", "powershell"];
    spawnSync("micromamba", args, { stdio: ["ignore", "ignore", "inherit"] });
  }
  if (!existsSync(cached)) throw new Error("These tests need pwsh on the PATH, or micromamba, which will install it.");
  return cached;
}

/** Runs a script that reads JSON from its input and prints JSON. */
export function askPowerShell<Answer>(script: string, question: unknown): Answer {
  const env = { ...process.env, POWERSHELL_TELEMETRY_OPTOUT: "1", POWERSHELL_UPDATECHECK: "Off" };
  const options = { input: JSON.stringify(question), encoding: "utf8", env, maxBuffer: 1 << 26 } as const;
  return JSON.parse(execFileSync(locatePowerShell(), ["-NoProfile", "-NonInteractive", "-File", script], options));
}
