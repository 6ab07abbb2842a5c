import { execFile } from "node:child_process";
import { mkdir, mkdtemp, readFile, realpath, writeFile } from "node:fs/promises";
import path from "node:path";
import { promisify } from "node:util";
import { messageOf } from "../base/errors";
import { removeTree } from "../base/remove-tree";
import { findBubblewrap, runInOverlay } from "./bubblewrap/commands";
import { mountProblemIn } from "./bubblewrap/mounts";
import { systemCallFilter } from "./bubblewrap/system-calls";

export type Probe = { works: true; version: string } | { works: false; problem: string };

const NEEDED = "bubblewrap 0.11 or newer";
const HOW_TO_GET =
  "Install the bubblewrap package of your distribution, or, where that is older, build it from " +
  "https://github.com/containers/bubblewrap and put bwrap on the PATH.";

const CAUSES: readonly (readonly [RegExp, string])[] = [
  [/unshare ENOENT|mount: .*not found/, "As root, the sandbox also needs unshare and mount, from util-linux."],
  [/setuid/i, "This bwrap is installed setuid, and so refuses overlays. Install one that is not."],
  [
    /uid map|RTM_NEW(ADDR|LINK)/,
    "User namespaces are restricted. On Ubuntu 23.10 and newer AppArmor does that: give bwrap a profile that allows " +
      "userns, such as bwrap-userns-restrict from the apparmor-profiles package.",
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
  const bwrap = findBubblewrap();
  if (!bwrap) return lacking(`The sandbox needs ${NEEDED}, and bwrap is not on the PATH. ${HOW_TO_GET}`);
  try {
    const version = (await promisify(execFile)(bwrap, ["--version"], { timeout: 10_000 })).stdout
      .replace("bubblewrap", "")
      .trim();
    if (/^0\.(\d|10)(\.|$)/.test(version))
      return lacking(`The sandbox needs ${NEEDED} for overlays, and ${bwrap} is ${version}. ${HOW_TO_GET}`);
    const mountProblem = mountProblemIn(roots);
    if (mountProblem) return lacking(`${mountProblem}.`);
    await tryOverlay(bwrap, scratch);
    return { works: true, version };
  } catch (error) {
    const said = (error as { stderr?: string }).stderr?.trim() || messageOf(error);
    const cause = CAUSES.find(([sign]) => sign.test(said.replaceAll(scratch, "")))?.[1];
    return lacking(`${cause ?? "The sandbox did not start."} (${said})`);
  }
}

async function tryOverlay(bwrap: string, scratch: string): Promise<void> {
  await mkdir(scratch, { recursive: true, mode: 0o700 });
  const folder = await realpath(await mkdtemp(path.join(scratch, "probe-")));
  const at = (name: string): string => path.join(folder, name);
  const overlay = { root: at("root"), layers: [], upper: at("upper"), work: at("work") };
  try {
    for (const name of ["root/old", "upper", "work"]) await mkdir(at(name), { recursive: true });
    await writeFile(at("root/old/file"), "");
    // Replacing a folder takes whiteouts and extended attributes, which not every volume has.
    const script =
      "{ rm -r old && mkdir old && echo > old/new; } || { echo 'The overlay refused a change.' >&2; exit 1; }";
    await runInOverlay(bwrap, overlay, script);
    await Promise.all([readFile(at("upper/old/new")), readFile(at("root/old/file"))]);
  } finally {
    await removeTree(folder);
  }
}
