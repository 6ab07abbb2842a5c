import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { describeWithOverlays, fullTreeOf, runIn, workspace } from "./layers-stage";

const REPOSITORY = "git init -q; printf 'dist/\\n*.o\\n!keep.o\\n' > .gitignore; mkdir src; echo 1 > src/a.c";
const MANY = "mkdir -p dist/lib; for n in $(seq 30); do echo $n > dist/lib/$n.js; done";

describeWithOverlays("git-ignored output", () => {
  it("stays in the run's layer, where later commands see it with its times", async () => {
    const { build, layers, project, tree } = workspace(REPOSITORY);
    const first = tree();
    const { names, output } = await build("mkdir dist; echo 1 > dist/a; touch -d @1000 src/a.o");
    assert.deepEqual([names, output, tree()], [[], ["dist", "src/a.o"], first]);
    const next = await build("cat dist/a; stat -c %Y src/a.o");
    assert.deepEqual([next.printed, next.output], ["1\n1000\n", []]);
    const has = (name: string) => layers.hasOutputAt(project.path(name));
    assert.deepEqual(["..", ".", "src", "dist/a", "dist/b", "src/a.c"].filter(has), [
      "..",
      ".",
      "src",
      "dist/a",
      "dist/b",
    ]);
  });

  it("leaves no trace when it is not kept, or once the layers are disposed", async () => {
    const { contain, build, layers, scratch } = workspace(REPOSITORY);
    await (await contain(MANY)).end(false);
    assert.deepEqual(readdirSync(scratch), []);
    await build(MANY);
    const late = await contain("touch b.o");
    await layers.dispose();
    await late.end(true);
    assert.equal(existsSync(scratch), false);
  });

  it("is judged as git would", async () => {
    const { build } = workspace(
      `${REPOSITORY}; echo '*.tmp' > .git/info/exclude; echo gen > src/.gitignore; mkdir dist; echo 1 > dist/kept; ` +
        "git add -f dist/kept; git init -q inner; echo own > inner/.gitignore",
    );
    const { names, output } = await build(
      "echo 2 > dist/kept; mkdir obj; touch dist/new keep.o :a.o a.tmp src/gen gen obj/a.o inner/own inner/a.o",
    );
    assert.deepEqual(names, ["dist/kept", "gen", "inner/a.o", "keep.o"]);
    assert.deepEqual(output, [":a.o", "a.tmp", "dist", "inner/own", "obj", "src/gen"]);
  });

  it("includes a new folder that ignores itself, but no rule that the command adds elsewhere", async () => {
    const { build } = workspace(REPOSITORY);
    const cache = "mkdir -p .cache/v; echo '*' > .cache/.gitignore; touch .cache/v/a";
    const { names, output } = await build(
      `${cache}; echo b.c >> .gitignore; echo c.c > src/.gitignore; touch b.c src/c.c`,
    );
    assert.deepEqual([names, output], [[".gitignore", "b.c", "src/.gitignore", "src/c.c"], [".cache"]]);
    const next = await build("touch .cache/v/b; rm .cache/v/a");
    assert.deepEqual([next.names, next.output], [[], [".cache"]]);
  });

  it("does not exist outside a repository", async () => {
    const { names } = await workspace("echo '*.o' > .gitignore").build("touch a.o");
    assert.deepEqual(names, ["a.o"]);
  });

  it("is among the changes where it goes with a deleted source folder", async () => {
    const { contain, project } = workspace(`${REPOSITORY}; touch src/a.o`);
    const { names, approve } = await contain("rm -r src");
    await approve();
    assert.deepEqual([names, project.has("src")], [["src/a.c", "src/a.o"], false]);
  });

  it("is one entry in a preview, but for secret and protected paths", async () => {
    const { contain, project, tree, journal } = workspace(REPOSITORY);
    const first = tree();
    const script = `${MANY}; mkdir dist/.vscode; touch dist/.vscode/tasks.json dist/.env`;
    const { names, files, changed, output, approve } = await contain(script, { withOutput: true });
    assert.deepEqual([names, output, changed.length], [["dist", "dist/.env", "dist/.vscode/tasks.json"], [], 35]);
    assert.equal(files.dist!.editable, false);
    assert.match(files.dist!.after!, /^lib\/30\.js: 3 bytes/m);
    await approve({ "dist/.env": null, "dist/.vscode/tasks.json": null });
    assert.deepEqual(readdirSync(project.path("dist")), ["lib"]);
    await journal.undo();
    assert.equal((await approve({ dist: null, "dist/.env": null, "dist/.vscode/tasks.json": null })).rejected, true);
    assert.deepEqual(tree(), first);
  });

  it("leaves the layer as far as it is applied", async () => {
    const { build, layers, review, keepOutput, project } = workspace(REPOSITORY);
    await build("mkdir dist; echo 1 > dist/a; echo 2 > dist/b");
    await keepOutput({ "dist/b": null });
    assert.deepEqual(readdirSync(project.path("dist")), ["a"]);
    assert.deepEqual(review(await layers.keepOutput("again")).names, ["dist/b"]);
    assert.equal((await build("cat dist/*")).printed, "1\n2\n");
  });

  for (const [meanwhile, printed] of [
    ["true", "./a.o ./dist/new ./src/a.o"],
    ["echo mine > dist/old", "./a.o ./dist/old ./src/a.o"],
    ["touch dist/new", "./a.o ./dist/new ./dist/old ./src/a.o"],
    ["rm -r src", "./a.o ./dist/new"],
  ] as const) {
    it(`is dropped where the real tree has changed since: ${meanwhile}`, async () => {
      const { build, direct } = workspace(`${REPOSITORY}; mkdir dist; touch dist/old`);
      await build("rm dist/old; touch dist/new src/a.o a.o");
      direct(meanwhile);
      assert.equal((await build("echo $(find . -name '*.o' -o -path './dist/*' | sort)")).printed, `${printed}\n`);
    });
  }

  it("never changes under another command, and waits for no review", async () => {
    const { build, contain, scratch } = workspace(REPOSITORY);
    await build("mkdir dist; echo 1 > dist/a");
    const waiting = await contain("echo 4 > dist/c");
    const live = await contain(async (overlays) => {
      const layer = overlays[0]!.layers[0]!;
      const before = fullTreeOf(layer);
      await build("echo 2 > dist/a");
      assert.deepEqual(fullTreeOf(layer), before);
      assert.equal(runIn(overlays, "cat dist/a; echo 3 > dist/b"), "1\n");
    });
    await live.end(true);
    await waiting.end(true);
    assert.equal((await build("cat dist/*")).printed, "2\n3\n4\n");
    assert.equal(readdirSync(scratch).length, 1);
  });

  it("does not bring back what an earlier command deleted", async () => {
    const { build } = workspace(`${REPOSITORY}; mkdir -p dist/d/e; touch dist/d/e/old`);
    await build("rm -r dist");
    await build("mkdir -p dist/d/e; touch dist/d/new");
    assert.equal((await build("echo $(find dist | sort)")).printed, "dist dist/d dist/d/e dist/d/new\n");
  });

  it("is not read through a link that another command left", async () => {
    const { build, contain, outside, layers, review } = workspace(`${REPOSITORY}; echo mine > ../outside/a`);
    const waiting = await contain(`ln -s ${outside.root} dist.o`);
    await build("mkdir dist.o; echo 1 > dist.o/a");
    await waiting.end(true);
    assert.deepEqual(review(await layers.keepOutput("keep")).names, ["dist.o"]);
  });

  it("is not merged through a link that another command left", async () => {
    const { build, contain, outside } = workspace(REPOSITORY);
    await build("mkdir -p dist/d");
    const waiting = await contain("echo 1 > dist/d/a");
    await build(`rmdir dist/d; ln -s ${outside.root} dist/d`);
    await waiting.end(true);
    assert.deepEqual([(await build("cat dist/d/a")).printed, readdirSync(outside.root)], ["1\n", []]);
  });
});
