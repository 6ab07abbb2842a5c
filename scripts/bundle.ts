import { readFile, rm } from "node:fs/promises";
import { createRequire } from "node:module";
import path from "node:path";
import { build } from "esbuild";
import type { ChunkingContext, Plugin } from "rolldown";

const ROOT = path.resolve(__dirname, "..");
const ENTRIES = { extension: "src/editor/extension.ts", index: "src/index.ts", cli: "src/cli/entry.ts" };
/** Libraries that our code loads with `require`, as it needs them seldom but then cannot wait. */
const REQUIRED = {
  yaml: "yaml",
  dotenv: "dotenv",
  graphql: "graphql/language/parser",
  "proper-lockfile": "proper-lockfile",
  "write-file-atomic": "write-file-atomic",
};

/** Leaves such a `require` in place, and points it at the library's own file. */
const requiredLibraries: Plugin = {
  name: "required-libraries",
  resolveId: {
    filter: { id: new RegExp(`^(${Object.values(REQUIRED).join("|")})$`) },
    handler: (name, _, { kind }) =>
      kind === "require-call" ? { id: `./${name.split("/")[0]}.js`, external: true } : null,
  },
};

/** Runs each `*.macro.ts` now, and bundles only the values that it exports. From source it is an ordinary module. */
const macros: Plugin = {
  name: "macros",
  load: {
    filter: { id: /\.macro\.ts$/ },
    handler: (file) => ({ code: JSON.stringify(createRequire(__filename)(file)), moduleType: "json" }),
  },
};

/**
 * What loads at a start uses little of these libraries, and later code much of them. So these importers get a copy of
 * their own, which holds only what they use.
 */
const TRIMMED: Record<string, RegExp> = {
  "zod/mini": /./,
  "jsonc-parser": /\b(settings-file|mcp-files)\.ts$/,
  diff: /\bcheck.patch\.ts$/,
};

const trimmedCopies: Plugin = {
  name: "trimmed-copies",
  resolveId: {
    filter: { id: new RegExp(`^((${Object.keys(TRIMMED).join("|")})$|\\.)`) },
    async handler(name, importer = "") {
      if (!(TRIMMED[name] ?? /\?trimmed$/).test(importer)) return null;
      const { id } = (await this.resolve(name, importer.replace(/\?trimmed$/, "")))!;
      return { id: `${id}?trimmed`, moduleSideEffects: false };
    },
  },
  load: { filter: { id: /\?trimmed$/ }, handler: (id) => readFile(id.replace(/\?trimmed$/, ""), "utf8") },
};

const WHOLE_IMPORT = /^import (?:\* as )?(\w+) from ("vscode"|"node:path");/gm;

/** An import of a whole CommonJS module would copy each of its members, in each file that is loaded. */
const uncopiedImports: Plugin = {
  name: "uncopied-imports",
  transform: {
    filter: { id: { include: /\.ts$/, exclude: /node_modules/ } },
    handler: (code) => code.replace(WHOLE_IMPORT, "const $1 = require($2);"),
  },
};

/** With what the CLI loads next: for a hook with no window, for any command, and for `assent check`. */
const STARTS = { ...ENTRIES, hook: "src/engine/hook-alone.ts", main: "src/cli/main.ts", check: "src/cli/check.ts" };

/** Each file costs time to load, so what the same entries need at their start goes into one, named after them. */
function startChunk(id: string, graph: ChunkingContext): string | null {
  // No other file may need an entry's, which would start it, or the editor's, which needs `vscode`.
  if (graph.getModuleInfo(id)?.isEntry) return null;
  const importers = new Set([id]);
  for (const module of importers) graph.getModuleInfo(module)?.importers.forEach((each) => importers.add(each));
  // Where a library in REQUIRED is also imported, its file and the start's would need each other.
  const infos = [...importers].map((module) => graph.getModuleInfo(module));
  if (infos.some((info) => info?.isEntry && info.importers.length > 0)) return null;
  const entries = Object.entries(STARTS).filter(([, file]) => importers.has(path.join(ROOT, file)));
  if (entries.length === 0) return null;
  if (id.startsWith(path.join(ROOT, "src", "editor"))) return "start-editor";
  const names = entries.map(([name]) => name);
  // The hook starts for each call of an agent, and what it needs is little for the others to load too.
  return names.includes("cli") ? "start-cli" : `start-${names.join("-")}`;
}

/** The conversation view's page. Its font is inlined, so that the content policy need name no address. */
async function bundlePage(outdir: string): Promise<void> {
  const out = "conversation-page";
  await build({
    absWorkingDir: ROOT,
    entryPoints: [
      { in: "src/editor/conversation/page/main.tsx", out },
      { in: "media/conversation.css", out },
    ],
    outdir,
    bundle: true,
    minify: true,
    target: "es2023",
    loader: { ".ttf": "dataurl" },
    logLevel: "warning",
  });
}

/**
 * One graph for all entries, split at each `import()`, so that a module exists once and heavy code loads on first use.
 * esbuild cannot split CommonJS, which the editor needs and Node starts faster.
 */
async function bundleGraph(dir: string): Promise<void> {
  const rolldown = await import("rolldown");
  await rolldown.build({
    cwd: ROOT,
    input: { ...ENTRIES, ...REQUIRED },
    preserveEntrySignatures: "allow-extension",
    platform: "node",
    external: ["vscode"],
    resolve: { mainFields: ["module", "main"] },
    transform: { target: "node20.19" },
    plugins: [macros, requiredLibraries, trimmedCopies, uncopiedImports],
    output: {
      dir,
      format: "cjs",
      strict: true,
      minify: true,
      dynamicImportInCjs: false,
      comments: { legal: true, annotation: false, jsdoc: false },
      charset: "ascii",
      codeSplitting: { groups: [{ name: startChunk, debugName: "start", includeDependenciesRecursively: false }] },
    },
  });
}

export async function bundle(outdir = path.join(ROOT, "dist")): Promise<void> {
  await rm(outdir, { recursive: true, force: true });
  await Promise.all([bundlePage(outdir), bundleGraph(outdir)]);
}
