import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import path from "node:path";
import { Script } from "node:vm";
import { storeHome } from "../store/locations";

const SEAL_BYTES = 32;
/** V8 keeps only the functions that have run, so the first few uses each add theirs. */
const ROUNDS = 5;

/**
 * Loads a bundle with V8's compiled code from an earlier run, which Node 20 cannot do by itself. `keep` saves that code.
 * The cache is code, so it lives in the private store, where no agent writes unasked.
 */
export function loadCached<Exports>(file: string, load: NodeJS.Require): { exports: Exports; keep: () => void } {
  const source = readFileSync(file);
  const cache = path.join(storeHome(), "cache", `cli-${process.versions.v8}-${process.arch}`);
  // V8 compares only the source's length, and crashes on damaged data.
  const sealOf = (data: Buffer): Buffer => createHash("sha256").update(source).update(data).digest();
  const stored = attempt(() => readFileSync(cache));
  const sealed = stored?.subarray(SEAL_BYTES);
  const valid = sealed && sealOf(sealed).equals(stored!.subarray(0, SEAL_BYTES)) ? sealed : undefined;
  const script = new Script(`(function(module,exports,require,__filename,__dirname){${source.toString()}\n})`, {
    filename: file,
    cachedData: valid?.subarray(1),
  });
  const round = valid && !script.cachedDataRejected ? valid[0]! : 0;
  const module = { exports: {} as Exports };
  (script.runInThisContext() as (...scope: unknown[]) => void)(module, module.exports, load, file, path.dirname(file));
  const save = (): void => {
    const data = Buffer.concat([Buffer.of(round + 1), script.createCachedData()]);
    mkdirSync(path.dirname(cache), { recursive: true, mode: 0o700 });
    writeFileSync(`${cache}.${process.pid}`, Buffer.concat([sealOf(data), data]), { mode: 0o600 });
    renameSync(`${cache}.${process.pid}`, cache);
  };
  return { exports: module.exports, keep: () => void (round < ROUNDS && attempt(save)) };
}

/** Without a cache all works, only slower. */
function attempt<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
