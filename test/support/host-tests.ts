import { required, runInHost } from "./in-host";
import type { Tally } from "./tally";

/** Runs mocha test files inside the extension host, and prints their report. */
export async function runHostTests(files: string[], grep: string | undefined): Promise<Tally> {
  const load = `() => { ${files.map(required).join("; ")} }`;
  const { report, tally } = await runInHost<{ report: string; tally: Tally }>(
    `${required("test/support/host-mocha.ts")}.runMocha(${load}, ${JSON.stringify(grep)})`,
  );
  console.log(report);
  return tally;
}
