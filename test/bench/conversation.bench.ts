import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { setTimeout } from "node:timers/promises";
import { promisify } from "node:util";
import { command, read } from "../support/calls";
import { ConversationView } from "../support/conversation";
import { Session } from "../support/session";
import { timed, type Measurement } from "./measurement";

const CALLS = 2000;
// More than the calls need: each time that the agent has the conversation summarised, that takes up a turn.
const TURNS = 26;
const CALLS_PER_TURN = 100;
const COMMANDS_PER_TURN = 5;
const BYTES_PER_COMMAND = 1_000_000;
const SAMPLE_MS = 250;

const numbers = (count: number) => [...Array(count).keys()];

/** Different calls, of which every twentieth prints 1 MB. */
function workload() {
  const files: Record<string, string> = {};
  const turns = numbers(TURNS).map((turn) => ({
    text: `Turn **${turn}**`,
    calls: numbers(CALLS_PER_TURN).map((call) => {
      const name = `${turn}-${call}.txt`;
      if (call < COMMANDS_PER_TURN)
        return command(`yes "a line of the output of ${name}" | head -c ${BYTES_PER_COMMAND}`);
      files[`data/${name}`] = `${name}\n`;
      return read(`data/${name}`);
    }),
  }));
  return { files, turns };
}

async function residentMegabytes(pid: string): Promise<number> {
  return Number((await promisify(execFile)("ps", ["-o", "rss=", "-p", pid])).stdout) / 1024;
}

export const measure: Measurement = async () => {
  const { files, turns } = workload();
  const session = await Session.start({ files, settings: { "assent.defaultMode": "bypass_permissions" } });
  try {
    const { editor, model } = session;
    const view = await ConversationView.open(editor);
    // The extension host is the grandparent of a command's shell.
    // This first run also loads the agent's bundles, which are not the view's cost.
    const [told] = await session.unasked(command("ps -o ppid= -p $PPID"));
    const host = /\d+/.exec(told!)![0];
    const before = await residentMegabytes(host);

    model.script(...turns, { text: "All done." }, { text: "All done." });
    await view.send("Do the work.");
    const input = (await view.input.elementHandle())!;
    const typeKey = async () => {
      await editor.page.keyboard.press("a");
      await input.evaluate(() => new Promise((drawn) => requestAnimationFrame(() => window.setTimeout(drawn))));
    };
    const keys: number[] = [];
    let peak = before;
    while (model.requests.length <= TURNS) {
      assert.ok(keys.length < 1000, "The run did not reach its end.");
      keys.push(await timed(typeKey));
      peak = Math.max(peak, await residentMegabytes(host));
      await setTimeout(SAMPLE_MS);
    }
    await view.frame.locator(".reply", { hasText: "All done." }).waitFor();
    peak = Math.max(peak, await residentMegabytes(host));
    const done = await view.frame.locator(".call.done").count();
    assert.ok(done > CALLS, `Only ${done} calls were made.`);
    const keysAfter: number[] = [];
    while (keysAfter.length < 20) keysAfter.push(await timed(typeKey));
    return [
      { name: "Key to frame, during 2,000 calls and 100 MB of output", unit: "ms", samples: keys, target: 100 },
      { name: "Key to frame, after them", unit: "ms", samples: keysAfter, target: 100 },
      { name: "Peak growth of the extension host in that run", unit: "MB", samples: [peak - before], target: 150 },
    ];
  } finally {
    await session.close();
  }
};
