import { execFile } from "node:child_process";
import { promisify } from "node:util";

/** Node can read neither extended attributes nor an ACL. These options make the system's `cp` copy both. */
const CP_OPTIONS: Partial<Record<NodeJS.Platform, readonly string[]>> = {
  linux: ["--attributes-only", "--preserve=mode,xattr"],
  darwin: ["-p"],
};

/** Gives `to` the mode, ACL and extended attributes of `from`, and perhaps its content. False unless all were copied. */
export async function copyAttributes(from: string, to: string): Promise<boolean> {
  const options = CP_OPTIONS[process.platform];
  if (!options) return false;
  try {
    return (await promisify(execFile)("/bin/cp", [...options, "--", from, to], { env: {} })).stderr === "";
  } catch {
    return false;
  }
}
