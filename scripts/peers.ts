import { spawn } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import { parseArgs } from "node:util";
import which from "which";
import { installPeers, ONLY_LOOPBACK } from "../test/peers/installed";
import { locateChromium, locateEditor } from "./editor/locate";
import { ROOT, runScript } from "./project";

runScript(async () => {
  const { values, positionals } = parseArgs({ allowPositionals: true, options: { grep: { type: "string" } } });
  if (!which.sync("bwrap", { nothrow: true }))
    throw new Error("The peer tests need Linux with bubblewrap, to keep the agents off the network.");
  // A desktop's display may be out of reach from another network namespace.
  process.env.ASSENT_EDITOR = "code-server";
  // Whatever needs the network comes first.
  await locateEditor();
  locateChromium();
  await installPeers();

  const files = positionals.length > 0 ? positionals.map((file) => path.resolve(file)) : ["test/peers/*.test.ts"];
  const mocha = [
    path.join(ROOT, "node_modules/mocha/bin/mocha.js"),
    ...["--forbid-only", "--fail-zero", "--exit", "--timeout=180000", "--slow=30000"],
    ...(values.grep ? ["--grep", values.grep] : []),
  ];
  const tests = spawn("bwrap", [...ONLY_LOOPBACK, process.execPath, ...mocha, ...files], {
    cwd: ROOT,
    stdio: "inherit",
  });
  await once(tests, "exit");
  process.exitCode = tests.exitCode ?? 1;
});
