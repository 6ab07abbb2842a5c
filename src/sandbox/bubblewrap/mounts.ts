import { textOf } from "../../base/files";

// Only Linux lists these, and only there do they matter.

/** The host's mount points. The kernel lets no user lay an overlay over a folder that has one below it. */
export function hostMountPoints(): string[] {
  const rows = textOf("/proc/self/mountinfo")?.trimEnd().split("\n") ?? [];
  const unescaped = (_: string, octal: string): string => String.fromCharCode(parseInt(octal, 8));
  return rows.map((row) => row.split(" ")[4]!.replace(/\\([0-7]{3})/g, unescaped));
}

/** The paths on which programs of the host listen. */
export function hostSockets(): string[] {
  const rows = (textOf("/proc/net/unix") ?? "").matchAll(/^(?:\S+ +){7}(\/.*)$/gm);
  return [...new Set([...rows].map(([, path]) => path!))];
}
