import assert from "node:assert/strict";
import { chmodSync, readdirSync } from "node:fs";
import { probeSandbox } from "../../../src/sandbox/probe";
import { alsoAsOrdinaryUser, useContained, useVariables } from "./contained";

describe("the sandbox's probe", () => {
  const open = useContained();
  const setVariables = useVariables();
  alsoAsOrdinaryUser(__filename);

  async function problemWith(script: string | undefined) {
    const box = open(script === undefined ? {} : { bwrap: `#!/bin/sh\n${script}` });
    if (script !== undefined) chmodSync(box.path("bwrap"), 0o755);
    setVariables({ PATH: script === undefined ? box.root : `${box.root}:/usr/bin:/bin` });
    const probe = await probeSandbox(box.store);
    assert.ok(!probe.works);
    return probe.problem;
  }
  const failing = (message: string) =>
    `[ "$1" = --version ] && echo bubblewrap 0.11.0 && exit; echo "bwrap: ${message}" >&2; exit 1`;

  it("finds that it works here, and leaves nothing behind", async () => {
    const { store } = open();
    assert.match(JSON.stringify(await probeSandbox(store)), /^{"works":true,"version":"\d+\.\d+/);
    assert.deepEqual(readdirSync(store), []);
  });

  it("names Linux elsewhere", async () => {
    assert.match(JSON.stringify(await probeSandbox(open().store, [], "darwin")), /false.*needs Linux/);
  });

  it("says that bubblewrap is missing or too old", async () => {
    assert.match(await problemWith(undefined), /not on the PATH. Install/);
    assert.match(await problemWith("echo bubblewrap 0.9.0"), /0.11 or newer.* is 0.9.0/);
    assert.match(await problemWith("echo bubblewrap 0.10.0"), /0.11 or newer.* is 0.10.0/);
  });

  for (const [message, advice] of [
    ["setting up uid map: Permission denied", /AppArmor/],
    ["loopback: Failed RTM_NEWADDR: Operation not permitted", /AppArmor/],
    ["No permissions to create new namespace", /seccomp=unconfined/],
    ["Can't mount proc on /newroot/proc: Operation not permitted", /systempaths/],
    ["Can't make overlay mount on /newroot/a with options b: Invalid argument", /ASSENT_HOME/],
  ] as const) {
    it(`explains "${message}"`, async () => {
      const problem = await problemWith(failing(message));
      assert.match(problem, advice);
      assert.ok(problem.includes(message));
    });
  }

  it("does not take a clean exit for a working overlay", async () => {
    assert.match(await problemWith("echo bubblewrap 0.11.0"), /did not start/);
  });
});
