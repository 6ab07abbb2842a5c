import assert from "node:assert/strict";
import { read } from "../../support/calls";
import type { Files } from "../../support/folder";
import { APPLY, background, DEPENDENCIES, KEEP, namesIn, repository, useDrafting } from "./drafting";

const SCRIPTS = {
  "package.json": JSON.stringify({
    scripts: { build: "node build.js", test: "node check.js", format: "node format.js" },
  }),
  "build.js":
    'require("fs").mkdirSync("dist", { recursive: true }); require("fs").writeFileSync("dist/app.js", "built");',
  "check.js": 'console.log("found", require("fs").readFileSync("dist/app.js", "utf8"));',
  "format.js":
    'const fs = require("fs"); fs.writeFileSync("todo.txt", `saw the diary: ${fs.existsSync("../me/diary.txt")}`);',
};
const SERVER = `node -e 'http.createServer((_, r) => r.end(fs.readFileSync("dist/app.js"))).listen(8123, () => console.log("up"))'`;
const CLIENT = `node -e 'const get = () => fetch("http://localhost:8123").then((r) => r.text()).then(console.log, () => setTimeout(get, 20)); get()'`;
const KEEP_OUTPUT = { tool: "keep_output", input: {} };

const inScript = (line: string) => `node -e 'child_process.execSync("${line}", { stdio: "inherit" })'`;

function contained(files: Files = {}, allow: string[] = []) {
  const project = repository({ ...SCRIPTS, ...files });
  project.userSettings = { sandbox: "contain", allow };
  return project;
}

