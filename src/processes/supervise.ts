import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import type { Ending } from "./ending";
import type { CommandOutput } from "./output";
import { killLeftovers, killTree, type Tree } from "./process-tree";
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
  /** In place of this process's own. */
  readonly variables?: NodeJS.ProcessEnv;
  /** Where `program` starts, if it goes on to `folder` by itself. */
  readonly startsIn?: string;
  readonly timeoutMs?: number;
  readonly signal: AbortSignal;
  readonly output: Pick<CommandOutput, "add">;
}

export interface Owned<Child> {
  readonly child: Child;
  /** Nothing where the system refused to start it. */
  readonly tree: Tree | undefined;
  /** Call it when the tree has ended. */
  readonly release: () => void;
}

/** Has `start` start a process, with variables that mark all that descends from it. */
export type Spawner = (start: (variables: NodeJS.ProcessEnv) => ChildProcess) => Owned<ChildProcess>;

/** Runs a command to its end, its timeout or its signal, and ends what it leaves behind. */
export async function supervise(run: CommandRun, spawner: Spawner): Promise<Ending> {
  const {
    shell,
    program,
    args,
    input,
    folder,
    startsIn = folder,
    variables = process.env,
    timeoutMs,
    signal,
    output,
  } = run;
  if (signal.aborted) return { kind: "stopped" };
  const leadsGroup = !shell.killer;
  const { child, tree, release } = spawner((mark) =>
    spawn(program, args, {
      cwd: startsIn,
      env: { ...commandVariables(variables, folder), ...mark },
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
  if (leadsGroup) await killLeftovers(tree);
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
