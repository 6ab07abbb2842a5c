import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { copyFileSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { bundle } from "../../../scripts/bundle";
import { writeDeclarations } from "../../../scripts/declarations";
import { ROOT } from "../../../scripts/project";
import { snakeCase } from "../../../src/config/names";
import { OPTION_NAMES, optionNamed } from "../../../src/config/options";
import { ModelServer } from "../../support/model-server";
import { Project } from "../project";
import { EDITOR_EXAMPLE, examples } from "./examples";

describe("the built package, with no other installed", function () {
  this.timeout(240_000);
  const project = new Project();
  let model: ModelServer;
  const node = async (...args: string[]) => {
    const home = project.home.root;
    const env = { PATH: process.env.PATH, HOME: home, USERPROFILE: home, MODEL_URL: model.url };
    const running = promisify(execFile)(process.execPath, args, { cwd: project.root, env });
    return (await running.catch(({ stdout, stderr }) => assert.fail(stdout + stderr))).stdout.trim();
  };

  before(async () => {
    model = await ModelServer.start();
    const installed = project.path("node_modules/assent");
    await bundle(path.join(installed, "dist"));
    writeDeclarations(path.join(installed, "dist/types"));
    copyFileSync(path.join(ROOT, "package.json"), path.join(installed, "package.json"));
  });
  after(() => model.close());

  for (const [title, code] of examples(ROOT)) {
    if (title === EDITOR_EXAMPLE) continue;
    it(`runs the example “${title}”`, async () => {
      const run = [{ calls: [{ tool: "notify", input: { text: "Green." } }] }, { text: "Done." }];
      const greeting = { calls: [{ tool: "write_file", input: { path: "hello.txt", content: "Hello\n" } }] };
      model.script(...(title === "Drafts" ? [greeting, { text: "Done." }] : [...run, ...run]));
      assert.match(code, /^same\(/m);
      project.write({
        "example.mjs": `import { deepEqual as same } from "node:assert/strict";\n${code}console.log("end");`,
      });
      assert.equal(await node("example.mjs"), "end");
    });
  }

  it("can be required, and loads only its start until createAssent is called", async () => {
    const script = `
      const { createChecker, createAssent } = require("assent");
      createChecker({ roots: [process.cwd()] }).check({ tool: "execute_command", args: { command: "ls" } });
      const loaded = Object.keys(require.cache).map((file) => require("node:path").basename(file));
      createAssent().then((assent) => console.log(loaded.filter((file) => !/^(start|rolldown)-/.test(file)).join(), assent.check({ tool: "mine", args: {} }).decision));`;
    assert.equal(await node("-e", script), "index.js ask");
  });

  it("holds each module once, in 6.5 MB or less", () => {
    const dist = project.path("node_modules/assent/dist");
    const files = readdirSync(dist).filter((name) => name !== "types");
    const texts = files.map((name) => readFileSync(path.join(dist, name), "latin1"));
    // A phrase of the settings, which each entry needs.
    assert.equal(texts.filter((text) => text.includes("It holds a second document")).length, 1);
    assert.ok(!texts.some((text) => /require\(.\.\/(cli|extension)\.js/.test(text)));
    assert.ok(texts.join("").length <= 6_500_000);
  });

  it("does not crash a program whose paused call times out", async () => {
    const script = `require("assent").createAssent({ approval: { timeout: 0.01 } })
      .then((assent) => assent.tool({ name: "mine", run() {} }).start({}))
      .then(({ paused }) => console.log(paused));`;
    assert.equal(await node("-e", script), "true");
  });

  it("has types that compile, catch mistakes, and know every option", async () => {
    const keys = OPTION_NAMES.map((name) => {
      const key = JSON.stringify(snakeCase(name).replace("default_mode", "mode"));
      const holder = optionNamed(name).group === "approval" ? 'Extract<Config["approval"], object>' : "Config";
      return `export type ${name}Option = ${holder}[${key}];`;
    });
    const compilerOptions = { strict: true, noEmit: true, module: "nodenext", target: "es2022", types: [] };
    project.write({
      "tsconfig.json": JSON.stringify({ compilerOptions, files: ["user.mts"] }),
      "user.mts": `
        import { createAssent, createChecker, type Approver, type AssentApi, type Config } from "assent";
        export const api: AssentApi = { createAssent, createChecker };
        const assent = await createAssent({ approval: { timeout: 5 }, deny: ["bash"] });
        const double = assent.tool({ name: "double", run: async ({ n }: { n: number }) => n * 2 });
        const approver: Approver = { ask: async () => ({ choice: "once" }) };
        assent.agent({ tools: [double], approver }).setApprover(({ verdict }) => verdict.risk === "low");
        const step = await double.start({ n: 1 });
        export const result: number = step.paused ? await double({ n: 1 }) : step.result;
        // @ts-expect-error
        await double({ n: "1" });
        // @ts-expect-error
        await createAssent({ denny: [] });
        // @ts-expect-error
        assent.setApprover(() => "yes");
        ${keys.join("\n")}`,
    });
    assert.equal(await node(require.resolve("typescript/bin/tsc")), "");
  });
});
