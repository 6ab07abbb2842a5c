import { randomUUID } from "node:crypto";
import { messageOf } from "../../base/errors";
import { describeRef, moveBranch, restoreRef } from "./git-refs";
import { byPath } from "./history";
import type { Change, RunStore } from "./run-store";

export interface UndoneRefs {
  readonly restored: readonly string[];
  readonly missed: readonly string[];
  /** The files of each call whose stash entry could not be restored. They may be all that is left of it. */
  readonly mustStay: readonly string[];
}

export function isOfRef({ before, after }: Change): boolean {
  return before.kind === "ref" || after.kind === "ref";
}

/** Brings back the branches and stash entries that `changes` removed or moved. New ones stay, since they may hold work. */
export async function undoRefs(
  call: string,
  changes: readonly Change[],
  skip: readonly string[],
  store: RunStore,
): Promise<UndoneRefs> {
  const [restored, missed, mustStay]: [string[], string[], string[]] = [[], [], []];
  const undone: Change[] = [];
  const id = randomUUID();
  for (const [path, own] of byPath(changes.filter(isOfRef))) {
    if (skip.includes(path)) continue;
    const [{ before, call: cause }, { after }] = [own[0]!, own.at(-1)!];
    if (before.kind === "ref") {
      try {
        if (after.kind === "ref") await moveBranch(after, before);
        if (after.kind === "ref" || (await restoreRef(before))) restored.push(path);
      } catch (error) {
        const why = messageOf(error).trim().split("\n").at(-1);
        missed.push(`${describeRef(before)} cannot be restored, so its call is not undone: ${why}`);
        for (const change of changes) if (change.call === cause) mustStay.push(change.path);
        continue;
      }
    }
    const reverts = own.map((change) => change.id);
    undone.push({ id: `${id}.${undone.length}`, call, path, before: after, after: before, reverts });
  }
  if (undone.length > 0) store.append({ id, changes: undone });
  return { restored, missed, mustStay };
}
