import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { orUndefined } from "../base/errors";
import { storeHome } from "../store/locations";

const DIGEST_BYTES = 32;

/** What differs between versions of Node, or is not in its types. */
interface Loader {
  enableCompileCache?(folder: string): unknown;
  readonly prototype: { _compile: (this: NodeJS.Module, source: string, file: string, ...rest: unknown[]) => unknown };
}

/**
 * The cache is code, so it lives in the private store, where no agent writes unasked. It holds the functions that its
 * first process ran, so each `use` has its own. Without it all works, only slower.
 */
export function enableCompileCache(use: "hook" | "command"): void {
  const loader = process.getBuiltinModule("node:module") as unknown as Loader;
  orUndefined(() => {
    const folder = path.join(storeHome(), "cache", use);
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    if (loader.enableCompileCache) loader.enableCompileCache(folder);
    else cacheOwnFiles(loader, folder);
  });
}

/** Node 20 has no such cache, so this keeps V8's data for the files beside this one. */
function cacheOwnFiles({ prototype }: Loader, folder: string): void {
  const { createRequire, wrap } = process.getBuiltinModule("node:module");
  const { constants, Script } = process.getBuiltinModule("node:vm");
  const compile = prototype._compile;
  const unsaved: (() => void)[] = [];
  prototype._compile = function (source, file, ...rest) {
    if (path.dirname(file) !== __dirname) return compile.call(this, source, file, ...rest);
    const cache = path.join(folder, path.basename(file));
    const cachedData = dataIn(cache, source);
    const importModuleDynamically = constants.USE_MAIN_CONTEXT_DEFAULT_LOADER;
    const script = new Script(wrap(source), { filename: file, cachedData, importModuleDynamically });
    const save = (data: Buffer): void =>
      writeFileSync(cache, Buffer.concat([digestOf(source, data), data]), { mode: 0o600 });
    if (!cachedData || script.cachedDataRejected) unsaved.push(() => save(script.createCachedData()));
    const run = script.runInThisContext() as (...scope: unknown[]) => unknown;
    return run.call(this.exports, this.exports, createRequire(file), this, file, __dirname);
  };
  process.on("exit", () => {
    if (unsaved.length > 0) [() => removeOtherBuilds(folder), ...unsaved].forEach((step) => orUndefined(step));
  });
}

function dataIn(cache: string, source: string): Buffer | undefined {
  const stored = orUndefined(() => readFileSync(cache));
  const data = stored?.subarray(DIGEST_BYTES);
  return data && digestOf(source, data).equals(stored!.subarray(0, DIGEST_BYTES)) ? data : undefined;
}

/** V8 compares only the source's length, and crashes on damaged data. */
function digestOf(source: string, data: Buffer): Buffer {
  const { createHash } = process.getBuiltinModule("node:crypto");
  return createHash("sha256").update(`${process.version} ${process.arch}`).update(source).update(data).digest();
}

function removeOtherBuilds(folder: string): void {
  for (const name of readdirSync(folder)) {
    if (name.endsWith(".js") && !existsSync(path.join(__dirname, name))) rmSync(path.join(folder, name));
  }
}
