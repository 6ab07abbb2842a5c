import { required, runInHost } from "./in-host";
import type { Tally } from "./tally";

/** Runs mocha test files inside the extension host. */
export function runHostTests(files: string[], grep: string | undefined): Promise<{ report: string; tally: Tally }> {
  const load = `() => { ${files.map(required).join("; ")} }`;
  return runInHost(`${required("test/support/host-mocha.ts")}.runMocha(${load}, ${JSON.stringify(grep)})`);
}
