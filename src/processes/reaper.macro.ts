import path from "node:path";
import { buildSync } from "esbuild";

/** As text, so that it needs no file, which an update of Assent may have removed by then. */
export const REAPER_SCRIPT = buildSync({
  entryPoints: [path.join(__dirname, "reaper-main.ts")],
  bundle: true,
  minify: true,
  platform: "node",
  target: "node20.19",
  write: false,
}).outputFiles[0]!.text;
