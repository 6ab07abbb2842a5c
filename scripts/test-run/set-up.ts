import { existsSync, readdirSync } from "node:fs";
import path from "node:path";
import { editorProgram } from "../../test/support/builds";
import { locatePowerShell } from "../../test/support/powershell";
import { findChromium, locateChromium } from "../editor/locate";
import { installPackages, onPath } from "../system-packages";

const POSTGRES = "/usr/lib/postgresql";

/** Each program that the tests run on Linux, and its Debian package. Drafts are tested with real toolchains. */
const PACKAGES: Readonly<Record<string, string>> = {
  setfacl: "acl",
  setfattr: "attr",
  bwrap: "bubblewrap",
  cargo: "cargo",
  cc: "gcc",
  git: "git",
  go: "golang-go",
  jq: "jq",
  python3: "python3-venv",
  rg: "ripgrep",
};

export function missingPackages(): string[] {
  const hasPostgres =
    existsSync(POSTGRES) && readdirSync(POSTGRES).some((each) => existsSync(path.join(POSTGRES, each, "bin/initdb")));
  return [
    ...Object.entries(PACKAGES).flatMap(([program, name]) => (onPath(program) ? [] : name)),
    ...(hasPostgres ? [] : ["postgresql"]),
    ...(findChromium() ? [] : ["chromium"]),
  ];
}

/** Gets all that a whole run needs, or throws with what to install. */
export async function setUp(): Promise<void> {
  if (process.platform === "linux") installPackages(missingPackages());
  else {
    const missing = ["git", "jq", "rg"].filter((program) => !onPath(program));
    const command = `${process.platform === "darwin" ? "brew" : "choco"} install`;
    if (missing.length > 0)
      throw new Error(
        `Missing: ${missing.join(" ")}. Run: ${command} ${missing.map((each) => PACKAGES[each]).join(" ")}`,
      );
  }
  locateChromium();
  locatePowerShell();
  await editorProgram();
}
