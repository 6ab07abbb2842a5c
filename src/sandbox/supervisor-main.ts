// A program of its own, which lives in the sandbox and starts each command there.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { statSync } from "node:fs";
import { createInterface } from "node:readline";
import type { Writable } from "node:stream";
import { setTimeout as delay } from "node:timers/promises";
import { messageOf } from "../base/errors";
import { atMost, untilAborted } from "../base/waiting";
import type { Ending } from "../processes/ending";
import { killTree } from "../processes/process-tree";
import type { ProgramLaunch } from "../processes/program";
import { shellFor } from "../processes/shells";
import { type Spawner, supervise } from "../processes/supervise";
import type { Notice, Order } from "./messages";
import { dial, forward, forwardToHost, SETUP } from "./supervisor-ports";

// Agents often end their servers with `pkill node`.
process.title = "assent-sandbox";

const DRAIN_MS = 500;

const inputs = new Map<number, Writable>();
const running = new Map<number, AbortController>();
const tell = (notice: Notice): void => void process.stdout.write(`${JSON.stringify(notice)}\n`);

/** They end with this process, so none needs a reaper. */
function markedAs(id: number): Spawner {
  return (start) => {
    const [since, child] = [Date.now(), start({ ASSENT_COMMAND: `${id}.` })];
    const tree = child.pid === undefined ? undefined : { pid: child.pid, mark: `ASSENT_COMMAND=${id}.`, since };
    return { child, tree, release(): void {} };
  };
}

/** Unlike a command, it gets exactly the variables that it is given. */
async function converse(
  id: number,
  { command, args = [], env, folder }: ProgramLaunch,
  stop: AbortSignal,
): Promise<Ending> {
  const { child, tree } = markedAs(id)((mark) =>
    spawn(command, args, { cwd: folder, env: { ...env, ...mark }, detached: true }),
  );
  if (!tree) throw (await once(child, "error"))[0];
  inputs.set(
    id,
    child.stdin!.on("error", () => undefined),
  );
  child.stdout!.setEncoding("utf8").on("data", (output: string) => tell({ id, output }));
  child.stderr!.setEncoding("utf8").on("data", (log: string) => tell({ id, log }));
  const closed = once(child, "close");
  await untilAborted(once(child, "exit"), stop).catch(() => undefined);
  inputs.delete(id);
  child.stdin!.end();
  await atMost(DRAIN_MS, closed);
  await killTree(tree, shellFor("linux"));
  return stop.aborted ? { kind: "stopped" } : { kind: "exited", code: child.exitCode ?? String(child.signalCode) };
}

async function obey(order: Order): Promise<void> {
  if ("forward" in order) return forwardToHost(order.forward);
  const { id } = order;
  if ("dial" in order) return dial(order.dial, id);
  if ("stop" in order) return running.get(id)?.abort();
  if ("input" in order) return void inputs.get(id)?.write(order.input);
  const stop = new AbortController();
  running.set(id, stop);
  try {
    const { folder } = "open" in order ? order.open : order.start;
    if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) throw new Error(`${folder} is not a folder.`);
    const output = { add: (text: string): void => tell({ id, output: text }) };
    const run = { shell: shellFor("linux"), signal: stop.signal, output };
    const ending =
      "open" in order ? converse(id, order.open, stop.signal) : supervise({ ...order.start, ...run }, markedAs(id));
    tell({ id, ending: await ending });
  } catch (error) {
    tell({ id, error: messageOf(error) });
  }
  running.delete(id);
}

/** On macOS nothing else ends them. */
async function endAll(): Promise<void> {
  for (const stop of running.values()) stop.abort();
  while (running.size > 0) await delay(10);
  process.exit();
}

process.stdout.on("error", () => undefined);
createInterface(process.stdin)
  .on("line", (line) => void obey(JSON.parse(line) as Order))
  .on("close", () => void endAll());
// A port below 1024 cannot be had, and then the registry there is not reached.
for (const port of SETUP.registryPorts) forward(port, `proxy ${port}`).on("error", () => undefined);
const listening = Object.entries(SETUP.ports).map(([service, port]) => once(forward(port, service), "listening"));
void Promise.all(listening).then(() => tell({ id: 0 }));
