import { mkdirSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import path from "node:path";
import { Script } from "node:vm";
import { storeHome } from "../store/locations";

const SEAL_BYTES = 20;
/** V8 keeps only the functions that have run, so the first few uses each add theirs. */
const ROUNDS = 5;

/**
 * Loads bundles with V8's compiled code from an earlier run, which Node 20 cannot do by itself. The cache is code, so it
 * lives in the private store, where no agent writes unasked.
 */
export class CodeCache {
  private readonly unsaved: (() => void)[] = [];

  constructor(
    private readonly folder: string,
    private readonly plainRequire: (name: string) => unknown,
  ) {}

  /** Bundles that it loads on first use are cached too. */
  load(name: string): unknown {
    const filename = path.join(this.folder, name);
    const cache = path.join(
      storeHome(),
      "cache",
      `${path.basename(name, ".js")}-${process.versions.v8}-${process.arch}`,
    );
    // Not imported: a hook that finds a window never needs it.
    const { createHash } = process.getBuiltinModule("node:crypto");
    const { ino, size, ctimeMs } = statSync(filename);
    // V8 compares only the source's length, and crashes on damaged data.
    const sealOf = (data: Buffer): Buffer =>
      createHash("sha1").update(`${filename} ${ino} ${size} ${ctimeMs}`).update(data).digest();
    const stored = attempt(() => readFileSync(cache));
    const sealed = stored?.subarray(SEAL_BYTES);
    const valid = sealed && sealOf(sealed).equals(stored!.subarray(0, SEAL_BYTES)) ? sealed : undefined;
    const source = `(function(module,exports,require,__filename,__dirname){${readFileSync(filename, "latin1")}\n})`;
    const script = new Script(source, { filename, cachedData: valid?.subarray(1) });
    const round = valid && !script.cachedDataRejected ? valid[0]! : 0;
    const save = (): void => {
      const data = Buffer.concat([Buffer.of(round + 1), script.createCachedData()]);
      mkdirSync(path.dirname(cache), { recursive: true, mode: 0o700 });
      writeFileSync(`${cache}.${process.pid}`, Buffer.concat([sealOf(data), data]), { mode: 0o600 });
      renameSync(`${cache}.${process.pid}`, cache);
    };
    if (round < ROUNDS) this.unsaved.push(save);
    const module = { exports: {} };
    const run = script.runInThisContext() as (...scope: unknown[]) => void;
    run(module, module.exports, this.require, filename, this.folder);
    return module.exports;
  }

  /** Saves the code that has run so far. */
  readonly keep = (): void => this.unsaved.splice(0).forEach(attempt);

  private readonly bundles = new Map<string, unknown>();

  private readonly require = (name: string): unknown => {
    if (!name.startsWith("./")) return this.plainRequire(name);
    if (!this.bundles.has(name)) this.bundles.set(name, this.load(name));
    return this.bundles.get(name);
  };
}

/** Without a cache all works, only slower. */
function attempt<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
