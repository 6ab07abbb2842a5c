import assert from "node:assert/strict";
import { execFile, execFileSync } from "node:child_process";
import { createRequire } from "node:module";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { AVAILABLE } from "../unit/back-ends/back-ends";
import { Project } from "../unit/project";
import { median, timed, type Figure, type Measurement } from "./measurement";
import { peerPackage } from "./peer-package";
import { SteeredRun, WITH_BACK_END } from "./steered";

const PEER = "@anthropic-ai/sandbox-runtime";
const [WARM_UP, RUNS] = [3, 21];
const FILES_PER_FOLDER = 20;
/** `contain` needs a sandbox. */
const SETUPS = AVAILABLE.flatMap((backEnd) =>
  (backEnd === "none" ? [true] : [false, true]).map((isDraft) => ({ backEnd, isDraft })),
);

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
  const samples = ways.map((): number[] => []);
  for (let run = 0; run < WARM_UP + RUNS; run++) {
    // A script, as Assent would not contain a command that it knows only to read.
    const time = (way: Way) => timed(async () => assert.match(await way(`sh say.sh ${run}`), /^ran \d+\n/));
    const bare = await time(shell);
    for (const [at, way] of ways.entries()) samples[at]!.push((await time(way)) - bare);
  }
  return samples.map((each) => each.slice(WARM_UP));
}

async function figuresAt(files: number, peer: Peer): Promise<Figure[]> {
  const project = new Project({ ".env": "TOKEN=dummy\n", "say.sh": 'echo "ran $1"\n' });
  const [before, size] = [process.cwd(), `${files.toLocaleString("en")} files`];
  for (let at = 0; at < files; at++) {
    const folder = Math.floor(at / FILES_PER_FOLDER);
    project.write({ [`packages/p${folder >> 6}/d${folder}/f${at}.ts`]: "" });
  }
  execFileSync("git", ["init", "-q"], { cwd: project.root });
  // Unmounting an overlay waits for the volume's unwritten data, of which a real workspace has less.
  execFileSync("sync");
  const runs: SteeredRun[] = [];
  try {
    const firsts: Figure[] = [];
    for (const { backEnd, isDraft } of SETUPS) {
      const run = new SteeredRun(project, { sandbox: "contain", ...(isDraft && { defaultMode: "draft" }) }, backEnd);
      runs.push(run);
      const samples = [await timed(() => run.run("sh say.sh"))];
      assert.equal(await run.backEnd(), backEnd);
      const name = `First contained command, ${size}${WITH_BACK_END[backEnd]}`;
      if (!isDraft) firsts.push({ name, unit: "ms", samples, target: 5000 });
    }
    process.chdir(project.root);
    const filesystem = { denyRead: [project.path(".env")], allowWrite: [project.root], denyWrite: [] };
    await peer.initialize({ network: { allowedDomains: [], deniedDomains: [] }, filesystem });
    const [theirs = [], ...ours] = await added(
      async (command) => shell(await peer.wrapWithSandbox(command)),
      ...runs.map((run) => (command: string) => run.run(command)),
    ).finally(() => peer.reset());
    return [
      ...SETUPS.map(({ backEnd, isDraft }, at) => ({
        name: `Added to ${isDraft ? "a command in a draft" : "a contained command"}, ${size}${WITH_BACK_END[backEnd]}`,
        unit: "ms",
        samples: ours[at]!,
        target: isDraft ? median(theirs) / 2 : 50,
      })),
      { name: `Added by ${PEER}, ${size}`, unit: "ms", samples: theirs },
      ...firsts,
    ];
  } finally {
    process.chdir(before);
    for (const run of runs) await run.dispose();
  }
}

export const measure: Measurement = async () => {
  const peer = await loadPeer();
  return [...(await figuresAt(100, peer)), ...(await figuresAt(100_000, peer))];
};
