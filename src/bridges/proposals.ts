import type { FileChange } from "../workspace/change-set";
import { type Disk, realDisk } from "../workspace/file-state";
import type { Original } from "../workspace/staleness";

/** A change that another agent will write itself. */
export interface OutsideChange {
  readonly change: FileChange;
  readonly original: Original;
}

/**
 * It starts from the disk: another agent does not see an editor's unsaved text, and writes UTF-8. `editable` only where
 * the reviewer's edits can be passed back to the agent.
 */
export function outsideChange(
  path: string,
  editable: boolean,
  written: (before: string | undefined, bytes: Uint8Array | undefined) => string | undefined,
  disk = realDisk,
): OutsideChange {
  const original = lookAt(path, disk);
  const { state } = original;
  const bytes = state.kind === "file" ? state.bytes : undefined;
  const before = bytes && Buffer.from(bytes).toString();
  return {
    change: { path, before, after: written(before, bytes), editable },
    original,
  };
}

export function lookAt(path: string, disk: Disk): Original {
  const real = disk.realPath(path, "target");
  return { path, reach: "target", real, state: disk.read(real) };
}
