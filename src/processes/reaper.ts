import { type ChildProcess, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import type { Socket } from "node:net";
import path from "node:path";
import { type Orphans, signalProcess, type Tree } from "./process-tree";
import { REAPER_SCRIPT } from "./reaper.macro";
import { shellFor } from "./shells";
import type { Owned } from "./supervise";

/** Each process has its own name for it, so that a command of a nested Assent carries both. */
const MARK = `ASSENT_OWNER_${randomBytes(8).toString("hex").toUpperCase()}`;

const shell = shellFor(process.platform);
const living = new Set<Tree>();
let reaper: ChildProcess | undefined;
let count = 0;

/** Starts a process that ends, with all that it starts, when this one does, even by SIGKILL. */
export function spawnOwned<Child extends ChildProcess>(start: (variables: NodeJS.ProcessEnv) => Child): Owned<Child> {
  reaper ??= startReaper();
  // A command's mark must not be the start of another's.
  const [id, since] = [`${++count}.`, Date.now()];
  const child = start({ [MARK]: id });
  if (child.pid === undefined) return { child, tree: undefined, release(): void {} };
  const tree = { pid: child.pid, mark: `${MARK}=${id}`, since };
  living.add(tree);
  report(reaper);
  return { child, tree, release: () => void (living.delete(tree) && report(reaper)) };
}

function startReaper(): ChildProcess {
  const [program, ...args] = [...shell.reaperPrefix, process.execPath, "-e", REAPER_SCRIPT];
  const started = spawn(program, args, {
    cwd: path.parse(process.execPath).root,
    // In the editor, `execPath` is Electron.
    env: { ...process.env, NODE_OPTIONS: "", ELECTRON_RUN_AS_NODE: "1" },
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
    windowsHide: true,
  });
  const forget = (): void => {
    if (reaper === started) reaper = undefined;
  };
  started.on("error", forget).on("exit", forget).unref();
  (started.stdin as Socket | undefined)?.on("error", forget).unref();
  process.off("exit", onExit).once("exit", onExit);
  report(started);
  return started;
}

/** The mark of no one command also finds a process that is just starting, and what ended commands have left. */
function report(to: ChildProcess | undefined): void {
  to?.stdin?.write(`${JSON.stringify({ trees: [...living], mark: `${MARK}=` } satisfies Orphans)}\n`);
}

/** An orderly exit spares the daemons of commands that have ended, as closing a terminal does. */
function onExit(): void {
  reaper?.stdin?.write(living.size > 0 ? `${JSON.stringify({ trees: [...living] } satisfies Orphans)}\n` : "\n");
  if (!shell.killer) for (const { pid } of living) signalProcess(-pid, "SIGKILL");
}
