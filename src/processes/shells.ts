import path from "node:path";
import { onPath } from "../paths/on-path";

export type Invocation = [program: string, args: string[]];

export interface Shell {
  /** For the model. */
  readonly name: string;
  /** File names, best first. */
  readonly programs: readonly string[];
  readonly paths: path.PlatformPath;
  /** What fits on the platform's command line. */
  readonly maxCommandSize: number;
  sizeOf(command: string): number;
  argumentsFor(command: string): string[];
  /** Ends a process tree. Without it, the shell leads a process group, and signals do that. */
  killer?(pid: number, variables: NodeJS.ProcessEnv): Invocation;
  /** Ends the trees below a process that is gone, and was started at `since`. */
  readonly orphanKiller?: (pid: number, since: number, variables: NodeJS.ProcessEnv) => Invocation;
  /** Words to put before the reaper's, which wait in its place and start it only if something is left to end. */
  readonly reaperPrefix: readonly string[];
}

// Node gives a child sockets, which Linux cannot open as /dev/stdout or /dev/stderr. So an outer shell puts one real
// pipe in between, which also keeps the two streams in order. The command reaches the inner shell as an argument.
const BASH_LAUNCHER = 'exec > >(command -p cat) 2>&1; "$BASH" --noprofile --norc -c -- "$1" bash; exit';

// A waiting shell costs less than Node, and outlives a `killall node`.
const REAPER_WAIT = `last=; while read -r line; do last=$line; done; [ -z "$last" ] || printf '%s\\n' "$last" | "$@"`;

const BASH: Shell = {
  name: "bash",
  programs: ["bash"],
  paths: path.posix,
  // Linux takes 128 KiB in one argument.
  maxCommandSize: 128_000,
  sizeOf: (command) => Buffer.byteLength(command),
  argumentsFor: (command) => ["--noprofile", "--norc", "-c", BASH_LAUNCHER, "bash", command],
  reaperPrefix: ["/bin/sh", "-c", REAPER_WAIT, "assent-reaper"],
};

const POWERSHELL_PRELUDE = "$ProgressPreference='SilentlyContinue';[Console]::OutputEncoding=[Text.Encoding]::UTF8\n";

const POWERSHELL: Shell = {
  name: "PowerShell",
  programs: ["pwsh.exe", "powershell.exe"],
  paths: path.win32,
  // A command line holds 32,767 characters, and encoding makes 8 of every 3.
  maxCommandSize: 12_000,
  sizeOf: (command) => command.length,
  argumentsFor: (command) => [
    ...["-NoProfile", "-NonInteractive", "-OutputFormat", "Text"],
    // The default of version 7. That of Windows PowerShell refuses every script, and `npm` is found as npm.ps1.
    ...["-ExecutionPolicy", "RemoteSigned", "-EncodedCommand"],
    Buffer.from(POWERSHELL_PRELUDE + command, "utf16le").toString("base64"),
  ],
  killer: (pid, variables) => [systemProgram("taskkill.exe", variables), ["/PID", String(pid), "/T", "/F"]],
  // Windows ends Node's own children with it, and taskkill finds no tree without its root. Their children still name
  // them as parents, but so may an older process whose parent once had that id.
  orphanKiller: (pid, since, variables) => [
    systemProgram("WindowsPowerShell\\v1.0\\powershell.exe", variables),
    [
      ...["-NoProfile", "-NonInteractive", "-Command"],
      `Get-CimInstance Win32_Process -Filter 'ParentProcessId=${pid}' | ` +
        `Where-Object { ([DateTimeOffset]$_.CreationDate).ToUnixTimeMilliseconds() -ge ${since} } | ` +
        "ForEach-Object { & ([Environment]::SystemDirectory + '\\taskkill.exe') /PID $_.ProcessId /T /F }",
    ],
  ],
  reaperPrefix: [],
};

function systemProgram(name: string, variables: NodeJS.ProcessEnv): string {
  return path.win32.join(variables.SystemRoot ?? "C:\\Windows", "System32", name);
}

export function shellFor(platform: NodeJS.Platform): Shell {
  return platform === "win32" ? POWERSHELL : BASH;
}

/** Throws where none of the programs is on the PATH. */
export function findProgram(
  wanted: Pick<Shell, "paths" | "programs">,
  searchPath = "",
  exists?: (file: string) => boolean,
): string {
  const { paths, programs } = wanted;
  const found = onPath(programs, searchPath, paths, exists);
  if (found === undefined) throw new Error(`This needs ${programs.join(" or ")}, which is not on the PATH.`);
  return found;
}
