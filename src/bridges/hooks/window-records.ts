import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import path from "node:path";
import { orUndefined, unlessMissing } from "../../base/errors";

export const FORMAT = 1;

/** How to reach an open window. Its file's time is when that window last had the focus. */
export interface WindowRecord {
  readonly format: number;
  /** Real paths. */
  readonly roots: readonly string[];
  readonly address: string;
  /** The hook says the first and the window the second: on Windows, any user may open or take over a pipe's name. */
  readonly secret: string;
  readonly proof: string;
}

export interface FoundWindow extends WindowRecord {
  readonly file: string;
}

export function windowsFolder(store: string): string {
  return path.join(store, "windows");
}

/** Throws unless nobody else can enter the folder. On Windows the profile's own access list sees to that. */
export function requirePrivate(folder: string): void {
  const { uid, mode } = statSync(folder);
  if (process.getuid && (uid !== process.getuid() || mode & 0o077))
    throw new Error(`${folder} must be yours and closed to other users (chmod 700).`);
}

/** The windows that have one of these folders open, by the order of the folders and then by the latest focus. */
export function windowsOn(store: string, folders: readonly string[]): FoundWindow[] {
  const folder = windowsFolder(store);
  if (!existsSync(folder)) return [];
  requirePrivate(folder);
  const found = readdirSync(folder)
    .filter((name) => name.endsWith(".json"))
    .flatMap((name) => recordIn(path.join(folder, name)) ?? [])
    .sort((one, other) => other.focused - one.focused);
  return [...new Set(folders.flatMap((each) => found.filter(({ roots }) => roots.includes(each))))];
}

/** Nothing where its window just closed, or a power cut left it empty. */
function recordIn(file: string): (FoundWindow & { focused: number }) | undefined {
  return unlessMissing(() => {
    const text = readFileSync(file, "utf8");
    const record = orUndefined(() => JSON.parse(text) as WindowRecord);
    return Array.isArray(record?.roots) ? { ...record, file, focused: statSync(file).mtimeMs } : undefined;
  });
}
