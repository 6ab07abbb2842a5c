import assert from "node:assert/strict";
import fc from "fast-check";
import { shellIn, treeOf, useChanging } from "./changing";
import { DEPENDENCIES, repository, useDrafting } from "./drafting";

const RUNS = Number(process.env.DRAFT_RUNS ?? 10);
const START =
  "mkdir -p a/a a/b b/c; echo 1 > a/a/a; echo 2 > a/a/b; echo 3 > a/c; echo 4 > b/a; echo 5 > c; ln -s c b/b";

const name = fc.array(fc.constantFrom("a", "b", "c"), { minLength: 1, maxLength: 3 }).map((parts) => parts.join("/"));
const onFiles = fc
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
const onGit = fc.constantFrom(
  "git add -A; git commit -m Work",
  "git commit --amend -am Amended",
  "git reset --hard HEAD~",
  "git rebase --force-rebase --root",
  "git switch -c side",
  "git stash",
  "git clean -fdx",
  "git reflog expire --expire=now --all; git gc --prune=now",
  "git config user.name Other; git tag -f mark; echo > .git/hooks/pre-commit",
  "rm -rf .git/*",
);
const elsewhere = fc.constantFrom(
  "echo x >> ~/diary.txt; rm -rf ~/notes; echo x > ~/.zshrc",
  "echo x >> ~/.cargo/registry/index; chmod 600 ~/.cargo/registry/index",
  "ln -s ~ home; echo x > home/new; rm home",
  "echo x >> .env; rm -f .env",
  "echo x >> node_modules/p0/f0.js; chmod 700 node_modules/p1; rm -rf node_modules/p2",
  "ln node_modules/p1/f1.js /tmp/hard; ln node_modules/p1/f1.js hard; echo x >> hard; rm hard",
  "mv node_modules/p3 node_modules/moved",
  "rm -rf node_modules",
);
const scriptOf = (step: fc.Arbitrary<string>) =>
  fc.array(step, { minLength: 2, maxLength: 10, size: "max" }).map((steps) => `${steps.join("; ")}; true`);
const script = scriptOf(onFiles);

describe("whatever runs in a draft", function () {
  const workspace = useChanging();
  const { open } = useDrafting();
  this.timeout(RUNS * 10_000);

  it("leaves the workspace, .git and the home folder alone; Apply brings its files, and undo takes them back", async () => {
    const property = fc.asyncProperty(scriptOf(fc.oneof(onFiles, onGit, elsewhere)), async (command) => {
      const project = repository(DEPENDENCIES);
      project.home.write({ ".cargo/registry/index": "old" });
      shellIn(project.root, `${START}; echo 6 > a/b/a`);
      project.git("add", "a");
      project.git("commit", "-m", "Second");
      const everything = () => treeOf(project.path(".."), [".assent"]);
      // Neither secrets nor git-ignored output are applied.
      const files = (root = project.root) => treeOf(root, [".git", ".env", "node_modules"]);
      const history = () => project.git("log", "--format=%H") + project.git("ls-files", "--stage");
      const [before, first, firstHistory, modules] = [
        everything(),
        files(),
        history(),
        treeOf(project.path("node_modules")),
      ];
      let seen: Record<string, unknown> = {};
      let drafted = first;
      const { work, outputs, conversation, assent } = open(project, [
        ({ call, draft }) => {
          seen = { tool: call.tool, real: everything() };
          drafted = files(`${assent.storeFolder}/drafts/${draft!.id}/files/0`);
          return { choice: "once" };
        },
      ]);
      // Encoded, so that no analysis has a say in it.
      const encoded = Buffer.from(command).toString("hex");
      const { status, draft } = await work([
        `node -e 'child_process.execSync(Buffer.from("${encoded}", "hex") + "", { stdio: "ignore" })'`,
      ]);
      assert.deepEqual([status, outputs[0]], ["done", "[No output.]\n[Exit code 0]"]);
      if (!seen.tool) return assert.deepEqual(everything(), before);
      assert.deepEqual(seen, { tool: "apply_draft", real: before });
      assert.deepEqual([draft!.status, files()], ["applied", drafted]);
      assert.deepEqual([project.read(".env"), treeOf(project.path("node_modules"))], ["TOKEN=dummy\n", modules]);
      project.git("fsck", "--strict");
      const { conflicts, missed } = await conversation().journal.undo();
      assert.deepEqual([conflicts, missed, files(), history()], [[], [], first, firstHistory]);
      conversation().close();
    });
    await fc.assert(property, { seed: 7, numRuns: RUNS, endOnFailure: true });
  });

  it("gives the same tree as running directly", async () => {
    const property = fc.asyncProperty(script, script, async (setup, command) => {
      const [own, twin] = [workspace(`${START}; ${setup}`), workspace(`${START}; ${setup}`)];
      const first = own.tree();
      twin.direct(command);
      const result = await own.contain(command);
      assert.deepEqual(own.tree(), first);
      await result.approve();
      assert.deepEqual(own.tree(), twin.tree());
      const { conflicts, missed } = await own.journal.undo({ call: "1" });
      assert.deepEqual([conflicts, missed, own.tree()], [[], [], first]);
    });
    await fc.assert(property, { seed: 7, numRuns: RUNS * 2, endOnFailure: true });
  });

  for (const [kind, filling] of [
    ["copied", "true"],
    ["shared", "touch {1..310}"],
  ]) {
    it(`gives the same tree where it piles up in a ${kind} git-ignored folder, which is then brought`, async () => {
      const property = fc.asyncProperty(fc.array(script, { minLength: 2, maxLength: 3 }), async (commands) => {
        const setup = `echo out > .gitignore; mkdir out; cd out; ${filling}; ${START}`;
        const [own, twin] = [workspace(setup), workspace(setup)];
        const first = own.tree();
        for (const command of commands) {
          twin.direct(`cd out; ${command}`);
          assert.deepEqual((await own.contain(`cd out; ${command}`)).names, []);
        }
        assert.deepEqual(own.tree(), first);
        await (await own.contain("true", "included")).approve();
        assert.deepEqual(own.tree(), twin.tree());
      });
      const examples: [string[]][] = [
        [["mkdir -p b/c/a/a", "rm -r b/c; mkdir b/c"]],
        [["echo 1 > b/c/a", "rm -r b/c"]],
        [["rm b/b; mkdir -p b/b/c", "rmdir b/b/c; touch b/b/a"]],
        [["mkdir -p c2/a; chmod 700 a", "rm -r a/a; mkdir a/a"]],
      ];
      await fc.assert(property, { seed: 7, numRuns: RUNS, examples, endOnFailure: true });
    });
  }

  it("leaves each rejected entry as it was, whichever are rejected", async () => {
    const property = fc.asyncProperty(script, fc.nat(255), async (command, mask) => {
      const own = workspace(START);
      const first = own.tree();
      const result = await own.contain(command);
      const rejected = result.names.filter((_, index) => mask & (1 << (index % 8)));
      await result.approve(Object.fromEntries(rejected.map((file) => [file, null])));
      const now = own.tree();
      for (const file of rejected.filter((one) => first[one] || !now[one]?.startsWith("40")))
        assert.equal(now[file], first[file]);
      await own.journal.undo();
      assert.deepEqual(own.tree(), first);
    });
    await fc.assert(property, { seed: 7, numRuns: RUNS, endOnFailure: true });
  });
});
