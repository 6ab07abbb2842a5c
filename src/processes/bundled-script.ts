import { buildSync } from "esbuild";

/** For macros. A program as text needs no file, which an update of Assent may have removed by the time it starts. */
export function bundledScript(entry: string): string {
  const options = { bundle: true, minify: true, platform: "node", target: "node20.19", write: false } as const;
  const define = { "import.meta.url": '"file:///"' };
  return buildSync({ entryPoints: [entry], define, ...options }).outputFiles[0]!.text;
}
