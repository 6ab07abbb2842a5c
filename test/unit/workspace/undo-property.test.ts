import assert from "node:assert/strict";
import path from "node:path";
import fc from "fast-check";
import { repository } from "./repository";
import { treeOf } from "./tree";

const FILES = [
  "todo.txt",
  "lib/main.js",
  "draft",
  "notes/new",
  ".env",
  "dump.sql",
  "out/a",
  "out/big",
  "sub/a",
  "sub/b",
  "sub/c",
];
const FOLDERS = ["lib", "notes", "out"];
const [file, place] = [fc.constantFrom(...FILES), fc.constantFrom(...FILES, ...FOLDERS)];

const command = fc.oneof(
  fc.tuple(place, fc.constantFrom(...FILES, "moved", "lib/moved", "out/moved")).map(([from, to]) => `mv ${from} ${to}`),
  fc.tuple(file, file).map(([from, to]) => `cp ${from} ${to}`),
  file.map((name) => `gzip ${name}`),
  place.map((name) => `tar -czf pack.tgz ${name} && rm -r ${name}`),
  place.map((name) => `rm -rf ${name}`),
  fc.tuple(fc.constantFrom(">", ">>"), file).map(([how, name]) => `echo agent ${how} ${name}`),
  file.map((name) => `sed -i s/./X/ ${name}`),
  fc.constantFrom(
    "git clean -fdxq",
    "git stash -uq",
    "git stash -aq",
    "git stash pop -q",
    "git reset -q --hard",
    "git add -A && git commit -qm more",
    "git checkout -qf old",
    "git submodule -q foreach git clean -fdxq",
    "git -C sub reset -q --hard",
    "git submodule -q deinit -f sub",
  ),
);
const step = fc.record({
  line: command,
  isScript: fc.boolean(),
  save: fc.option(fc.record({ name: fc.constantFrom(...FILES, "mine"), isFirst: fc.boolean() }), {
    nil: undefined,
    freq: 2,
  }),
});

describe("undo of random commands, while the person saves files", () => {
  it("brings back each byte, or said beforehand that it could not, and can be taken back", async function () {
    this.timeout(0);
    const property = fc.asyncProperty(
      fc.array(step, { minLength: 1, maxLength: 4 }),
      fc.boolean(),
      async (steps, isTight) => {
        const limits = isTight ? { namedBytes: 2000, otherBytes: 2000 } : {};
        const { project, journal, reopen, shell, save, addSubmodule, effects } = repository({}, limits);
        shell("git checkout -qb old; echo old > .env; git add -f .env; git commit -qm old; git checkout -q main");
        addSubmodule();
        shell("echo stashed >> README.md; git stash -q");
        const others = FILES.filter((name) => name !== "lib/main.js" && name !== "sub/a");
        project.write({
          ...Object.fromEntries(others.map((name) => [name, `${name}\n`])),
          "out/big": "x".repeat(3000),
        });
        const [original, stash] = [treeOf(project.root), shell("git rev-parse stash")];

        const [announced, saved] = [new Set<string>(), new Map<string, string>()];
        for (const [at, { line, isScript, save: saving }] of steps.entries()) {
          const saveIf = (isFirst: boolean) => {
            if (saving?.isFirst !== isFirst) return;
            const isBlocked = Object.entries(treeOf(project.root)).some(([name, what]) =>
              what === "folder" ? name === saving.name : saving.name.startsWith(`${name}/`),
            );
            if (!isBlocked) save(saving.name, saved.set(saving.name, `person ${at}\n`).get(saving.name)!);
          };
          const recording = await journal.prepare(isScript ? effects : project.command(line).effects);
          for (const each of recording.uncovered) announced.add(path.relative(project.root, each.path));
          await recording.around(`${at}`, async () => {
            saveIf(true);
            shell(`${line} || true`);
            saveIf(false);
          });
        }
        await journal.undoable();
        const left = treeOf(project.root);

        const later = reopen();
        const skip = await later.conflicts();
        const { call, missed } = await later.undo({}, { skip });
        const now = treeOf(project.root);
        assert.deepEqual(
          skip.filter((name) => !saved.has(path.relative(project.root, name))),
          [],
        );
        for (const [name, content] of Object.entries(original)) {
          if (saved.has(name) || now[name] === content) continue;
          assert.ok(announced.has(name), `${name} is not back, and that was not said beforehand. ${missed.join(" ")}`);
          assert.match(missed.join(" "), new RegExp(`${name} cannot be undone`));
        }
        for (const [name, text] of saved) {
          if (!skip.includes(project.path(name)) && !announced.has(name))
            assert.ok(project.read(name).includes(text), name);
        }
        if (announced.size + saved.size === 0) assert.deepEqual([now, missed], [original, []]);
        assert.ok(shell("git stash list --format=%H").includes(stash));

        assert.deepEqual((await reopen().undo({ call })).conflicts, []);
        assert.deepEqual(treeOf(project.root), left);
      },
    );
    await fc.assert(property, {
      seed: Number(process.env.ASSENT_SEED ?? 1),
      numRuns: 30 * Number(process.env.FUZZ_SCALE ?? 1),
      endOnFailure: true,
    });
  });
});
