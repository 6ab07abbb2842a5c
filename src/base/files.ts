import { accessSync, lstatSync, readFileSync, realpathSync, statSync, type Stats } from "node:fs";
import path from "node:path";
import { orUndefined, unlessMissing } from "./errors";

/** Follows no link. Nothing where the path or a folder on the way is missing, or looking fails with one of `codes`. */
export function statsOf(file: string, ...codes: string[]): Stats | undefined {
  return unlessMissing(() => lstatSync(file, { throwIfNoEntry: false }), "ENOTDIR", ...codes);
}

/** `mode` is such as `constants.R_OK`. */
export function mayAccess(file: string, mode: number): boolean {
  return orUndefined(() => (accessSync(file, mode), true)) ?? false;
}

/** The folders above a path, nearest first. */
export function foldersAbove(file: string): string[] {
  const parent = path.dirname(file);
  return parent === file ? [] : [parent, ...foldersAbove(parent)];
}

/** On Windows the editor spells a path `c:\a`, and other programs `C:\a` or `C:/a`. The length stays the same. */
export function usualSpelling(file: string, sep = path.sep): string {
  return sep === "/" ? file : file.replaceAll("/", sep).replace(/^[a-z]:/, (drive) => drive.toUpperCase());
}

export function isSamePath(one: string, other: string, sep = path.sep): boolean {
  return usualSpelling(one, sep) === usualSpelling(other, sep);
}

export function isBelow(file: string, folder: string, sep = path.sep): boolean {
  const top = usualSpelling(folder, sep);
  return usualSpelling(file, sep).startsWith(top.endsWith(sep) ? top : top + sep);
}

export function isAtOrBelow(file: string, place: string): boolean {
  return isSamePath(file, place) || isBelow(file, place);
}

/** Only Windows tells links apart. There, a junction is the one that takes no privilege. */
export function linkTypeFor(target: string, link: string): "file" | "dir" | "junction" | undefined {
  if (process.platform !== "win32") return undefined;
  if (orUndefined(() => statSync(path.resolve(path.dirname(link), target)))?.isFile()) return "file";
  return path.isAbsolute(target) ? "junction" : "dir";
}

/** A second change within one tick of the volume's clock would leave the same time. FAT's tick is two seconds. */
export function hasSettled(changedAt: number): boolean {
  return Date.now() - changedAt > (changedAt % 1000 === 0 ? 2500 : 50);
}

/** `undefined` for anything but a readable file of at most this size. */
export function textOf(file: string, maxBytes = Infinity): string | undefined {
  const stats = orUndefined(() => statSync(file, { throwIfNoEntry: false }));
  return stats?.isFile() && stats.size <= maxBytes ? orUndefined(() => readFileSync(file, "utf8")) : undefined;
}

export function stampOf({ ino, size, mtimeMs, ctimeMs }: Stats): string {
  return `${ino} ${size} ${mtimeMs} ${ctimeMs}`;
}

/** `undefined` for a path that leads nowhere. */
export function realPathOf(file: string): string | undefined {
  return orUndefined(() => realpathSync.native(file));
}

/** Empty where nothing is there. */
export function stampAt(file: string): string {
  const stats = statsOf(file);
  return stats ? stampOf(stats) : "";
}
