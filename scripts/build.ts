import { bundle } from "./bundle";
import { writeDeclarations } from "./declarations";
import { runScript } from "./project";

runScript(async () => {
  await bundle();
  writeDeclarations();
});
