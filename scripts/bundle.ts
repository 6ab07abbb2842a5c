import { readFile, rm, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import path from "node:path";
import { build, type Plugin } from "esbuild";

const ROOT = path.resolve(__dirname, "..");
const ENTRIES = {
  extension: "src/editor/extension.ts",
  index: "src/index.ts",
  cli: "src/cli/entry.ts",
  "cli-main": "src/cli/main.ts",
  "hook-alone": "src/engine/hook-alone.ts",
};
/** A short-lived process loads these, with src/cli/code-cache.ts, so each millisecond of their start counts. */
const SHORT_LIVED = ["cli-main", "hook-alone"];
const SELDOM_USED = /^(proper-lockfile|write-file-atomic|diff|ignore|node:(child_process|net|timers\/promises))$/;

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
      bundler.onResolve({ filter: /^[a-z][a-z/-]*$/ }, ({ kind, path: name, resolveDir }) => {
        if (kind !== "require-call" || resolveDir.includes("node_modules")) return undefined;
        const library = `library-${name.replaceAll("/", "-")}`;
        found.set(library, require.resolve(name));
        return { path: `./${library}.js`, external: true };
      });
    },
  };
}

/** Runs each `*.macro.ts` now, and bundles only the values that it exports. From source it is an ordinary module. */
const macros: Plugin = {
  name: "macros",
  setup(bundler) {
    bundler.onLoad({ filter: /\.macro\.ts$/ }, ({ path: file }) => ({
      contents: JSON.stringify(createRequire(__filename)(file)),
      loader: "json",
    }));
  },
};

/** Loads a seldom used library when one of its exports is first read. */
const onFirstUse: Plugin = {
  name: "on-first-use",
  setup(bundler) {
    const namespace = "on-first-use";
    bundler.onResolve({ filter: SELDOM_USED }, (imported) =>
      imported.namespace === namespace ? undefined : { path: imported.path, namespace },
    );
    // esbuild copies a module's own exports, but keeps its prototype.
    bundler.onLoad({ filter: /./, namespace }, ({ path: name }) => ({
      contents: `const get = (_, key) => (key === "default" ? require("${name}") : require("${name}")[key]);
        module.exports = Object.create(new Proxy({}, { get }), { __esModule: { value: true } });`,
    }));
    // Only jsonc-parser's formatter needs these tables, which take over a millisecond to fill.
    bundler.onResolve({ filter: /^\.\/string-intern$/ }, ({ resolveDir }) => ({
      path: path.join(resolveDir, "string-intern.js"),
      sideEffects: false,
    }));
  },
};

/** Each `import * as vscode` would copy the whole API. Like the plugin above, this hands it on as a prototype. */
const uncopiedApi: Plugin = {
  name: "uncopied-api",
  setup(bundler) {
    const namespace = "uncopied-api";
    bundler.onResolve({ filter: /^vscode$/ }, (imported) =>
      imported.namespace === namespace ? { external: true } : { path: imported.path, namespace },
    );
    bundler.onLoad({ filter: /./, namespace }, () => ({
      contents: 'module.exports = Object.create(require("vscode"), { __esModule: { value: true } });',
    }));
  },
};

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

/** esbuild leaves such characters in regular expressions. The code cache reads its sources as ASCII, which is faster. */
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
      plugins: [
        ...(SHORT_LIVED.includes(name) ? [onFirstUse] : []),
        macros,
        uncopiedApi,
        lazyBundles(entries),
        ...(name in ENTRIES ? [] : [sharedChecker(entries)]),
      ],
      logLevel: "warning",
    });
  }
  for (const name of entries.keys()) await escapeNonAscii(path.join(outdir, `${name}.js`));
}
