import { mkdirSync } from "node:fs";
import path from "node:path";
import { storeHome } from "../store/locations";

/** Node 20 has no such cache. It is code, so it lives in the private store, where no agent writes unasked. */
export function enableCompileCache(): void {
  const { enableCompileCache: enable } = process.getBuiltinModule("node:module") as {
    enableCompileCache?: (folder: string) => unknown;
  };
  if (!enable) return;
  try {
    const folder = path.join(storeHome(), "cache");
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    enable(folder);
  } catch {
    // Without it all works, only slower.
  }
}
