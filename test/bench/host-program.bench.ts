import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { chmodSync } from "node:fs";
import { repository } from "../unit/drafts/drafting";
import type { Measurement } from "./measurement";
import { SteeredRun } from "./steered";

const [WARM_UP, CALLS] = [3, 21];
/** Prints how many microseconds each call took. */
const LOOP = `for at in $(seq ${WARM_UP + CALLS}); do
  began=\${EPOCHREALTIME/./}; [ "$(gh pr view 1)" = viewed ] && echo $((\${EPOCHREALTIME/./} - began))
done`;

function millisecondsIn(printed: string): number[] {
  const times = printed.match(/^\d+$/gm) ?? [];
  assert.equal(times.length, WARM_UP + CALLS, printed);
  return times.slice(WARM_UP).map((time) => Number(time) / 1000);
}

export const measure: Measurement = async () => {
  const project = repository({ "loop.sh": LOOP });
  project.home.write({ "host/gh": "#!/bin/sh\necho viewed\n" });
  chmodSync(project.home.path("host/gh"), 0o755);
  const { PATH } = process.env;
  process.env.PATH = `${project.home.path("host")}:${PATH}`;
  const run = new SteeredRun(project, { defaultMode: "draft", allow: ["@forge-read"] });
  try {
    const inside = millisecondsIn(await run.run("bash loop.sh"));
    const outside = millisecondsIn(execFileSync("bash", ["loop.sh"], { cwd: project.root, encoding: "utf8" }));
    const samples = inside.map((time, at) => time - outside[at]!);
    return [{ name: "Added to a host program's call in a draft", unit: "ms", samples, target: 30 }];
  } finally {
    process.env.PATH = PATH;
    await run.dispose();
  }
};
