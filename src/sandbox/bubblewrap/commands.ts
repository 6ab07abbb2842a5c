import { copyFileSync, mkdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import path from "node:path";
import { isBelow, realPathOf, statsOf, textOf } from "../../base/files";
import { findHostProgram } from "../host-program";
import type { Launch } from "../launch";
import { type Bind, type DraftMounts, nearestIn, type Place, type SandboxSpec } from "../spec";
import { hostMountPoints, hostSockets } from "./mounts";
import { systemCallFilter } from "./system-calls";

/** Bubblewrap takes 9,000 arguments, also from a file. The rest is for the command and the isolation. */
const MAX_ARGUMENTS = 8900;

const LIBRARIES = ["/usr", "/lib", "/lib64", "/nix/store", "/gnu/store"];

const ISOLATION = [
  ...["--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL"],
  ...["--new-session", "--die-with-parent"],
];

/**
 * Runs among the draft's mounts, and stays there for commands outside the sandbox to join. It takes the launch's private
 * folder, the number of words that start bubblewrap, those words, and the command.
 */
const LAUNCHER =
  // Whatever descriptors this process inherited would lead out of the sandbox.
  "for fd in /proc/self/fd/*; do fd=${fd##*/}; ((fd > 2)) && exec {fd}>&-; done; " +
  'echo $$ > "$1/holder"; "${@:3:$2}" --args 3 --seccomp 4 --json-status-fd 5 -- "${@:3+$2}" ' +
  '3<"$1/arguments" 4<"$1/filter" 5>"$1/status"; exit';

/** Takes the folder to start in, the mounts on which no link is to be followed, `--`, and the command. */
const WITHOUT_LINKS =
  'while [ "$1" != -- ]; do command -p mount -n -o remount,bind,nosymfollow "$1" || exit 126; shift; done; ' +
  'shift; cd -P -- "$0" && exec "$@"';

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

/** A sandbox with overlays, whose mounts the host can look at and join. */
export interface OverlayLaunch extends Launch {
  /** Where the host finds a path of the draft's mounts. */
  mounted(path: string): string;
  /** The words before a program that is to run on the host, but among the draft's mounts and these further ones. It
   * can follow no link on the mounts that are `linkless`. */
  onHost(
    folder: string,
    binds: readonly (Bind & { readonly isReadOnly?: boolean })[],
    linkless?: readonly string[],
  ): string[];
  /** The words that start a program of Assent's own, which sees nothing but these files, read-only, and the system's libraries. */
  onlyReading(folder: string, files: Bind, program: string): string[];
}

/** `scratch` is a private folder, which is emptied. */
export function launchOf(spec: SandboxSpec, command: readonly string[], scratch: string): OverlayLaunch {
  const roots = spec.mounts.overlays.map(({ root }) => root);
  const [bwrap, bash, nsenter] = ["bwrap", "bash", "nsenter"].map((name) => {
    const found = findHostProgram(name, roots);
    if (!found) throw new Error(`${name} is not on the PATH`);
    return found;
  }) as [string, string, string];
  rmSync(scratch, { recursive: true, force: true });
  mkdirSync(scratch, { mode: 0o700 });
  const args = [...ISOLATION, ...mountArguments(spec, scratch), "--chdir", "/", ""];
  writeFileSync(path.join(scratch, "arguments"), args.join("\0"));
  writeFileSync(path.join(scratch, "filter"), systemCallFilter()!);
  const idIn = (file: string, pattern: RegExp): number | undefined =>
    Number(pattern.exec(textOf(path.join(scratch, file)) ?? "")?.[1]) || undefined;
  const firstProcess = (): number | undefined => idIn("status", /"child-pid": (\d+)/);
  const holder = (): string => String(idIn("holder", /(\d+)/));
  const joining = (...words: string[]): string[] => [
    ...[nsenter, "--target", holder(), "--user", "--mount", "--preserve-credentials", bwrap, ...words, "--"],
  ];
  const start = startOf(bwrap);
  return {
    program: bwrap,
    args: [
      ...["--unshare-user", "--die-with-parent", ...draftArguments(spec.mounts), "--chdir", "/"],
      ...[bash, "--noprofile", "--norc", "-c", LAUNCHER, "bash", scratch, String(start.length), ...start, ...command],
    ],
    firstProcess,
    mounted: (at) => `/proc/${holder()}/root${at}`,
    onHost(folder, binds, linkless) {
      const mounts = [
        ...["--dev-bind", "/", "/"],
        ...binds.flatMap(({ source, at, isReadOnly }) => [isReadOnly ? "--ro-bind" : "--dev-bind", source, at]),
      ];
      if (!linkless) return joining(...mounts, "--chdir", folder);
      const mayMount = ["--unshare-user", "--cap-add", "CAP_SYS_ADMIN", "--chdir", "/"];
      return [...joining(...mounts, ...mayMount), "/bin/sh", "-c", WITHOUT_LINKS, folder, ...linkless, "--"];
    },
    onlyReading(folder, { source, at }, program) {
      // The program may lie in the workspace, where the draft has its own.
      const own = path.join(scratch, "program");
      if (!statsOf(own)) copyFileSync(program, own);
      const shown = [...LIBRARIES.flatMap((each) => ["--ro-bind-try", each, each]), "--ro-bind", own, "/program"];
      return [...joining("--die-with-parent", ...shown, "--ro-bind", source, at, "--chdir", folder), "/program"];
    },
  };
}

/** Bubblewrap looks for each source on the host, whatever it has mounted before. */
function draftArguments({ overlays, binds }: DraftMounts): string[] {
  return [
    ...["--dev-bind", "/", "/"],
    ...overlays.flatMap(({ root, layers, upper, work }) => [
      ...layers.flatMap((layer) => ["--overlay-src", layer]),
      ...["--overlay", upper, work, root],
    ]),
    ...binds.flatMap(({ source, at }) => ["--bind", source, at]),
  ];
}

function mountArguments(spec: SandboxSpec, scratch: string): string[] {
  const places = new Map(spec.places);
  const { overlays, binds } = spec.mounts;
  // A folder on the PATH may hold the workspace, and then has the draft's mounts below it.
  const points = [...hostMountPoints(), ...overlays.map(({ root }) => root), ...binds.map(({ at }) => at)];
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
  if (args.length > MAX_ARGUMENTS) throw new Error("there are too many folders to mount");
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
    case "kept":
      return { args: [place.takesWrites ? "--bind" : "--ro-bind", place.source, at] };
    case "draft":
      return { args: [place.takesWrites ? "--bind" : "--ro-bind", at, at] };
    case "host":
      if (isBound || !statSync(at).isDirectory()) return { args: ["--ro-bind", at, at] };
      return { args: ["--overlay-src", at, "--tmp-overlay", at], isSealed: !place.takesWrites };
    case "cache": {
      const [upper, work] = [path.join(place.kept, "files"), path.join(place.kept, "work/0")];
      for (const folder of [upper, work]) mkdirSync(folder, { recursive: true });
      if (!place.isOnHost) return { args: ["--bind", upper, at] };
      return { args: ["--overlay-src", at, "--overlay", upper, work, at] };
    }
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
