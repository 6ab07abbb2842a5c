// Runs with only loopback, as other vendors' agents must, and prints its figures as JSON.
import { execFile } from "node:child_process";
import path from "node:path";
import { promisify } from "node:util";
import { runScript, scratchFolder } from "../../scripts/project";
import { headless, HOOK_HOSTS } from "../peers/hook-hosts";
import { Peer } from "../peers/peer";
import { stagedBuild } from "../support/builds";
import { oneTurnEach } from "../support/calls";
import { Folder } from "../support/folder";
import { ModelServer } from "../support/model-server";
import { MAX_FIRST_REQUEST, sentIn } from "../support/sent";
import { median, timed, type Figure } from "./measurement";
import { CHECK_RULE, TASKS, type Task } from "./task";

// The first runs fill the caches.
const [WARM_UP, RUNS] = [5, 5];
const LIBRARY = "require(process.argv[1]).createAssent().then((assent) => assent.agent().run('Do the task.'))";

const SENT = { first: "first request", all: "sent in all", uncached: "sent uncached" };

function sizesAt({ requests }: ModelServer): Record<string, number[]> {
  const { first, all, uncached } = sentIn(requests);
  return { [SENT.first]: [first], [SENT.all]: [all], [SENT.uncached]: [uncached] };
}

/** Carries out the task in a new process. Returns samples by what was measured. */
type Way = (task: Task, project: Folder) => Promise<Record<string, number[]>>;

function ours(isCli: boolean): Way {
  const home = new Folder(scratchFolder());
  return async (task, project) => {
    const dist = path.join(await stagedBuild(), "dist");
    const model = await ModelServer.start(...oneTurnEach(task.calls(project)), { text: "Done." });
    const config = { model: "openai-compatible/scripted", base_url: model.url, mode: "accept_edits" };
    home.write({ ".assent/config.yaml": JSON.stringify({ ...config, allow: [CHECK_RULE] }) });
    const options = { cwd: project.root, env: { PATH: process.env.PATH, HOME: home.root } };
    const node = async (...args: string[]) => [await timed(() => promisify(execFile)(process.execPath, args, options))];
    const cli = (...args: string[]) => node(path.join(dist, "cli.js"), ...args);
    try {
      const whole = await (isCli ? cli("run", "Do the task.") : node("-e", LIBRARY, path.join(dist, "index.js")));
      const times = { "whole task": whole, "one round": task.roundTimes(project, model) };
      return isCli ? { ...times, ...sizesAt(model), log: await cli("log"), undo: await cli("undo", "--yes") } : times;
    } finally {
      await model.close();
    }
  };
}

/** In the mode in which it checks nothing, which is its fastest. */
function theirs(host: keyof typeof HOOK_HOSTS): Way {
  return async (task, project) => {
    const peer = await Peer.start(host);
    const calls = task.calls(project, HOOK_HOSTS[host]);
    try {
      const whole = await timed(() => headless(peer, host, HOOK_HOSTS[host].unchecked, project.root, ...calls));
      return { "whole task": [whole], "one round": task.roundTimes(project, peer.model), ...sizesAt(peer.model) };
    } finally {
      await peer.close();
    }
  };
}

const OURS = { CLI: ours(true), Library: ours(false) };
const PEERS = { "Claude Code": theirs("claude"), "Gemini CLI": theirs("gemini") };

async function figuresOf(task: Task, ways: Record<string, Way>, runs = RUNS): Promise<Figure[]> {
  const found = new Map<string, { who: string; what: string; samples: number[] }>();
  // In turns, so that all meet the same load.
  for (let run = 0; run < runs; run++) {
    for (const [who, way] of Object.entries(ways)) {
      const project = new Folder(scratchFolder());
      task.layOut(project);
      for (const [what, samples] of Object.entries(await way(task, project))) {
        const name = `${who}, ${what} (${task.size})`;
        found.set(name, { who, what, samples: [...(found.get(name)?.samples ?? []), ...samples] });
      }
    }
  }
  const bestPeer = (what: string) =>
    Math.min(
      ...[...found.values()]
        .filter((each) => each.who in PEERS && each.what === what)
        .map(({ samples }) => median(samples)),
    );
  const targetFor = (what: string) => {
    if (what === SENT.first) return MAX_FIRST_REQUEST;
    return bestPeer(what) < Infinity ? bestPeer(what) / 2 : undefined;
  };
  return [...found].map(([name, { who, what, samples }]) => ({
    name,
    unit: Object.values(SENT).includes(what) ? "characters" : "ms",
    samples,
    target: who in OURS ? targetFor(what) : undefined,
  }));
}

runScript(async () => {
  const [usual, large] = TASKS;
  await figuresOf(usual, OURS, WARM_UP);
  const figures = [...(await figuresOf(usual, { ...OURS, ...PEERS })), ...(await figuresOf(large, OURS))];
  console.log(JSON.stringify(figures));
});
