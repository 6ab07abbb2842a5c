import type { ChildProcess, ChildProcessWithoutNullStreams } from "node:child_process";
import { type EventEmitter, once } from "node:events";
import { statSync } from "node:fs";
import spawn from "cross-spawn";
import { killTree } from "./process-tree";
import { spawnOwned } from "./reaper";
import { atMost } from "../base/waiting";
import { findProgram, shellFor } from "./shells";

/** How long a program has to leave by itself once its input is closed. */
const LEAVE_MS = 500;

export interface ProgramLaunch {
  readonly command: string;
  readonly args?: readonly string[];
  readonly env: NodeJS.ProcessEnv;
  readonly folder: string;
}

/** A program that is spoken to over its standard streams. */
export interface SpokenTo {
  readonly child: EventEmitter &
    Pick<ChildProcessWithoutNullStreams, "stdin" | "stdout" | "stderr" | "exitCode" | "signalCode">;
  /** Ends it and all that it started. Call it once. */
  end(): Promise<void>;
}

/** One that runs on the host. */
export interface Program extends SpokenTo {
  readonly child: ChildProcessWithoutNullStreams;
  /** In place of `end`, once it has exited. What it left running stays. */
  readonly release: () => void;
}

/** Throws at once where it can. Where the system refused to start it, it gives a promise of that error instead. */
export function startProgram({ command, args = [], env, folder }: ProgramLaunch): Program | Promise<never> {
  const shell = shellFor(process.platform);
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) throw new Error(`${folder} is not a folder`);
  const endings = process.platform === "win32" ? [".exe", ".cmd", ".bat", ""] : [""];
  const programs = endings.map((ending) => command + ending);
  const program = /[/\\]/.test(command) ? command : findProgram({ ...shell, programs }, env.PATH ?? env.Path);
  const { child, tree, release } = spawnOwned((mark) =>
    spawn(program, args, { cwd: folder, env: { ...env, ...mark }, detached: !shell.killer, windowsHide: true }),
  );
  if (!tree) return failureOf(child);
  return {
    child: child as ChildProcessWithoutNullStreams,
    release,
    async end() {
      // Windows finds a tree only while its root lives, and soon gives that id to another process.
      if (shell.killer && child.exitCode === null && child.signalCode === null) await killTree(tree, shell);
      child.stdin!.end();
      await atMost(LEAVE_MS, once(child, "close"));
      if (!shell.killer) await killTree(tree, shell);
      release();
      for (const stream of child.stdio) stream?.destroy();
    },
  };
}

async function failureOf(child: ChildProcess): Promise<never> {
  throw (await once(child, "error"))[0];
}
