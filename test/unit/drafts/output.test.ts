import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { useChanging } from "./changing";

const REPOSITORY = "git init -q; printf 'dist/\\n*.o\\n!keep.o\\n' > .gitignore; mkdir src; echo 1 > src/a.c";
const MANY = "mkdir -p dist/lib; for n in $(seq 30); do echo $n > dist/lib/$n.js; done";

describe("git-ignored output", () => {
  const workspace = useChanging();

  it("stays in the draft, where later commands see it with its times", async () => {
    const { contain, tree } = workspace(REPOSITORY);
    const first = tree();
    const { names, held } = await contain("mkdir dist; echo 1 > dist/a; touch -d @1000 src/a.o");
    assert.deepEqual([names, held, tree()], [[], ["dist", "src/a.o"], first]);
    assert.equal((await contain("cat dist/a; stat -c %Y src/a.o")).printed, "1\n1000");
  });

  it("is judged as git would", async () => {
    const { contain } = workspace(
      `${REPOSITORY}; echo '*.tmp' > .git/info/exclude; echo gen > src/.gitignore; mkdir dist; echo 1 > dist/kept; ` +
        "git add -f dist/kept; git init -q inner; echo own > inner/.gitignore",
    );
    const { names, held } = await contain(
      "echo 2 > dist/kept; mkdir obj; touch dist/new keep.o :a.o a.tmp src/gen gen obj/a.o inner/own inner/a.o",
    );
    assert.deepEqual(names, ["dist/kept", "gen", "inner/a.o", "keep.o"]);
    assert.deepEqual(held, [":a.o", "a.tmp", "dist/new", "inner/own", "obj/a.o", "src/gen"]);
  });

  it("includes what a folder ignores itself, and never a cache", async () => {
    const { contain } = workspace(REPOSITORY);
    const made = (name: string) => `mkdir -p ${name}/v; echo '*' > ${name}/.gitignore; touch ${name}/v/a`;
    const { names, held } = await contain(
      `${made(".pytest_cache")}; ${made("made")}; mkdir dist; touch dist/a.tsbuildinfo`,
    );
    assert.deepEqual([names, held], [[], ["made/.gitignore", "made/v"]]);
  });

  it("is not dropped unseen where the command adds a rule for it", async () => {
    const { contain } = workspace(REPOSITORY);
    const { names } = await contain("echo '*.c' >> .gitignore; echo 2 | tee b.c src/a.c", "optional");
    assert.deepEqual(names, [".gitignore", "b.c", "src/a.c"]);
  });

  it("stays, with its folder, unless its deletion is brought along", async () => {
    const { contain, project } = workspace(`${REPOSITORY}; touch src/a.o`);
    const { names, approve } = await contain("rm -r src");
    await approve();
    assert.deepEqual([names, project.has("src/a.o")], [["src/a.c"], true]);
  });

  it("is one entry in a preview, but for secret and protected paths", async () => {
    const { contain, project, tree, journal } = workspace(REPOSITORY);
    const first = tree();
    const script = `${MANY}; mkdir dist/.vscode; touch dist/.vscode/tasks.json dist/.env`;
    const { names, files, proposal, approve } = await contain(script, "included");
    assert.deepEqual([names, proposal.changed.length], [["dist", "dist/.env", "dist/.vscode/tasks.json"], 35]);
    assert.equal(files.dist!.editable, false);
    assert.match(files.dist!.after!, /^lib\/30\.js: 3 bytes/m);
    await approve({ "dist/.env": null, "dist/.vscode/tasks.json": null });
    assert.deepEqual(readdirSync(project.path("dist")), ["lib"]);
    await journal.undo();
    assert.equal((await approve({ dist: null, "dist/.env": null, "dist/.vscode/tasks.json": null })).rejected, true);
    assert.deepEqual(tree(), first);
  });

  for (const [meanwhile, printed] of [
    ["true", "./a.o ./dist/new ./src/a.o"],
    ["echo mine > dist/old", "./a.o ./dist/old ./src/a.o"],
    ["touch dist/new", "./a.o ./dist/new ./dist/old ./src/a.o"],
    ["rm -r src", "./a.o ./dist/new ./src/a.o"],
  ] as const) {
    it(`gives way only where the real output has changed since: ${meanwhile}`, async () => {
      const { contain, direct } = workspace(`${REPOSITORY}; mkdir dist; touch dist/old`);
      await contain("rm dist/old; touch dist/new src/a.o a.o");
      direct(meanwhile);
      assert.equal((await contain("echo $(find . -name '*.o' -o -path './dist/*' | sort)")).printed, printed);
    });
  }

  it("does not bring back what an earlier command deleted", async () => {
    const { contain } = workspace(`${REPOSITORY}; mkdir -p dist/d/e; touch dist/d/e/old`);
    await contain("rm -r dist");
    await contain("mkdir -p dist/d/e; touch dist/d/new");
    assert.equal((await contain("echo $(find dist | sort)")).printed, "dist dist/d dist/d/e dist/d/new");
  });
});
