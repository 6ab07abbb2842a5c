import { type DiskState, sameContent } from "../file-state";
import { merge, type Labels } from "../undo/merge";

/**
 * What a path holds with both the draft's change and the person's, or nothing where they conflict. `base` is left out
 * where it is not known. With `labels`, text that conflicts gets markers instead.
 */
export function mergeStates(
  base: DiskState | undefined,
  draft: DiskState,
  real: DiskState,
  labels?: Labels,
): DiskState | undefined {
  const content = mergeContent(base, draft, real, labels);
  if (!content || !("mode" in content && "mode" in draft && "mode" in real) || draft.kind !== real.kind) return content;
  const isDraftsMode = base !== undefined && "mode" in base && ((base.mode ?? 0) & 0o777) !== draft.mode;
  return { ...content, mode: isDraftsMode ? draft.mode : real.mode };
}

function mergeContent(
  base: DiskState | undefined,
  draft: DiskState,
  real: DiskState,
  labels: Labels | undefined,
): DiskState | undefined {
  if (sameContent(draft, real) || (base && sameContent(base, real))) return draft;
  if (base && sameContent(base, draft)) return real;
  // Bytes stand for themselves, so any encoding that keeps ASCII's line break is merged unharmed.
  const [old, ours, theirs] = [base, draft, real].map((state) => {
    if (state === base && state?.kind === "absent") return "";
    return state?.kind === "file" && !state.bytes.includes(0) ? Buffer.from(state.bytes).toString("latin1") : undefined;
  });
  const text =
    old === undefined || ours === undefined || theirs === undefined ? undefined : merge(old, ours, theirs, labels);
  return text === undefined || draft.kind !== "file" ? undefined : { ...draft, bytes: Buffer.from(text, "latin1") };
}
