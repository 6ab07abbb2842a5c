import { readFileSync } from "node:fs";
import { realPathOf } from "../../base/files";
import { below } from "../../policy/places";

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
