import { execFile } from "node:child_process";
import { mkdir, mkdtemp, readFile, realpath, writeFile } from "node:fs/promises";
import path from "node:path";
import { promisify } from "node:util";
import { messageOf } from "../base/errors";
import { isAtOrBelow } from "../base/files";
import { realFolder } from "../store/locations";
import { removeTree } from "../base/remove-tree";
import { findHostProgram, launchOf } from "./bubblewrap/commands";
import { systemCallFilter } from "./bubblewrap/system-calls";
import type { Place } from "./spec";

export type Probe = { works: true; version: string } | { works: false; problem: string };

const TIMEOUT_MS = 30_000;
const NEEDED = "bubblewrap 0.11 or newer";
const HOW_TO_GET =
  "Install the bubblewrap package of your distribution, or, where that is older, build it from " +
  "https://github.com/containers/bubblewrap and put bwrap on the PATH.";

const CAUSES: readonly (readonly [RegExp, string])[] = [
  [
    /nsenter is not|unshare: No such|mount: .*not found/,
    "The sandbox also needs nsenter, unshare and mount, from util-linux.",
  ],
  [/setuid/i, "This bwrap is installed setuid, and so refuses overlays. Install one that is not."],
  [
    /uid map|RTM_NEW(ADDR|LINK)/,
    "User namespaces are restricted. On Ubuntu 23.10 and newer AppArmor does that: give bwrap a profile that allows " +
      "userns, also to the programs that it starts.",
  ],
  [
    /namespace|unshare failed|make \/ slave|mount proc|pivot_root|max_user_namespaces/i,
    "User namespaces are restricted. In Docker, the container needs --security-opt with each of seccomp=unconfined, " +
      "apparmor=unconfined and systempaths=unconfined. Elsewhere, see the sysctl settings user.max_user_namespaces " +
      "and kernel.unprivileged_userns_clone.",
  ],
  [
    /overlay/i,
    "An overlay cannot be mounted. That needs Linux 5.11 or newer, and Assent's store on a volume such as ext4, XFS " +
      "or Btrfs, not on NFS, a Windows drive or a container's own overlay. Set ASSENT_HOME to a folder on such a volume.",
  ],
];

/** Finds out whether commands can be contained here, by containing one. `scratch` is made if need be. Never throws. */
export async function probeSandbox(
  scratch: string,
  roots: readonly string[] = [],
  platform = process.platform,
): Promise<Probe> {
  const lacking = (problem: string): Probe => ({ works: false, problem });
  if (platform !== "linux")
    return lacking("The sandbox needs Linux. Open the folder in WSL 2, in a dev container or on an SSH remote.");
  if (!systemCallFilter()) return lacking(`The sandbox needs an x64 or arm64 processor, not ${process.arch}.`);
  const bwrap = findHostProgram("bwrap", roots);
  if (!bwrap) return lacking(`The sandbox needs ${NEEDED}, and bwrap is not on the PATH. ${HOW_TO_GET}`);
  try {
    const version = (await promisify(execFile)(bwrap, ["--version"], { timeout: 10_000 })).stdout
      .replace("bubblewrap", "")
      .trim();
    if (/^0\.(\d|10)(\.|$)/.test(version))
      return lacking(`The sandbox needs ${NEEDED} for overlays, and ${bwrap} is ${version}. ${HOW_TO_GET}`);
    if (roots.some((root) => isAtOrBelow(realFolder(path.dirname(scratch)), realFolder(root))))
      return lacking(
        "Assent's store is in the workspace. Open a smaller folder, or set ASSENT_HOME to one outside it.",
      );
    await tryOverlay(scratch);
    return { works: true, version };
  } catch (error) {
    const said = (error as { stderr?: string }).stderr?.trim() || messageOf(error);
    const cause = CAUSES.find(([sign]) => sign.test(said.replaceAll(scratch, "")))?.[1];
    return lacking(`${cause ?? "The sandbox did not start."} (${said})`);
  }
}

async function tryOverlay(scratch: string): Promise<void> {
  await mkdir(scratch, { recursive: true, mode: 0o700 });
  const folder = await realpath(await mkdtemp(path.join(scratch, "probe-")));
  const at = (name: string): string => path.join(folder, name);
  const root = at("root");
  const mounts = { overlays: [{ root, layers: [root], upper: at("upper"), work: at("work") }], binds: [] };
  const places = new Map<string, Place>([
    ["/", { kind: "draft", takesWrites: false }],
    ["/proc", { kind: "processes" }],
    ["/dev", { kind: "devices" }],
    [root, { kind: "draft", takesWrites: true }],
  ]);
  try {
    for (const name of ["root/old", "upper", "work"]) await mkdir(at(name), { recursive: true });
    await writeFile(at("root/old/file"), "");
    // Replacing a folder takes whiteouts and extended attributes, which not every volume has.
    const script =
      '{ cd "$0" && rm -r old && mkdir old && echo > old/new; } || { echo "The overlay refused a change." >&2; exit 1; }';
    const { program, args } = launchOf({ mounts, places }, ["/bin/sh", "-c", script, root], at("launch"));
    await promisify(execFile)(program, args, { timeout: TIMEOUT_MS });
    await Promise.all([readFile(at("upper/old/new")), readFile(at("root/old/file"))]);
  } finally {
    await removeTree(folder);
  }
}
