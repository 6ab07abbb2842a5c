import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import type { Ending } from "./ending";
import type { CommandOutput } from "./output";
import { killLeftovers, killTree } from "./process-tree";
import { spawnOwned } from "./reaper";
import type { Shell } from "./shells";
import { commandVariables } from "./variables";
import { atMost } from "../base/waiting";

/** How long output may trail the shell's exit. A daemon can hold the pipe open for ever. */
const DRAIN_MS = 500;

export interface CommandRun {
  readonly shell: Shell;
  readonly program: string;
  readonly args: readonly string[];
  readonly input?: string;
  readonly folder: string;
  /** It starts a sandbox, which has its own folder and variables, and leaves nothing behind when it ends. */
  readonly contained?: { readonly variables: NodeJS.ProcessEnv };
  readonly timeoutMs?: number;
  readonly signal: AbortSignal;
  readonly output: CommandOutput;
}

export async function runCommand(run: CommandRun): Promise<Ending> {
  const { shell, program, args, input, folder, contained, timeoutMs, signal, output } = run;
  if (signal.aborted) return { kind: "stopped" };
  const leadsGroup = !shell.killer;
  const { child, tree, release } = spawnOwned((mark) =>
    spawn(program, args, {
      cwd: contained ? "/" : folder,
      env: { ...commandVariables(contained?.variables ?? process.env, folder), ...mark },
      stdio: [input === undefined ? "ignore" : "pipe", "pipe", "pipe"],
      // A new session also has no terminal on which a program could ask for a password.
      detached: leadsGroup,
      windowsHide: true,
    }),
  );
  if (!tree) throw (await once(child, "error"))[0];

  // A program that exits before it has read its input says why by itself.
  child.stdin?.on("error", () => {}).end(input);
  const streams = [child.stdout!, child.stderr!];
  for (const stream of streams) stream.setEncoding("utf8").on("data", (text: string) => output.add(text));
  const closed = new Promise<void>((resolve) => child.once("close", () => resolve()));

  const ending = await endingOf(child, timeoutMs, signal);
  if (ending.kind !== "exited") await killTree(tree, shell);
  await atMost(DRAIN_MS, closed);
  if (leadsGroup && !contained) await killLeftovers(tree);
  release();
  for (const stream of streams) stream.destroy();
  return ending;
}

function endingOf(child: ChildProcess, timeoutMs: number | undefined, signal: AbortSignal): Promise<Ending> {
  return new Promise((resolve) => {
    const timer =
      timeoutMs === undefined
        ? undefined
        : setTimeout(() => end({ kind: "timeout", seconds: timeoutMs / 1000 }), timeoutMs);
    const stop = (): void => end({ kind: "stopped" });
    function end(ending: Ending): void {
      clearTimeout(timer);
      signal.removeEventListener("abort", stop);
      resolve(ending);
    }
    signal.addEventListener("abort", stop);
    child.once("exit", (code, killedBy) => end({ kind: "exited", code: code ?? String(killedBy) }));
  });
}
