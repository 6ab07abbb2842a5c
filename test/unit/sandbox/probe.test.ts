import assert from "node:assert/strict";
import { chmodSync, readdirSync } from "node:fs";
import which from "which";
import { probeSandbox } from "../../../src/sandbox/probe";
import { bubblewrapFor } from "../back-ends/back-ends";
import { alsoAsOrdinaryUser, useContained, useVariables } from "./contained";

describe("the sandbox's probe", () => {
  const open = useContained();
  const setVariables = useVariables();
  const real = which.sync("bwrap");
  alsoAsOrdinaryUser(__filename);

  /** With this program for bubblewrap, or with none. */
  async function probeWith(script: string | undefined) {
    const box = open(script === undefined ? {} : { bwrap: script });
    if (script !== undefined) chmodSync(box.path("bwrap"), 0o755);
    setVariables({ PATH: script === undefined ? box.root : `${box.root}:/usr/bin:/bin` });
    const probe = await probeSandbox(box.store);
    return `${probe.backEnd}: ${probe.lack}`;
  }
  const versioned = (version: string, rest: string) =>
    `#!/bin/bash\n[ "$1" = --version ] && echo bubblewrap ${version} && exit\n${rest}\n`;

  it("finds that overlays work here, and leaves nothing behind", async () => {
    const { store } = open();
    assert.deepEqual([await probeSandbox(store), readdirSync(store)], [{ backEnd: "overlay" }, []]);
  });

  it("says that bubblewrap is missing", async () => {
    assert.match(await probeWith(undefined), /^none: .*not on the PATH. Install/);
  });

  it("takes the portable sandbox where bubblewrap is old, or cannot mount an overlay", async () => {
    assert.match(await probeWith(bubblewrapFor("portable")), /^portable: .*0.11 or newer.* is 0.9.0/);
    const refusing = `[[ "$*" = *--overlay* ]] && { echo "bwrap: Can't make overlay mount" >&2; exit 1; }; exec ${real} "$@"`;
    assert.match(await probeWith(versioned("0.11.0", refusing)), /^portable: .*ASSENT_HOME/);
  });

  for (const [message, advice] of [
    ["setting up uid map: Permission denied", /^none: .*AppArmor/],
    ["loopback: Failed RTM_NEWADDR: Operation not permitted", /^none: .*AppArmor/],
    ["No permissions to create new namespace", /^none: .*seccomp=unconfined/],
    ["Can't mount proc on /newroot/proc: Operation not permitted", /^none: .*systempaths/],
  ] as const) {
    it(`explains "${message}"`, async () => {
      const problem = await probeWith(versioned("0.11.0", `echo "bwrap: ${message}" >&2; exit 1`));
      assert.match(problem, advice);
      assert.ok(problem.includes(message));
    });
  }

  it("does not take a clean exit for a working sandbox", async () => {
    assert.match(await probeWith("#!/bin/sh\necho bubblewrap 0.11.0"), /^none: .*did not run/);
  });

  /** Bubblewrap, with these words after the options that it is given on its command line. */
  const adding = (version: string, words: string) =>
    versioned(
      version,
      `all=("$@"); for at in "\${!all[@]}"; do [[ \${all[at]} = */readable ]] && scene=\${all[at]%/*}; done
      for at in "\${!all[@]}"; do [ "\${all[at]}" = -- ] && [ "\${all[1]}" != --die-with-parent -o "$1" = --new-session ] && exec ${real} "\${all[@]:0:at}" ${words} "\${all[@]:at}"; done
      exec ${real} "$@"`,
    );

  for (const [leak, words] of [
    ["write outside it", "--bind $scene/readable $scene/readable"],
    ["read a hidden file", "--ro-bind $scene/hidden $scene/hidden"],
    ["connect to a port of this machine", "--share-net"],
  ] as const)
    it(`uses no back end in which a program can ${leak}`, async () => {
      for (const version of ["0.9.0", "0.11.0"])
        assert.equal(
          await probeWith(adding(version, words)),
          `none: The sandbox does not hold. In its self-test, a program could ${leak}.`,
        );
    });
});
