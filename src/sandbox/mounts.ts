import { readFileSync } from "node:fs";
import { realPathOf } from "../paths/hidden-files";
import { below, parentOf } from "../policy/places";

/** Bubblewrap takes 9,000 arguments, also from a file. The rest is for the command and the isolation. */
const MAX_ARGUMENTS = 8900;

/** `own` is the sandbox's own, `host` shows what is there outside, and `closed` lets nothing below it be seen. */
type Kind = "own" | "host" | "closed";

/** The file system of a sandbox. Whatever the order of adding, a mount comes after those above it. */
export class Mounts {
  private readonly mounts = new Map<string, { kind: Kind; args: string[]; seals: boolean }>();

  /** A later mount at one path replaces the earlier. With `seals`, it turns read-only once all below it is in place. */
  add(path: string, kind: Kind, args: string[], seals = false): void {
    this.mounts.set(path, { kind, args, seals });
  }

  /** The kind of the nearest mount at or above a path. */
  kindAt(path: string): Kind {
    return this.mounts.get(this.pointOf(path))?.kind ?? "own";
  }

  /** Where the nearest mount at or above a path is. */
  pointOf(path: string): string {
    return path === "/" || this.mounts.has(path) ? path : this.pointOf(parentOf(path));
  }

  /** Opening a device on a mount that allows none is refused, also to root, and tools that look for a file pass it by. */
  close(path: string, isFolder: boolean): void {
    if (this.kindAt(path) !== "host") return;
    this.add(path, "closed", isFolder ? ["--tmpfs", path] : ["--ro-bind", "/dev/null", path], isFolder);
  }

  toArguments(): string[] {
    const ordered = [...this.mounts].sort(([a], [b]) => a.length - b.length);
    const sealed = ordered.filter(([, { seals }]) => seals).map(([path]) => path);
    const args = [
      ...ordered.flatMap(([, { args }]) => args),
      ...[...sealed, "/"].flatMap((path) => ["--remount-ro", path]),
    ];
    if (args.length > MAX_ARGUMENTS)
      throw new Error("there are too many secret or restricted folders and links to hide");
    return args;
  }
}

/** The host's mount points. The kernel lets no user lay an overlay over a folder that has one below it. */
export function hostMountPoints(): string[] {
  const rows = readFileSync("/proc/self/mountinfo", "utf8").trimEnd().split("\n");
  const unescaped = (_: string, octal: string): string => String.fromCharCode(parseInt(octal, 8));
  return rows.map((row) => row.split(" ")[4]!.replace(/\\([0-7]{3})/g, unescaped));
}

/** Why no overlay can be laid over these workspace folders, if that is so. */
export function mountProblemIn(roots: readonly string[], points = hostMountPoints()): string | undefined {
  const real = roots.flatMap((root) => realPathOf(root) ?? []);
  const inner = points.find((point) => real.some((root) => below(root, point)));
  return inner && `${inner} is a mount point, and Linux allows no overlay over a folder that holds one`;
}

/** The paths on which programs of the host listen. */
export function hostSockets(): string[] {
  const rows = readFileSync("/proc/net/unix", "utf8").matchAll(/^(?:\S+ +){7}(\/.*)$/gm);
  return [...new Set([...rows].map(([, path]) => path!))];
}

export function isWithin(folder: string, path: string): boolean {
  return below(folder, path) !== undefined;
}
