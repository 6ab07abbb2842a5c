import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import type { Writable } from "node:stream";
import { installedBuild, stagedBuild } from "../../test/support/builds";
import { runHostTests } from "../../test/support/host-tests";
import type { Tally } from "../../test/support/tally";
import { ROOT, scratchFolder } from "../project";

export interface Job {
  readonly files: string[];
  readonly grep: string | undefined;
  readonly output: Writable;
}

export interface Suite {
  /** Its folder in test/. */
  readonly name: string;
  /** Makes what it shares with other suites. */
  readonly prepare: () => Promise<unknown>;
  readonly run: (job: Job) => Promise<Tally>;
}

async function runMocha({ files, grep, output }: Job, retries = 0): Promise<Tally> {
  const tallyFile = path.join(scratchFolder(), "tally.json");
  const args = [
    path.join(ROOT, "node_modules/mocha/bin/mocha.js"),
    ...["--reporter", path.join(ROOT, "test/support/tally-reporter.ts"), "--reporter-option", `output=${tallyFile}`],
    ...["--forbid-only", "--exit", `--retries=${retries}`, ...(process.stdout.isTTY ? ["--color"] : [])],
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
const runClicking = (job: Job): Promise<Tally> => runMocha(job, 1);

async function runInEditor({ files, grep, output }: Job): Promise<Tally> {
  const { report, tally } = await runHostTests(files, grep);
  output.write(`${report}\n`);
  return tally;
}

/** Lanes run side by side, and the suites of each in turn. Only one lane opens editors. */
export const LANES: readonly (readonly Suite[])[] = [
  [
    { name: "unit", prepare: stagedBuild, run: runMocha },
    { name: "browser", prepare: stagedBuild, run: runClicking },
  ],
  [
    { name: "host", prepare: installedBuild, run: runInEditor },
    { name: "e2e", prepare: installedBuild, run: runClicking },
  ],
];

/** The suite's test files that the arguments name: each is a suite, a folder or a file. */
export function filesOf({ name }: Suite, choices: readonly string[]): string[] {
  const folder = path.join(ROOT, "test", name);
  const chosen = choices.map((choice) => (choice === name ? folder : path.resolve(choice)));
  return readdirSync(folder, { recursive: true, encoding: "utf8" })
    .map((file) => path.join(folder, file))
    .filter((file) => file.endsWith(".test.ts"))
    .filter((file) => chosen.some((place) => file === place || file.startsWith(place + path.sep)))
    .sort();
}
