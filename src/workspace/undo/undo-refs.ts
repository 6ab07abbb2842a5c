import { randomUUID } from "node:crypto";
import { messageOf } from "../../base/errors";
import { describeRef, type GitRef, moveBranch, refsOf, restoreRef } from "./git-refs";
import { byPath } from "./history";
import type { Change, RunStore } from "./run-store";

/** `ref` is how the undo leaves it. */
export interface RefStep {
  readonly kind: "move" | "restore" | "leave";
  readonly ref: GitRef;
}

export interface UndoneRefs {
  readonly steps: readonly RefStep[];
  readonly missed: readonly string[];
  /** The files of each call whose branch or stash entry could not be restored. They may be all that is left of it. */
  readonly mustStay: readonly string[];
}

export function isOfRef({ before, after }: Pick<Change, "before" | "after">): boolean {
  return before.kind === "ref" || after.kind === "ref";
}

/**
 * Brings back the branches and stash entries that `changes` removed or moved. New ones stay, since they may hold work.
 * Without `undo`, the call to record it as, it changes nothing and only says what would come of it.
 */
export async function undoRefs(
  changes: readonly Change[],
  skip: readonly string[],
  undo?: { readonly call: string; readonly store: RunStore },
): Promise<UndoneRefs> {
  const [steps, missed, mustStay]: [RefStep[], string[], string[]] = [[], [], []];
  const undone: Change[] = [];
  const id = randomUUID();
  for (const [path, own] of byPath(changes.filter(isOfRef))) {
    if (skip.includes(path)) continue;
    const [{ before, call: cause }, { after }] = [own[0]!, own.at(-1)!];
    if (before.kind === "ref") {
      try {
        if (after.kind !== "ref") {
          if (await restoreRef(before, !undo)) steps.push({ kind: "restore", ref: before });
        } else if (after.commit !== before.commit && (await moveBranch(after, before, !undo)))
          steps.push({ kind: "move", ref: before });
      } catch (error) {
        const why = messageOf(error).trim().split("\n").at(-1);
        missed.push(`${describeRef(before)} cannot be restored, so its call is not undone: ${why}`);
        for (const change of changes) if (change.call === cause) mustStay.push(change.path);
        continue;
      }
    } else if (after.kind === "ref" && after.branch !== undefined) {
      const refs = await refsOf(after.repository).catch(() => []);
      if (refs.some(({ branch }) => branch === after.branch)) steps.push({ kind: "leave", ref: after });
    }
    // One that stays is recorded as unchanged, so that taking the undo back leaves it alone too.
    const [now, reverts] = [before.kind === "ref" ? before : after, own.map((change) => change.id)];
    if (undo) undone.push({ id: `${id}.${undone.length}`, call: undo.call, path, before: after, after: now, reverts });
  }
  if (undone.length > 0) undo?.store.append({ id, changes: undone });
  return { steps, missed, mustStay };
}
