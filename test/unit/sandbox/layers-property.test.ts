import assert from "node:assert/strict";
import fc from "fast-check";
import { describeWithOverlays, workspace } from "./layers-stage";

const RUNS = Number(process.env.LAYERS_RUNS ?? 20);
const START =
  "mkdir -p a/a a/b b/c; echo 1 > a/a/a; echo 2 > a/a/b; echo 3 > a/c; echo 4 > b/a; echo 5 > c; ln -s c b/b";

const name = fc.array(fc.constantFrom("a", "b", "c"), { minLength: 1, maxLength: 3 }).map((parts) => parts.join("/"));
const operation = fc
  .tuple(name, name, fc.nat(2), fc.constantFrom("700", "755", "775", "750"))
  .chain(([one, other, text, mode]) =>
    fc.constantFrom(
      `echo ${text} > ${one}`,
      `echo ${text} >> ${one}`,
      `printf '\\0\\377${text}' > ${one}`,
      `true > ${one}`,
      `mkdir -p ${one}`,
      `rm -rf ${one}`,
      `rm -rf ${one}; mkdir -p ${one}`,
      `rm -rf ${one}; mkdir -p ${one}/${other}`,
      `rm -rf ${one}; echo ${text} > ${one}`,
      `rm -rf ${one}; ln -s ${other} ${one}`,
      // By way of a free name: mv copies a folder of a lower layer, and a copy fails otherwise than a rename.
      `rm -rf ${one}; mv -T ${other} moved; mv -T moved ${one}; rm -rf moved`,
      `cp -RPT ${other} copied; rm -rf ${one}; mv -T copied ${one}; rm -rf copied`,
      `chmod ${mode} ${one}`,
    ),
  );
const script = fc.array(operation, { minLength: 1, maxLength: 8 }).map((steps) => `${steps.join("; ")}; true`);

describeWithOverlays("containd file operations", function () {
  this.timeout(RUNS * 2000);

  it("give the same tree as running directly, and undo gives back the first", async () => {
    const property = fc.asyncProperty(script, script, async (setup, command) => {
      const [own, twin] = [workspace(`${START}; ${setup}`), workspace(`${START}; ${setup}`)];
      const first = own.tree();
      twin.direct(command);
      const result = await own.contain(command);
      assert.deepEqual(own.tree(), first);
      await result.approve();
      await result.end(false);
      assert.deepEqual(own.tree(), twin.tree());
      const { conflicts, missed } = await own.journal.undo({ call: "1" });
      assert.deepEqual([conflicts, missed, own.tree()], [[], [], first]);
    });
    await fc.assert(property, { seed: 7, numRuns: RUNS });
  });

  it("give the same tree when they pile up as ignored output, which is then kept", async () => {
    const property = fc.asyncProperty(fc.array(script, { minLength: 2, maxLength: 3 }), async (commands) => {
      const setup = `git init -q; echo out > .gitignore; mkdir out; cd out; ${START}`;
      const [own, twin] = [workspace(setup), workspace(setup)];
      const first = own.tree();
      const look = "find out -printf '%p %y %m %l\\n' | sort; find out -type f | sort | xargs -r cksum";
      for (const command of commands) {
        twin.direct(`cd out; ${command}`);
        assert.deepEqual((await own.build(`cd out; ${command}`)).names, []);
        assert.equal((await own.build(look)).printed, twin.direct(look));
      }
      assert.deepEqual(own.tree(), first);
      await own.keepOutput();
      assert.deepEqual(own.tree(), twin.tree());
      assert.equal(own.layers.hasOutputAt(own.project.root), false);
    });
    const examples: [string[]][] = [
      [["mkdir -p b/c/a/a", "rm -r b/c; mkdir b/c"]],
      [["echo 1 > b/c/a", "rm -r b/c"]],
      [["rm b/b; mkdir -p b/b/c", "rmdir b/b/c; touch b/b/a"]],
    ];
    await fc.assert(property, { seed: 7, numRuns: RUNS / 2, examples });
  });

  it("leave each rejected entry as it was, whichever are rejected", async () => {
    const property = fc.asyncProperty(script, fc.nat(255), async (command, mask) => {
      const own = workspace(START);
      const first = own.tree();
      const result = await own.contain(command);
      const rejected = result.names.filter((_, index) => mask & (1 << (index % 8)));
      await result.approve(Object.fromEntries(rejected.map((file) => [file, null])));
      const now = own.tree();
      for (const file of rejected.filter((one) => first[one] || !now[one]?.startsWith("40"))) {
        assert.equal(now[file], first[file]);
      }
      await own.journal.undo();
      assert.deepEqual(own.tree(), first);
    });
    await fc.assert(property, { seed: 7, numRuns: RUNS / 2 });
  });
});
