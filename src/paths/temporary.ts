import { memoized } from "../base/memo";
import type { Effect } from "../policy/effects";
import { temporaryEntry } from "../policy/places";
import type { DraftView } from "./draft-view";
import { lookUp } from "./resolver";

/**
 * Tells whether a real path, in a call with these effects, is in the run's own `/tmp` and not in the host's. Its first
 * name decides: the run has it, the host does not, or the call writes a file of that very name.
 */
export function ownTemporaries(effects: readonly Effect[], draft?: DraftView): (path: string) => boolean {
  const written = new Set(effects.flatMap((each) => (each.kind === "write" && !each.folder ? each.path.real : [])));
  const isOwn = memoized((entry) => written.has(entry) || draft?.hasTemporary(entry) === true || !lookUp(entry));
  return (path) => {
    const entry = temporaryEntry(path);
    return entry !== undefined && isOwn(entry);
  };
}
