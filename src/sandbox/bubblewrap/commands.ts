import { execFile } from "node:child_process";
import { mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { isBelow, realPathOf, statsOf, textOf } from "../../base/files";
import { onPath } from "../../paths/on-path";
import { nearestIn, type Overlay, type Place, type SandboxSpec } from "../spec";
import { withMasks } from "./masks";
import { hostMountPoints, hostSockets } from "./mounts";
import { SizeWatch } from "./size-watch";
import { systemCallFilter } from "./system-calls";

/** Bubblewrap takes 9,000 arguments, also from a file. The rest is for the command and the isolation. */
const MAX_ARGUMENTS = 8900;
const TIMEOUT_MS = 30_000;
const run = promisify(execFile);

const ISOLATION = [
  ...["--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL"],
  ...["--new-session", "--die-with-parent"],
  // Bubblewrap then ends only after the kernel has ended every other process inside.
  "--as-pid-1",
];

/** Takes the launch's private folder, the number of words that start bubblewrap, those words, and the command. */
const LAUNCHER =
  // Whatever descriptors this process inherited would lead out of the sandbox.
  "for fd in /proc/self/fd/*; do fd=${fd##*/}; ((fd > 2)) && exec {fd}>&-; done; " +
  // Linux cannot open Node's sockets as /dev/stdout. The pipe's reader is outside, so it outlives the sandbox.
  'exec > >(command -p cat) 2>&1; exec "${@:3:$2}" --args 3 --seccomp 4 --json-status-fd 5 -- ' +
  // The first process ignores signals and inherits orphans, so it is a shell that only waits.
  `"$BASH" --noprofile --norc -c '"$@"; exit' bash "\${@:3+$2}" 3<"$1/arguments" 4<"$1/filter" 5>"$1/status"`;

export function findBubblewrap(): string | undefined {
  return onPath(["bwrap"], process.env.PATH);
}

/** Root owns the host's device nodes and /proc entries, and an owner needs no capability to change a mode. */
function ownsKernelFiles(): boolean {
  return process.geteuid?.() === 0;
}

/** One remount does for all nodes, but for those that a container engine has mounted one by one. */
const SEAL_DEVICES =
  "while read -r _ at _; do case $at in /dev | /dev/null | /dev/zero | /dev/full | /dev/*random | /dev/tty) " +
  'command -p mount -n -o remount,bind,ro "$at" || exit;; esac; done < /proc/self/mounts; exec "$@"';

/**
 * The words that start bubblewrap. It cannot make a device node read-only and leave it usable, so for root that is done
 * first, in a namespace around it.
 */
function startOf(bwrap: string): string[] {
  if (!ownsKernelFiles()) return [bwrap];
  const unshare = ["/usr/bin/unshare", "--user", "--map-root-user", "--mount"];
  return [...unshare, "/bin/sh", "-c", SEAL_DEVICES, "sh", bwrap];
}

export function overlayArguments({ root, layers, upper, work }: Overlay): string[] {
  return [...[root, ...layers].flatMap((layer) => ["--overlay-src", layer]), "--overlay", upper, work, root];
}

/** How to start one program contained. */
export interface ContainedLaunch {
  /** For bash. */
  readonly args: readonly string[];
  readonly variables: NodeJS.ProcessEnv;
  readonly size: SizeWatch;
  /** Given the output: why the program did not run to an end, if it did not. */
  failureIn(output: string): "no folder" | "no sandbox" | undefined;
  close(): void;
}

/** `scratch` is a private folder on the volume of the overlays' upper layers. */
export function launchOf(
  spec: SandboxSpec,
  command: readonly string[],
  scratch: string,
  maxWrittenBytes?: number,
): ContainedLaunch {
  const [bwrap, filter] = [findBubblewrap(), systemCallFilter()];
  if (!bwrap || !filter) throw new Error("bwrap is not on the PATH");
  const own = mkdtempSync(path.join(scratch, "launch-"));
  const remove = (): void => rmSync(own, { recursive: true, force: true });
  try {
    const args = [...ISOLATION, ...mountArguments(spec, own), "--chdir", spec.folder, ""];
    writeFileSync(path.join(own, "arguments"), args.join("\0"));
    writeFileSync(path.join(own, "filter"), filter);
  } catch (error) {
    remove();
    throw error;
  }
  const status = (name: string): string | undefined =>
    new RegExp(`"${name}": (\\d+)`).exec(textOf(path.join(own, "status")) ?? "")?.[1];
  const uppers = [...spec.places.values()].flatMap((place) => (place.kind === "overlay" ? place.overlay.upper : []));
  const size = new SizeWatch(uppers, () => status("child-pid")?.replace(/.+/, "/proc/$&/root"), maxWrittenBytes);
  const start = startOf(bwrap);
  return {
    args: ["--noprofile", "--norc", "-c", LAUNCHER, "bash", own, String(start.length), ...start, ...command],
    variables: spec.variables,
    size,
    failureIn(output) {
      if (status("exit-code") !== undefined) return undefined;
      return output.startsWith("bwrap: Can't chdir") ? "no folder" : "no sandbox";
    },
    close() {
      size.stop();
      remove();
    },
  };
}

function mountArguments(spec: SandboxSpec, scratch: string): string[] {
  const places = withMasks(spec.places, scratch);
  const points = hostMountPoints();
  // A socket that is seen through an overlay leads nowhere. Where no overlay can be laid, each is hidden by itself.
  const bound = new Set(
    [...places.keys()].filter(
      (at) => places.get(at)!.kind === "host" && points.some((point) => point !== at && isBelow(point, at)),
    ),
  );
  for (const at of bound.size > 0 ? [...hostSockets(), ...points].flatMap((each) => realPathOf(each) ?? []) : [])
    if (bound.has(nearestIn(places, at)) && statsOf(at)?.isSocket())
      places.set(at, { kind: "hidden", isFolder: false });
  // A mount comes after those above it, and turns read-only once all below it is in place.
  const ordered = [...places].sort(([a], [b]) => a.length - b.length);
  const mounts = ordered.map(([at, place], index) => ({
    at,
    ...mountOf(at, place, bound.has(at), path.join(scratch, String(index))),
  }));
  const sealed = [...mounts.flatMap(({ at, isSealed }) => (isSealed ? at : [])), "/"];
  const args = [...mounts.flatMap((mount) => mount.args), ...sealed.flatMap((at) => ["--remount-ro", at])];
  if (args.length > MAX_ARGUMENTS) throw new Error("there are too many secret or restricted folders and links to hide");
  return args;
}

/** `spare` is a path at which a file may be made. */
function mountOf(at: string, place: Place, isBound: boolean, spare: string): { args: string[]; isSealed?: boolean } {
  switch (place.kind) {
    case "processes":
      return { args: ["--proc", at], isSealed: ownsKernelFiles() };
    case "devices":
      return { args: ["--dev", at], isSealed: true };
    case "temporary":
      return { args: ["--size", String(place.bytes), "--tmpfs", at] };
    case "overlay":
      return { args: overlayArguments(place.overlay) };
    case "host":
      if (isBound || !statSync(at).isDirectory()) return { args: ["--ro-bind", at, at] };
      return { args: ["--overlay-src", at, "--tmp-overlay", at], isSealed: !place.takesWrites };
    case "hidden":
      // Opening a device on a mount that allows none is refused, also to root, and tools that look for a file pass it by.
      return place.isFolder ? { args: ["--tmpfs", at], isSealed: true } : { args: ["--ro-bind", "/dev/null", at] };
    case "text":
      writeFileSync(spare, place.text);
      return { args: ["--ro-bind", spare, at] };
    case "link":
      return { args: ["--symlink", place.target, at] };
  }
}

/** Runs a script of Assent's own in an overlay, isolated as a command would be, but with the host readable. */
export async function runInOverlay(bwrap: string, overlay: Overlay, script: string): Promise<void> {
  const mounts = ["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", ...overlayArguments(overlay)];
  const [program, ...words] = [...startOf(bwrap), ...ISOLATION, ...mounts, "--chdir", overlay.root];
  await run(program, [...words, "/bin/sh", "-c", script], { timeout: TIMEOUT_MS });
}

/** What a script of Assent's own prints, with `layers` merged read-only at the empty folder `at`, lowest first. */
export async function readLayers(
  layers: readonly string[],
  at: string,
  script: string,
  input: string,
): Promise<string> {
  const bwrap = findBubblewrap();
  if (!bwrap) throw new Error("The command's changes could not be read: bwrap is not on the PATH.");
  const mounts = ["--ro-bind", "/", "/", ...layers.flatMap((layer) => ["--overlay-src", layer]), "--ro-overlay", at];
  const words = ["--unshare-user", "--die-with-parent", ...mounts, "/bin/sh", "-c", script];
  const running = run(bwrap, words, { cwd: "/", env: {}, timeout: TIMEOUT_MS });
  running.child.stdin?.on("error", () => undefined).end(input);
  return (await running).stdout;
}
