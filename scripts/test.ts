import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";
import { runHostTests } from "../test/support/host-tests";
import type { Tally } from "../test/support/tally";
import { ROOT, runScript, scratchFolder } from "./project";

type Runner = (files: string[], grep: string | undefined) => Promise<Tally>;

const runMocha = async (files: string[], grep: string | undefined, retries = 0): Promise<Tally> => {
  const tallyFile = path.join(scratchFolder(), "tally.json");
  const args = [
    path.join(ROOT, "node_modules/mocha/bin/mocha.js"),
    ...["--reporter", path.join(ROOT, "test/support/tally-reporter.ts"), "--reporter-option", `output=${tallyFile}`],
    ...["--forbid-only", "--exit", `--retries=${retries}`, ...(grep ? ["--grep", grep] : []), ...files],
  ];
  const mocha = spawn(process.execPath, args, { cwd: ROOT, stdio: "inherit" });
  await once(mocha, "exit");
  if (!existsSync(tallyFile)) throw new Error("mocha ended before its tests did.");
  const tally = JSON.parse(readFileSync(tallyFile, "utf8")) as Tally;
  return { ...tally, failed: tally.failed || Number(mocha.exitCode !== 0) };
};

// A click can land while the workbench redraws. Such a test gets one more try, in a new editor, and the report says so.
const SUITES: Record<string, Runner> = {
  unit: runMocha,
  host: runHostTests,
  e2e: (files, grep) => runMocha(files, grep, 1),
};

/** The test files that an argument names: a suite, a folder or a file. */
function filesOf(choice: string): string[] {
  const chosen = Object.hasOwn(SUITES, choice) ? path.join(ROOT, "test", choice) : path.resolve(choice);
  const files = Object.keys(SUITES)
    .map((suite) => path.join(ROOT, "test", suite))
    .flatMap((folder) =>
      readdirSync(folder, { recursive: true, encoding: "utf8" }).map((file) => path.join(folder, file)),
    )
    .filter((file) => file.endsWith(".test.ts") && (file === chosen || file.startsWith(chosen + path.sep)));
  if (files.length > 0) return files;
  throw new Error(
    `No tests in "${choice}". Usage: npm test -- [unit | host | e2e | FOLDER | FILE]... [--grep PATTERN]`,
  );
}

runScript(async () => {
  const { values, positionals } = parseArgs({ allowPositionals: true, options: { grep: { type: "string" } } });
  const chosen = [...new Set((positionals.length > 0 ? positionals : Object.keys(SUITES)).flatMap(filesOf))].sort();
  const tallies: Tally[] = [];
  for (const [suite, run] of Object.entries(SUITES)) {
    const files = chosen.filter((file) => file.startsWith(path.join(ROOT, "test", suite, path.sep)));
    if (files.length === 0) continue;
    console.log(`\n=== ${suite} ===`);
    const tally = await run(files, values.grep).catch((error: unknown): Tally => {
      console.error(`The ${suite} suite could not run. ${error instanceof Error ? error.message : String(error)}`);
      return { passed: 0, failed: 1, skipped: 0 };
    });
    tallies.push(tally);
  }
  const total = (key: keyof Tally): number => tallies.reduce((sum, tally) => sum + tally[key], 0);
  const skipped = total("skipped") > 0 ? `, ${total("skipped")} skipped` : "";
  console.log(`${total("passed")} passed, ${total("failed")} failed${skipped}`);
  process.exitCode = total("failed") > 0 || total("passed") === 0 ? 1 : 0;
});
