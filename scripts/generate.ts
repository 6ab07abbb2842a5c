import { writeFileSync } from "node:fs";
import path from "node:path";
import { generatedFiles } from "./generated-files";
import { ROOT, runScript } from "./project";

runScript(async () => {
  for (const [file, text] of Object.entries(await generatedFiles())) writeFileSync(path.join(ROOT, file), text);
});
