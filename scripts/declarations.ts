import { spawnSync } from "node:child_process";
import { ROOT } from "./project";

// Checking types is the job of `npm run typecheck`.
const OPTIONS = "--noEmit false --noCheck --declaration --emitDeclarationOnly --rootDir src";

export function writeDeclarations(outdir = "dist/types"): void {
  const args = [require.resolve("typescript/bin/tsc"), ...OPTIONS.split(" "), "--outDir", outdir];
  const { status } = spawnSync(process.execPath, args, { cwd: ROOT, stdio: "inherit" });
  if (status !== 0) throw new Error("The type declarations could not be written.");
}
