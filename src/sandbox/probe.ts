import { execFile } from "node:child_process";
import { mkdir, statfs, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import path from "node:path";
import { promisify } from "node:util";
import { messageOf } from "../base/errors";
import { isAtOrBelow, realPathOf } from "../base/files";
import { realFolder } from "../store/locations";
import { fullStore } from "../store/write-failures";
import { launchOf } from "./bubblewrap/commands";
import { systemCallFilter } from "./bubblewrap/system-calls";
import { findHostProgram } from "./host-program";
import { SERVICE_PORTS } from "./inside";
import { hasPortableSandbox } from "./portable/settings";
import { SandboxLeaks, type Scene, selfTest, type Trial } from "./self-test";
import type { Place } from "./spec";

/** The best back end that works here. `lack` says why the one before it does not. */
export type Probe =
  | { readonly backEnd: "overlay"; readonly lack?: undefined }
  | { readonly backEnd: "portable" | "none"; readonly lack: string; readonly isStoreFull?: true };

const MIN_FREE_BYTES = 256 * 1024;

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

/** Finds out how commands can be contained here, by containing one. `scratch` is made if need be. Never throws. */
export async function probeSandbox(scratch: string, roots: readonly string[] = []): Promise<Probe> {
  const unfit = unfitness(scratch, roots);
  if (unfit) return { backEnd: "none", lack: unfit };
  const lack = await overlayLack(scratch, roots).catch((error: unknown) => explained(error, scratch));
  if (lack === undefined) return { backEnd: "overlay" };
  const problem = await portableLack(scratch, roots);
  if (await isFull(path.dirname(scratch)))
    return { backEnd: "none", lack: fullStore(path.dirname(scratch)), isStoreFull: true };
  return problem === undefined ? { backEnd: "portable", lack } : { backEnd: "none", lack: problem };
}

/** A self-test that had no room to write says nothing about the system. */
async function isFull(store: string): Promise<boolean> {
  const volume = await statfs(store).catch(() => undefined);
  return volume !== undefined && volume.blocks > 0 && volume.bavail * volume.bsize < MIN_FREE_BYTES;
}

/** Why no back end can work. */
function unfitness(scratch: string, roots: readonly string[]): string | undefined {
  if (!hasPortableSandbox(process.platform))
    return "The sandbox needs Linux or macOS. To have one, open the folder in WSL 2, in a dev container or on an SSH remote.";
  if (process.platform === "linux" && !findHostProgram("bwrap", roots))
    return "The sandbox needs bubblewrap, and bwrap is not on the PATH. Install the bubblewrap package of your distribution.";
  if (roots.some((root) => isAtOrBelow(realFolder(path.dirname(scratch)), realFolder(root))))
    return "Assent's store is in the workspace. Open a smaller folder, or set ASSENT_HOME to one outside it.";
  return undefined;
}

async function overlayLack(scratch: string, roots: readonly string[]): Promise<string | undefined> {
  if (process.platform !== "linux") return "Overlays need Linux.";
  if (!systemCallFilter()) return `The overlay sandbox needs an x64 or arm64 processor, not ${process.arch}.`;
  const bwrap = findHostProgram("bwrap", roots)!;
  const { stdout } = await promisify(execFile)(bwrap, ["--version"], { timeout: 10_000 });
  const version = stdout.replace("bubblewrap", "").trim();
  if (/^0\.(\d|10)(\.|$)/.test(version)) return `Overlays need bubblewrap 0.11 or newer, and ${bwrap} is ${version}.`;
  await selfTest(scratch, bashFor(roots), overlayTrial);
  return undefined;
}

/** Why the portable back end does not work, if it does not. Never throws. */
export async function portableLack(scratch: string, roots: readonly string[]): Promise<string | undefined> {
  const trial = async ({ folder, writable, readable, hidden }: Scene): Promise<Trial> => {
    const [{ portableLauncher }, { softwareOf }] = await Promise.all([
      import("./portable/launch"),
      import("./software"),
    ]);
    const { system } = softwareOf(homedir(), [], {});
    const shown = [readable, bashFor(roots), ...system.flatMap((place) => realPathOf(place) ?? [])];
    const files = { writable: [writable], readable: shown, hidden: [hidden], sealed: [] };
    return { launch: await portableLauncher(files, SERVICE_PORTS.proxy, path.join(folder, "launch"), roots) };
  };
  try {
    return void (await selfTest(scratch, bashFor(roots), trial));
  } catch (error) {
    return explained(error, scratch);
  }
}

async function overlayTrial({ folder, writable: root, hidden }: Scene): Promise<Trial> {
  const [upper, work] = [path.join(folder, "upper"), path.join(folder, "work")];
  for (const each of [path.join(root, "old"), upper, work]) await mkdir(each);
  await writeFile(path.join(root, "old/file"), "");
  const mounts = { overlays: [{ root, layers: [root], upper, work }], binds: [] };
  const places = new Map<string, Place>([
    ["/", { kind: "draft", takesWrites: false }],
    ["/proc", { kind: "processes" }],
    ["/dev", { kind: "devices" }],
    [root, { kind: "draft", takesWrites: true }],
    [hidden, { kind: "hidden", isFolder: true }],
  ]);
  return {
    launch: (command) => launchOf({ mounts, places }, command, path.join(folder, "launch")),
    written: upper,
    // Replacing a folder takes whiteouts and extended attributes, which not every volume has.
    further: '{ rm -r old && mkdir old && echo > old/new; } || { echo "The overlay refused a change." >&2; exit 1; }',
  };
}

function bashFor(roots: readonly string[]): string {
  return realPathOf("/bin/bash") ?? realPathOf(findHostProgram("bash", roots) ?? "bash") ?? "bash";
}

function explained(error: unknown, scratch: string): string {
  if (error instanceof SandboxLeaks) return `The sandbox does not hold. ${error.message}`;
  const said = (error as { stderr?: string }).stderr?.trim() || messageOf(error);
  const cause = CAUSES.find(([sign]) => sign.test(said.replaceAll(scratch, "")))?.[1];
  return `${cause ?? "The sandbox did not start."} (${said})`;
}
