import assert from "node:assert/strict";
import { execFile, execFileSync } from "node:child_process";
import { createRequire } from "node:module";
import { homedir } from "node:os";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { Contained } from "../unit/sandbox/contained";
import { timed, type Figure, type Measurement } from "./measurement";
import { peerPackage } from "./peer-package";

const PEER = "@anthropic-ai/sandbox-runtime";
const [WARM_UP, RUNS] = [3, 21];
const FILES_PER_FOLDER = 20;

interface Peer {
  initialize(settings: object): Promise<void>;
  wrapWithSandbox(command: string): Promise<string>;
  reset(): Promise<void>;
}

/** It needs socat and ripgrep on the PATH. */
async function loadPeer(): Promise<Peer> {
  const entry = createRequire(path.join(peerPackage(PEER), "index.js")).resolve(PEER);
  return ((await import(pathToFileURL(entry).href)) as { SandboxManager: Peer }).SandboxManager;
}

const shell = async (command: string) => (await promisify(execFile)("bash", ["-c", command])).stdout;

type Way = (command: string) => Promise<string>;

/** Each way's time over that of a bare `bash -c`. They take turns, so that all meet the same load. */
async function added(...ways: Way[]): Promise<number[][]> {
  const time = (way: Way) => timed(async () => assert.match(await way("echo ran"), /^ran\n/));
  const samples = ways.map((): number[] => []);
  for (let run = 0; run < WARM_UP + RUNS; run++) {
    const bare = await time(shell);
    for (const [at, way] of ways.entries()) samples[at]!.push((await time(way)) - bare);
  }
  return samples.map((each) => each.slice(WARM_UP));
}

async function figuresAt(files: number, peer: Peer): Promise<Figure[]> {
  const box = new Contained({ ".env": "TOKEN=dummy\n" }, { home: homedir() });
  const [before, size] = [process.cwd(), `${files.toLocaleString("en")} files`];
  try {
    for (let at = 0; at < files; at++) {
      const folder = Math.floor(at / FILES_PER_FOLDER);
      box.write({ [`packages/p${folder >> 6}/d${folder}/f${at}.ts`]: "" });
    }
    box.git("init");
    // Unmounting an overlay waits for the volume's unwritten data, of which a real workspace has less.
    execFileSync("sync");
    const first = await timed(() => box.run("true"));
    process.chdir(box.root);
    const filesystem = { denyRead: [box.path(".env")], allowWrite: [box.root], denyWrite: [] };
    await peer.initialize({ network: { allowedDomains: [], deniedDomains: [] }, filesystem });
    const [ours = [], theirs = []] = await added(
      async (command) => (await box.run(command)).text,
      async (command) => shell(await peer.wrapWithSandbox(command)),
    ).finally(() => peer.reset());
    return [
      { name: `Added to a contained command, ${size}`, unit: "ms", samples: ours, target: 50 },
      { name: `Added by ${PEER}, ${size}`, unit: "ms", samples: theirs },
      { name: `First contained command, ${size}`, unit: "ms", samples: [first], target: 5000 },
    ];
  } finally {
    process.chdir(before);
    await box.dispose();
  }
}

export const measure: Measurement = async () => {
  const peer = await loadPeer();
  return [...(await figuresAt(100, peer)), ...(await figuresAt(100_000, peer))];
};
