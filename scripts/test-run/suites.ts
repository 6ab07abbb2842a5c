import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import type { Writable } from "node:stream";
import { installedBuild, stagedBuild } from "../../test/support/builds";
import { runHostTests } from "../../test/support/host-tests";
import type { Tally } from "../../test/support/tally";
import { ROOT, scratchFolder } from "../project";
import { leftOutOn } from "./platforms";
import { SLOW } from "./slow";

export interface Job {
  readonly files: string[];
  readonly grep: string | undefined;
  readonly output: Writable;
}

export interface Suite {
  readonly name: string;
  /** Its folder in test/, and which of the files there are its own, unless all are. */
  readonly folder: string;
  readonly has?: (file: string) => boolean;
  /** Makes what it shares with other suites. */
  readonly prepare?: () => Promise<unknown>;
  readonly run: (job: Job) => Promise<Tally>;
}

async function runMocha({ files, grep, output }: Job, ...options: string[]): Promise<Tally> {
  const tallyFile = path.join(scratchFolder(), "tally.json");
  const args = [
    path.join(ROOT, "node_modules/mocha/bin/mocha.js"),
    ...["--reporter", path.join(ROOT, "test/support/tally-reporter.ts"), "--reporter-option", `output=${tallyFile}`],
    ...["--forbid-only", "--exit", ...options, ...(process.stdout.isTTY ? ["--color"] : [])],
    ...(grep ? ["--grep", grep] : []),
    ...files,
  ];
  const mocha = spawn(process.execPath, args, { cwd: ROOT, stdio: ["ignore", "pipe", "pipe"] });
  for (const stream of [mocha.stdout, mocha.stderr]) stream.on("data", (chunk) => output.write(chunk));
  await once(mocha, "close");
  if (!existsSync(tallyFile)) throw new Error("mocha ended before its tests did.");
  const tally = JSON.parse(readFileSync(tallyFile, "utf8")) as Tally;
  return { ...tally, failed: tally.failed || Number(mocha.exitCode !== 0) };
}

// A click can land while a page redraws. Such a test gets one more try, and the report says so.
const runClicking = (job: Job): Promise<Tally> => runMocha(job, "--retries=1");

const runOnTwoCores = (job: Job): Promise<Tally> => runMocha(job, "--parallel", "--jobs=2");

async function runInEditor({ files, grep, output }: Job): Promise<Tally> {
  const { report, tally } = await runHostTests(files, grep);
  output.write(`${report}\n`);
  return tally;
}

/** Lanes run side by side, and the suites of each in turn. Only one lane opens editors. */
export const LANES: readonly (readonly Suite[])[] = [
  [
    { name: "fast", folder: "unit", has: (file) => !isSlow(file), run: runOnTwoCores },
    { name: "slow", folder: "unit", has: isSlow, prepare: stagedBuild, run: runMocha },
    { name: "browser", folder: "browser", prepare: stagedBuild, run: runClicking },
  ],
  [
    { name: "host", folder: "host", prepare: installedBuild, run: runInEditor },
    { name: "e2e", folder: "e2e", prepare: installedBuild, run: runClicking },
  ],
];

/** The suite's test files that the arguments name: each is a suite, its folder's name, or the path of a folder or file. */
export function filesOf(
  { name, folder, has = () => true }: Suite,
  choices: readonly string[],
  platform = process.platform,
): string[] {
  const leftOut = leftOutOn(platform).map((place) => path.join(ROOT, "test", place));
  const top = path.join(ROOT, "test", folder);
  const chosen = choices.map((choice) => (choice === name || choice === folder ? top : path.resolve(choice)));
  return readdirSync(top, { recursive: true, encoding: "utf8" })
    .map((file) => path.join(top, file))
    .filter((file) => file.endsWith(".test.ts") && has(file) && isAmong(file, chosen) && !isAmong(file, leftOut))
    .sort();
}

function isSlow(file: string): boolean {
  return isAmong(
    file,
    SLOW.map((place) => path.join(ROOT, "test/unit", place)),
  );
}

function isAmong(file: string, places: readonly string[]): boolean {
  return places.some((place) => file === place || file.startsWith(place + path.sep));
}
