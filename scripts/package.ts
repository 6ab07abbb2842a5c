import { copyFile, stat } from "node:fs/promises";
import path from "node:path";
import { name, version } from "../package.json";
import { packageExtension, stageExtension } from "./extension";
import { ROOT, runScript } from "./project";

runScript(async () => {
  const file = `${name}-${version}.vsix`;
  await copyFile(await packageExtension(await stageExtension()), path.join(ROOT, file));
  const { size } = await stat(path.join(ROOT, file));
  console.log(`Wrote ${file} (${(size / 1e6).toFixed(2)} MB)`);
});
