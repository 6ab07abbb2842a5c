import { PassThrough } from "node:stream";
import { pipeline } from "node:stream/promises";
import { parseArgs } from "node:util";
import { messageOf } from "../src/base/errors";
import type { Tally } from "../test/support/tally";
import { runScript } from "./project";
import { setUp } from "./test-run/set-up";
import { filesOf, LANES, type Job, type Suite } from "./test-run/suites";

const SUITES = LANES.flat();
const NAMES = SUITES.map(({ name }) => name);
const USAGE = `npm test -- [${NAMES.join(" | ")} | FOLDER | FILE]... [--grep PATTERN]`;

async function runSuite(suite: Suite, job: Job, sharesBuilds: boolean): Promise<Tally> {
  job.output.write(`\n=== ${suite.name} ===\n`);
  try {
    if (sharesBuilds) await suite.prepare?.();
    return await suite.run(job);
  } catch (error) {
    job.output.write(`The ${suite.name} suite could not run. ${messageOf(error)}\n`);
    return { passed: 0, failed: 1, skipped: 0 };
  }
}

runScript(async () => {
  const { values, positionals } = parseArgs({ allowPositionals: true, options: { grep: { type: "string" } } });
  const choices = positionals.length > 0 ? positionals : NAMES;
  const empty = choices.find((choice) => SUITES.every((suite) => filesOf(suite, [choice]).length === 0));
  if (empty !== undefined) throw new Error(`No tests in "${empty}". Usage: ${USAGE}`);
  const chosen = SUITES.filter((suite) => filesOf(suite, choices).length > 0);
  if (positionals.length === 0) await setUp();

  const tallies = new Map<Suite, Tally>();
  const runLane = async (lane: readonly Suite[], output: PassThrough): Promise<void> => {
    for (const suite of lane.filter((each) => chosen.includes(each))) {
      const job = { files: filesOf(suite, choices), grep: values.grep, output };
      // A suite on its own builds only if one of its tests needs it.
      tallies.set(suite, await runSuite(suite, job, chosen.length > 1));
    }
    output.end();
  };
  const outputs = LANES.map((lane) => {
    const output = new PassThrough();
    void runLane(lane, output);
    return output;
  });
  // A lane's report is held back until those before it have ended.
  for (const output of outputs) await pipeline(output, process.stdout, { end: false });

  const failing = chosen.filter((suite) => tallies.get(suite)!.failed > 0).map(({ name }) => name);
  if (failing.length > 0 && chosen.length > 1) console.log(`The failures are reported under: ${failing.join(", ")}`);
  const total = (key: keyof Tally): number => [...tallies.values()].reduce((sum, tally) => sum + tally[key], 0);
  const skipped = total("skipped") > 0 ? `, ${total("skipped")} skipped` : "";
  console.log(`${total("passed")} passed, ${total("failed")} failed${skipped}`);
  process.exitCode = total("failed") > 0 || total("passed") === 0 ? 1 : 0;
});
