import { existsSync, lstatSync, readFileSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import path from "node:path";
import writeFileAtomic from "write-file-atomic";

const MARK = "Written by the Assent extension, which keeps it current.";

/** What the `assent` command runs on, where only the extension is installed. */
export interface Installation {
  /** The editor's own Node, or the one that ran the installer. */
  readonly node: string;
  /** On Windows, a Node that can read the console. It runs in place of `node` for as long as it exists. */
  readonly consoleNode?: string;
  readonly extension: string;
  readonly ripgrep: string;
}

export function launcherIn(folder: string, platform: NodeJS.Platform): string {
  return path.join(folder, "bin", platform === "win32" ? "assent.cmd" : "assent");
}

/**
 * An update moves the extension to a folder of its own, so where this one is gone the newest beside it runs.
 * A hook's launcher keeps to its `store` and takes no NODE_OPTIONS, as a project can set its host's variables.
 */
export function launcherText(
  { node, consoleNode, extension, ripgrep }: Installation,
  platform: NodeJS.Platform,
  store?: string,
): string {
  const versions = extension.replace(/-\d+\.\d+\.\d+[^\\/]*$/, "");
  const gone = `Assent has moved or was removed. Open the editor once${store ? " to mend" : ", or delete"} this file:`;
  // To a host, only 2 means "block".
  const failed = store ? 2 : 1;
  if (platform === "win32") {
    const literal = (text: string): string => text.replaceAll("%", "%%");
    return [
      "@echo off",
      `rem ${MARK}`,
      "setlocal DisableDelayedExpansion",
      // The paths below are UTF-8, and cmd reads each line in the console's code page.
      `for /f "tokens=2 delims=:." %%p in ('chcp') do set "page=%%p"`,
      "chcp 65001 >nul",
      `set "node=${literal(node)}"`,
      ...(consoleNode ? [`if exist "${literal(consoleNode)}" set "node=${literal(consoleNode)}"`] : []),
      `set "cli=${literal(extension)}\\dist\\cli.js"`,
      `if not exist "%cli%" for /d %%d in ("${literal(versions)}-*") do set "cli=%%~d\\dist\\cli.js"`,
      `set "ASSENT_RIPGREP=${literal(ripgrep)}"`,
      ...(store ? [`set "ASSENT_HOME=${literal(store)}"`, 'set "NODE_OPTIONS="'] : []),
      "chcp %page% >nul",
      `if not exist "%cli%" (echo ${gone} "%~f0" 1>&2 & exit /b ${failed})`,
      'set "ELECTRON_RUN_AS_NODE=1"',
      '"%node%" "%cli%" %*',
      "",
    ].join("\r\n");
  }
  const quoted = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;
  return [
    "#!/bin/sh",
    `# ${MARK}`,
    `node=${quoted(node)}`,
    `cli=${quoted(extension)}/dist/cli.js`,
    `[ -f "$cli" ] || cli=$(command ls -td ${quoted(versions)}-[0-9]*/dist/cli.js 2>/dev/null | head -n 1)`,
    `[ -f "$cli" ] && [ -x "$node" ] || { echo "${gone} $0" >&2; exit ${failed}; }`,
    ...(store ? [`export ASSENT_HOME=${quoted(store)} NODE_OPTIONS=`] : []),
    `ASSENT_RIPGREP=${quoted(ripgrep)} ELECTRON_RUN_AS_NODE=1 exec "$node" "$cli" "$@"`,
    "",
  ].join("\n");
}

export function isLauncher(file: string): boolean {
  const stats = lstatSync(file, { throwIfNoEntry: false });
  return stats?.isFile() === true && stats.size < 20_000 && readFileSync(file, "utf8").includes(MARK);
}

/** Throws where something else has that name. */
export async function writeLauncher(file: string, text: string, folderMode?: number): Promise<void> {
  if (lstatSync(file, { throwIfNoEntry: false }) && !isLauncher(file))
    throw new Error(`${file} is not Assent's launcher, so it was left as it is. Remove it, and try again.`);
  if (existsSync(file) && readFileSync(file, "utf8") === text) return;
  await mkdir(path.dirname(file), { recursive: true, mode: folderMode });
  await writeFileAtomic(file, text, { mode: 0o755 });
}
