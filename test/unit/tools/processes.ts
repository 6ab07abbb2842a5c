import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { eventually } from "../../support/eventually";

/** Prints its process id, then outlasts the test. */
export const SLEEPER = `sh -c 'echo pid $$; exec sleep 30'`;
export const pidsIn = (text: string) => [...text.matchAll(/pid (\d+)/g)].map((match) => match[1]);

export async function assertEnded(output: string, count: number) {
  const pids = pidsIn(output);
  assert.equal(pids.length, count, output);
  const states = () => spawnSync("ps", ["-o", "stat=", "-p", pids.join()], { encoding: "utf8" }).stdout;
  await eventually(() => assert.doesNotMatch(states(), /^\s*[^Z\s]/m), 3000);
}
