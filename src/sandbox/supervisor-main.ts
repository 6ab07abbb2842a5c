// A program of its own, which lives in the sandbox and starts each command there.
import { once } from "node:events";
import { statSync } from "node:fs";
import { createInterface } from "node:readline";
import { messageOf } from "../base/errors";
import { shellFor } from "../processes/shells";
import { type Spawner, supervise } from "../processes/supervise";
import { SERVICE_PORTS } from "./inside";
import type { Notice, Order } from "./messages";
import { dial, forward, forwardToHost } from "./supervisor-ports";

// Agents often end their servers with `pkill node`.
process.title = "assent-sandbox";

const running = new Map<number, AbortController>();
const tell = (notice: Notice): void => void process.stdout.write(`${JSON.stringify(notice)}\n`);

/** The sandbox ends all its processes with Assent, so none needs a reaper. */
function markedAs(id: number): Spawner {
  return (start) => {
    const [since, child] = [Date.now(), start({ ASSENT_COMMAND: `${id}.` })];
    const tree = child.pid === undefined ? undefined : { pid: child.pid, mark: `ASSENT_COMMAND=${id}.`, since };
    return { child, tree, release(): void {} };
  };
}

async function obey(order: Order): Promise<void> {
  if ("forward" in order) return forwardToHost(order.forward);
  const { id } = order;
  if ("dial" in order) return dial(order.dial, id);
  if ("stop" in order) return running.get(id)?.abort();
  const stop = new AbortController();
  running.set(id, stop);
  try {
    const { folder } = order.start;
    if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) throw new Error(`${folder} is not a folder.`);
    const output = { add: (text: string): void => tell({ id, output: text }) };
    const run = { ...order.start, shell: shellFor("linux"), signal: stop.signal, output };
    tell({ id, ending: await supervise(run, markedAs(id)) });
  } catch (error) {
    tell({ id, error: messageOf(error) });
  }
  running.delete(id);
}

createInterface(process.stdin)
  .on("line", (line) => void obey(JSON.parse(line) as Order))
  .on("close", () => process.exit());
// A port below 1024 cannot be had, and then the registry there is not reached.
for (const port of process.argv.slice(1)) forward(Number(port), `proxy ${port}`).on("error", () => undefined);
const listening = Object.entries(SERVICE_PORTS).map(([service, port]) => once(forward(port, service), "listening"));
void Promise.all(listening).then(() => tell({ id: 0 }));
