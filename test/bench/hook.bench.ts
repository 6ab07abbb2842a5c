import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import { text } from "node:stream/consumers";
import { scratchFolder } from "../../scripts/project";
import { stagedBuild } from "../support/builds";
import { Folder } from "../support/folder";
import { claudeEvent, HookWindow } from "../unit/bridges/hook-support";
import { median, type Figure, type Measurement } from "./measurement";
import { peerPackage } from "./peer-package";

const PEER = "cc-safety-net";
const [WARM_UP, RUNS] = [6, 41];
const TARGET_MS = 35;

/** Times one process that is handed a call, in a home folder of its own. */
function timer(args: string[], answer: RegExp) {
  const home = new Folder(scratchFolder());
  home.write({ "project/.git/HEAD": "", "project/.vscode/settings.json": '{ "assent.deny": ["read(private/**)"] }' });
  const cwd = home.path("project");
  const time = async (command: string) => {
    const started = performance.now();
    const child = spawn(process.execPath, args, { cwd, env: { HOME: home.root, SHELL: "/bin/bash" } });
    child.stdin.on("error", () => {}).end(JSON.stringify(claudeEvent(cwd, "Bash", { command })));
    const [output, [code]] = await Promise.all([text(child.stdout), once(child, "close")]);
    const taken = performance.now() - started;
    assert.equal(code, 0);
    assert.match(output, answer);
    return taken;
  };
  return { home, time };
}

export const measure: Measurement = async () => {
  const ours = [path.join(await stagedBuild(), "dist/cli.js"), "hook", "claude"];
  const bare = timer(["-e", "0"], /^$/);
  const ways = [
    timer(ours, /"allow"/),
    timer(ours, /"allow"/),
    timer([path.join(peerPackage(PEER), "dist/bin/cc-safety-net.js"), "hook", "--claude-code"], /^$/),
  ];
  const window = await HookWindow.open(ways[0]!.home);
  const samples = ways.map((): number[] => []);
  try {
    // In turns, so that all meet the same load.
    for (let run = 0; run < WARM_UP + RUNS; run++) {
      const command = `git status && git log --oneline | tail -${run + 1}`;
      const base = await bare.time(command);
      for (const [at, { time }] of ways.entries()) samples[at]!.push((await time(command)) - base);
    }
  } finally {
    await window.close();
  }
  const [withWindow = [], alone = [], theirs = []] = samples.map((each) => each.slice(WARM_UP));
  const target = Math.min(TARGET_MS, median(theirs) / 2);
  return [
    { name: "A hook call with a window, over node -e 0", unit: "ms", samples: withWindow, target },
    { name: "A hook call with no window", unit: "ms", samples: alone, target },
    { name: `A hook call of ${PEER}`, unit: "ms", samples: theirs },
  ] satisfies Figure[];
};
