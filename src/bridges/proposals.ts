import type { ChangeSet, FileChange } from "../workspace/change-set";
import { followLinks, readState } from "../workspace/file-state";
import { staleError } from "../workspace/write-failure";

/** What is on the disk: another agent does not see an editor's unsaved text, and writes UTF-8. */
export function savedText(path: string): string | undefined {
  const state = readState(followLinks(path));
  return state.kind === "file" ? Buffer.from(state.bytes).toString() : undefined;
}

/** `editable` only where the reviewer's edits can be passed back to the agent. */
export function proposal(path: string, after: string | undefined, editable: boolean): FileChange {
  return { path, before: savedText(path), after, editable: editable && after !== undefined };
}

/** Throws where the agent would now write over something that the reviewer did not see. */
export function checkUnchanged({ files }: ChangeSet): void {
  for (const { path, before } of files) if (savedText(path) !== before) throw staleError(path);
}
