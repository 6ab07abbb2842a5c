import path from "node:path";
import { onPath } from "../../paths/on-path";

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
  killer?(pid: number, variables: NodeJS.ProcessEnv): [program: string, args: string[]];
}

// Node gives a child sockets, which Linux cannot open as /dev/stdout or /dev/stderr. So an outer shell puts one real
// pipe in between, which also keeps the two streams in order. The command reaches the inner shell as an argument.
const BASH_LAUNCHER = 'exec > >(command -p cat) 2>&1; "$BASH" --noprofile --norc -c -- "$1" bash; exit';

const BASH: Shell = {
  name: "bash",
  programs: ["bash"],
  paths: path.posix,
  // Linux takes 128 KiB in one argument.
  maxCommandSize: 128_000,
  sizeOf: (command) => Buffer.byteLength(command),
  argumentsFor: (command) => ["--noprofile", "--norc", "-c", BASH_LAUNCHER, "bash", command],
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
    ...["-NoProfile", "-NonInteractive", "-OutputFormat", "Text", "-EncodedCommand"],
    Buffer.from(POWERSHELL_PRELUDE + command, "utf16le").toString("base64"),
  ],
  killer: (pid, variables) => [
    path.win32.join(variables.SystemRoot ?? "C:\\Windows", "System32", "taskkill.exe"),
    ["/PID", String(pid), "/T", "/F"],
  ],
};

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
