import path from "node:path";

const NAMES = new Set(
  `node_modules bower_components .yarn .pnpm-store .next .nuxt .svelte-kit .turbo .parcel-cache .angular .nx __pycache__
  .mypy_cache .tox .nox .gradle .dart_tool Pods DerivedData .stack-work .zig-cache .vscode-test .direnv .pixi`.split(
    /\s+/,
  ),
);
/** The first is the mark of the Cache Directory Tagging Specification, which Cargo and many others set. */
const MARKS = new Set(["CACHEDIR.TAG", "pyvenv.cfg", "conda-meta", "CMakeCache.txt"]);

/** Whether a folder holds installed packages or a cache, which a tool can make again. */
export function isGenerated(folder: string, names: readonly string[]): boolean {
  return NAMES.has(path.basename(folder)) || names.some((name) => MARKS.has(name));
}