describe("a run with contain", () => {
  const { open } = useDrafting();

  it("sees each of the person's edits, and misses no change that follows one", async () => {
    const project = contained();
    const { work, outputs, asked } = open(project, [KEEP, KEEP]);
    const show = inScript("cat lib/*");
    await work([show]);
    for (const files of [
      { "lib/main.js": "MAIN\n" },
      { "lib/new.js": "new\n" },
      { "lib/util.js": "UTIL\n" },
    ] as Files[]) {
      project.write(files);
      await work([show]);
      assert.ok(outputs[0]!.includes(Object.values(files)[0] as string));
    }
    for (const line of ["rm lib/util.js", "echo >> lib/main.js"]) {
      project.write({ "lib/main.js": line });
      await work([inScript(line)]);
    }
    assert.deepEqual(
      asked.map((request) => namesIn(request, project.root)),
      [["lib/util.js"], ["lib/main.js"]],
    );
  });

  it("has a contained test reach its background server, which serves held output", async () => {
    const project = contained();
    const { work, outputs } = open(project, [APPLY]);
    await work(["node build.js", background(SERVER), CLIENT]);
    assert.deepEqual([outputs[2], project.has("dist")], ["built\n[Exit code 0]", false]);
  });

  it("shows held output to the file tools, a granted check and a reading command", async () => {
    const project = contained({}, ["@checks"]);
    const { work, outputs } = open(project);
    await work([
      "npm run -s build",
      read("dist/app.js"),
      { tool: "list_files", input: { path: "dist" } },
      { tool: "grep", input: { pattern: "built", path: "dist" } },
      { tool: "glob", input: { pattern: "*.js", path: "dist" } },
      "npm test -s",
      "cat dist/app.js",
    ]);
    assert.match(outputs[0]!, /stays in the sandbox: .*dist.*keep_output/);
    assert.deepEqual(outputs.slice(1), [
      "1\tbuilt",
      "app.js",
      "dist/app.js:1:built",
      "dist/app.js",
      "found built\n[Exit code 0]",
      "built\n[Exit code 0]",
    ]);
    assert.equal(project.has("dist"), false);
  });

  it("keeps a granted formatter contained, and asks about what it changed", async () => {
    const project = contained({}, ["@checks", "run(node format.js)"]);
    const { work, asked } = open(project, [KEEP, KEEP]);
    await work(["npm run format", "node format.js"]);
    assert.deepEqual(
      asked.map(({ changes }) => changes!.files[0]!.after),
      Array(2).fill("saw the diary: false"),
    );
    assert.equal(project.read("todo.txt"), "one\ntwo\n");
  });

  it("says that output is held when it ends, and keeps it as a draft that applies later", async () => {
    const project = contained();
    const first = open(project);
    const { draft } = await first.work(["node build.js"]);
    first.conversation().close();
    assert.match(first.notices.join(), /holds git-ignored output \(dist\)\. It is kept as a draft/);
    const later = open(project, [{ choice: "once", bring: [project.path("dist")] }]);
    assert.deepEqual(
      (await later.assent.drafts()).map(({ id, files, outputs }) => [id, files, outputs]),
      [[draft!.id, 0, 1]],
    );
    await (await later.reopen(draft!.id)).reviewDraft({ isFinal: true });
    assert.deepEqual([project.read("dist/app.js"), await later.assent.drafts()], ["built", []]);
  });

  it("offers no cache with keep_output, and leaves no draft for one", async () => {
    const project = contained({ ".gitignore": "node_modules/\ndist/\n__pycache__/\n*.tsbuildinfo\n", ...DEPENDENCIES });
    const caches = [
      "node_modules/.cache/a",
      "node_modules/.vite/b",
      "lib/__pycache__/c.pyc",
      "d.tsbuildinfo",
      ".pytest_cache/v/e",
    ];
    const fill = `for (const f of ${JSON.stringify(caches)}) fs.mkdirSync(path.dirname(f), { recursive: true }), fs.writeFileSync(f, "")`;
    const { work, asked, assent } = open(project, [APPLY]);
    const result = await work([
      `node -e '${fill}; fs.writeFileSync(".pytest_cache/.gitignore", "*")'`,
      "node build.js",
      KEEP_OUTPUT,
    ]);
    assert.deepEqual([namesIn(asked[0]!, project.root), project.read("dist/app.js")], [["dist/app.js"], "built"]);
    assert.deepEqual([result, await assent.drafts()], [{ status: "done" }, []]);
  });

  it("does not take a tracked .npmrc or .env.test for modified", async () => {
    const project = contained({ ".npmrc": "save-exact=true\n", ".env.test": "PORT=1\n" });
    const { work, outputs } = open(project);
    await work([inScript("git status -s; git diff; npm config get save-exact")]);
    assert.equal(outputs[0], "true\n[Exit code 0]");
  });

  for (const [what, before, installed] of [
    ["a first large install", {}, { ...DEPENDENCIES, "node_modules/q/index.js": "module.exports = 2;" }],
    ["a first small install", {}, { "node_modules/q/index.js": "module.exports = 2;" }],
    ["one more package", DEPENDENCIES, { "node_modules/q/index.js": "module.exports = 2;" }],
    [
      "a file deep in a package",
      { ...DEPENDENCIES, "node_modules/q/other.js": "" },
      { "node_modules/q/index.js": "module.exports = 2;" },
    ],
  ] as const) {
    it(`sees ${what} from outside the sandbox in its next command, beside held output`, async () => {
      const project = contained(before);
      const { work, outputs } = open(project);
      await work(["node build.js", `node -p 'require("q")'`]);
      assert.match(outputs[1]!, /Cannot find module/);
      project.write(installed);
      await work([`node -p 'require("q") + fs.readFileSync("dist/app.js")'`]);
      assert.equal(outputs[0], "2built\n[Exit code 0]");
    });
  }

  it("installs outside when asked to, and is told to end its jobs to see all of that", async () => {
    const project = contained(DEPENDENCIES);
    const install = `node -e 'fs.writeFileSync("node_modules/q.js", "module.exports = 2;")'`;
    const { work, outputs } = open(project, [APPLY, APPLY, APPLY]);
    const outside = { tool: "execute_command", input: { command: install, uncontained: true } };
    await work(["node build.js", background(SERVER), `node -p 'require("q")'`, outside, "node -p 1"]);
    assert.deepEqual([project.has("node_modules/q.js"), /End your background jobs/.test(outputs[4]!)], [true, true]);
    await work([{ tool: "kill_process", input: { id: /job-\w+/.exec(outputs[1]!)![0] } }, `node -p 'require("q")'`]);
    assert.equal(outputs[1], "2\n[Exit code 0]");
  });

  for (const words of ["commit -q --allow-empty -m Lost", "branch lost", "switch -qc lost"]) {
    it(`is told that git ${words} in a script is not kept`, async () => {
      const project = contained();
      const { work, outputs } = open(project);
      await work([inScript(`git ${words}`), inScript("git status -s; git log --all --format=%s%d")]);
      assert.match(outputs[0]!, /Not kept: what it did to git's commits, branches or stash/);
      assert.deepEqual(
        [outputs[1], project.git("log", "--all", "--format=%s%d")],
        ["Start (HEAD -> main)\n[Exit code 0]", "Start (HEAD -> main)"],
      );
    });
  }

  it("drops the changes of a command that timed out", async () => {
    const project = contained();
    const { work, outputs } = open(project);
    const slow = `node -e 'fs.writeFileSync("half", ""); setInterval(() => {}, 1000)'`;
    await work([{ tool: "execute_command", input: { command: slow, timeout: 1 } }, `node -p 'fs.existsSync("half")'`]);
    assert.match(outputs.join(), /Timed out[^]*discarded.\],false/);
  });
});
