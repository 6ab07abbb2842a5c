import { spawn } from "node:child_process";
import { once } from "node:events";
import { parseArgs } from "node:util";
import which from "which";
import { installModels } from "../test/models/installed";
import { ONLY_LOOPBACK } from "../test/peers/installed";
import { ROOT, runScript } from "./project";

runScript(async () => {
  const { values } = parseArgs({ options: { grep: { type: "string" }, small: { type: "boolean" } } });
  const missing = ["bwrap", "micromamba", "curl"].filter((program) => !which.sync(program, { nothrow: true }));
  if (missing.length > 0) throw new Error(`The model tests need Linux with ${missing.join(", ")}.`);
  const model = values.small ? "SmolLM2-360M-Instruct" : "SmolLM2-1.7B-Instruct";
  installModels(model);

  const mocha = ["node_modules/mocha/bin/mocha.js", "test/models/*.test.ts", "--fail-zero", "--exit", "--timeout=0"];
  const tests = spawn("bwrap", [...ONLY_LOOPBACK, process.execPath, ...mocha, "--grep", values.grep ?? "."], {
    cwd: ROOT,
    env: { ...process.env, ASSENT_TEST_MODEL: model },
    stdio: "inherit",
  });
  await once(tests, "exit");
  process.exitCode = tests.exitCode ?? 1;
});
