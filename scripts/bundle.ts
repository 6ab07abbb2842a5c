import { readFile, rm, writeFile } from "node:fs/promises";
import path from "node:path";
import { build, type Plugin } from "esbuild";

const ROOT = path.resolve(__dirname, "..");
const ENTRIES = {
  extension: "src/editor/extension.ts",
  index: "src/index.ts",
  cli: "src/cli/entry.ts",
  "cli-main": "src/cli/main.ts",
  "hook-alone": "src/app/hook-alone.ts",
};

/**
 * Turns each `import("./x")` into a bundle of its own, so that heavy code loads on first use. esbuild splits only ES
 * modules, which start slower. Such a bundle has its own copy of what it imports: no shared state, no `instanceof`.
 */
function lazyBundles(found: Map<string, string>): Plugin {
  return {
    name: "lazy-bundles",
    setup(bundler) {
      bundler.onResolve({ filter: /^\./ }, ({ kind, path: target, resolveDir }) => {
        if (kind !== "dynamic-import" || resolveDir.includes("node_modules")) return undefined;
        const file = path.resolve(resolveDir, target);
        const name = path.relative(path.join(ROOT, "src"), file).replaceAll(path.sep, "-");
        found.set(name, file);
        return { path: `./${name}.js`, external: true };
      });
      // `require` in our own code is for a library that is seldom needed, but then at once.
      bundler.onResolve({ filter: /^[a-z]+$/ }, ({ kind, path: name, resolveDir }) => {
        if (kind !== "require-call" || resolveDir.includes("node_modules")) return undefined;
        found.set(`library-${name}`, require.resolve(name));
        return { path: `./library-${name}.js`, external: true };
      });
    },
  };
}

/** The checker is large, and most lazy bundles need it. Entry points, which must start fast, keep their own copy. */
function sharedChecker(found: Map<string, string>): Plugin {
  return {
    name: "shared-checker",
    setup(bundler) {
      bundler.onResolve({ filter: /\/check\/checker$/ }, ({ kind }) => {
        if (kind === "entry-point") return undefined;
        found.set("checker", "src/check/checker.ts");
        return { path: "./checker.js", external: true };
      });
    },
  };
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

/** esbuild leaves such characters in regular expressions, and one is enough to make V8 hold the source twice as wide. */
async function escapeNonAscii(file: string): Promise<void> {
  const escaped = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  await writeFile(file, (await readFile(file, "utf8")).replace(/[\u0080-\uffff]/g, escaped));
}

export async function bundle(outdir = path.join(ROOT, "dist")): Promise<void> {
  await rm(outdir, { recursive: true, force: true });
  await bundlePage(outdir);
  const entries = new Map(Object.entries(ENTRIES));
  // A Map's iterator also visits the entries that each build adds.
  for (const [name, file] of entries) {
    await build({
      absWorkingDir: ROOT,
      entryPoints: { [name]: file },
      outdir,
      bundle: true,
      minify: true,
      platform: "node",
      format: "cjs",
      target: "node20.19",
      mainFields: ["module", "main"],
      supported: { "dynamic-import": false },
      external: ["vscode"],
      plugins: [lazyBundles(entries), ...(name in ENTRIES ? [] : [sharedChecker(entries)])],
      logLevel: "warning",
    });
  }
  for (const name of ["cli-main.js", "hook-alone.js"]) await escapeNonAscii(path.join(outdir, name));
}
