import { spawnSync } from "node:child_process";
import { bundle } from "./bundle";
import { ROOT, runScript } from "./project";

// Checking types is the job of `npm run typecheck`.
const DECLARATIONS = "--noEmit false --noCheck --declaration --emitDeclarationOnly --rootDir src --outDir dist/types";

runScript(async () => {
  await bundle();
  const args = [require.resolve("typescript/bin/tsc"), ...DECLARATIONS.split(" ")];
  const { status } = spawnSync(process.execPath, args, { cwd: ROOT, stdio: "inherit" });
  if (status !== 0) throw new Error("The type declarations could not be written.");
});
