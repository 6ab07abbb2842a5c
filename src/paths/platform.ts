import path from "node:path";

/** The absolute path that a tool opens for one of its arguments. The checker judges this same path. */
export function nativePath(spelled: string, base: string, home: string, platform = process.platform): string {
  const paths = platform === "win32" ? path.win32 : path.posix;
  const fromHome = spelled === "~" || spelled.startsWith("~/") || spelled.startsWith(`~${paths.sep}`);
  return fromHome ? paths.resolve(home, `.${spelled.slice(1)}`) : paths.resolve(base, spelled);
}

/** A path of this system as policy spells it. */
export function portablePath(file: string): string {
  return process.platform === "win32" ? fromWindows(file) : file;
}

/** A Windows path with `/` between its names, without the decorations that Windows itself ignores. */
export function fromWindows(spelled: string): string {
  return spelled
    .replaceAll("\\", "/")
    .replace(/^\/\/[?.]\/(?=[a-z]:)/i, "")
    .replace(/^[a-z]:/i, (drive) => drive.toUpperCase())
    .replace(/(?<!^[A-Z]):[^/]*/g, "") // `name:stream` is part of the file `name`
    .replace(/(?<=[^/. ])[. ]+(?=\/|$)/g, "");
}
