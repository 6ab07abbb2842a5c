// A macro: the build runs this file, and bundles only the values that it exports.
import path from "node:path";
import { buildSync } from "esbuild";

function bundled(file: string): string {
  const entryPoints = [path.join(__dirname, "page", file)];
  return buildSync({ entryPoints, bundle: true, minify: true, target: "es2022", write: false }).outputFiles[0]!.text;
}

export const SCRIPT = bundled("main.tsx");
export const STYLE = bundled("style.css");
