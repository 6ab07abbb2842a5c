import { readdirSync } from "node:fs";
import path from "node:path";
import { groupBy } from "../../base/records";
import type { ChangeSet } from "../change-set";
import { checkNoUnsaved, type Documents } from "../documents";
import {
  type Accepted,
  describeEdit,
  describeRejection,
  type Edit,
  editOf,
  type Proposal,
  type Review,
} from "../proposal";
import { stateWith } from "../encoding";
import type { DiskState } from "../file-state";
import { checkUnchanged, staleError } from "../staleness";
import type { Plan } from "../undo/transaction";
import type { ChangedPath } from "../../policy/effects";
import { plural } from "../../base/text";
import { type Difference, differencesOf } from "./differences";
import type { Limits, WrittenPaths } from "./entries";
import { show, type Shown } from "./show";

const MAX_LISTED = 50;

/** What a contained command wrote. */
export class CommandChanges implements Proposal {
  readonly changes: ChangeSet;
  readonly changed: readonly ChangedPath[];
  /** The paths that the review left out, once there was one. */
  refused: ReadonlySet<string> | undefined;

  private constructor(
    private readonly call: string,
    private readonly differences: readonly Difference[],
    private readonly shown: readonly Shown[],
    private readonly documents: Documents,
  ) {
    this.changes = { files: shown.map(({ change }) => change) };
    this.changed = differences.flatMap(({ path, before, after }): ChangedPath[] => [
      ...(before.kind !== "absent" && before.kind !== after.kind ? [{ kind: "delete", path } as const] : []),
      ...(after.kind !== "absent" ? [{ kind: "write", path } as const] : []),
    ]);
  }

  static async of(call: string, written: WrittenPaths, documents: Documents, limits: Limits): Promise<CommandChanges> {
    const differences = await differencesOf(written, limits);
    return new CommandChanges(call, differences, await show(differences, documents), documents);
  }

  accept(review: Review): Accepted {
    const refused = (this.refused = this.refusedBy(review));
    const isMade = ({ parts }: Shown): boolean => parts.some((part) => !refused.has(part.path));
    const made = this.shown.filter(isMade);
    const edits = made.flatMap(({ change }) => editOf(change, review, change.after) ?? []);
    const rejected = this.shown.filter((entry) => !isMade(entry));
    const lines = [
      ...listed(made.map(describeMade)),
      ...listed(rejected.map(({ change }) => describeRejection(change.path))),
      ...edits.map((edit) => `${edit.path}: ${describeEdit(edit)}`),
    ];
    const result = { text: lines.join("\n"), rejected: made.length === 0 && rejected.length > 0 };
    return {
      plan: () => this.plan(refused, new Map(edits.map((edit) => [edit.path, edit]))),
      edits,
      results: new Map([[this.call, result]]),
    };
  }

  /** The rejected paths, and those that cannot change without them. */
  private refusedBy({ edits }: Review): Set<string> {
    const byPath = new Map(this.differences.map((difference) => [difference.path, difference]));
    const entries = new Map(this.shown.flatMap((entry) => entry.parts.map((part) => [part.path, entry] as const)));
    const children = groupBy(byPath.keys(), (file) => path.dirname(file));
    const pathsOf = ({ parts }: Shown): string[] => parts.map((part) => part.path);
    const refused = new Set(this.shown.filter(({ change }) => edits.get(change.path) === null).flatMap(pathsOf));
    const refuseAllIn = (folder: string): void =>
      children.get(folder)?.forEach((child) => refused.add(child) && refuseAllIn(child));
    for (const file of refused) {
      const [{ before, after }, parent] = [byPath.get(file)!, byPath.get(path.dirname(file))];
      // What stays keeps its folder, and a file that stays leaves no room for a folder. A move has two ends.
      if (parent && parent.after.kind !== "folder") refused.add(parent.path);
      if (after.kind === "folder" && before.kind !== "absent" && before.kind !== "folder") refuseAllIn(file);
      const entry = entries.get(file);
      if (entry?.change.movedFrom !== undefined) for (const end of pathsOf(entry)) refused.add(end);
    }
    for (const { path: file, after } of this.differences.toReversed()) {
      const isOnlyWay = after.kind === "folder" && !entries.has(file);
      if (isOnlyWay && children.get(file)!.every((child) => refused.has(child))) refused.add(file);
    }
    return refused;
  }

  private async plan(refused: ReadonlySet<string>, edits: ReadonlyMap<string, Edit>): Promise<Plan> {
    const accepted = this.differences.filter((difference) => !refused.has(difference.path));
    const paths = new Set(accepted.map((difference) => difference.path));
    const origins = new Map(this.changes.files.map((change) => [change.path, change.movedFrom]));
    const writes = [];
    for (const difference of accepted) {
      const { path: file, before } = difference;
      this.check(difference, paths);
      writes.push({ path: file, before, after: await this.edited(difference, edits.get(file)), replaces: true });
    }
    const steps = writes.map(({ path: file, before, after }) => {
      return { call: this.call, path: file, before, after, movedFrom: origins.get(file) };
    });
    return { writes, steps };
  }

  private check({ path: file, before, after, isOutdated }: Difference, accepted: ReadonlySet<string>): void {
    checkNoUnsaved(file, this.documents);
    if (isOutdated) throw staleError(file);
    checkUnchanged({ path: file, real: file, state: before });
    if (before.kind !== "folder" || after.kind === "folder") return;
    const added = readdirSync(file).find((name) => !accepted.has(path.join(file, name)));
    if (added !== undefined) throw staleError(path.join(file, added));
  }

  private async edited({ path: file, after }: Difference, edit: Edit | undefined): Promise<DiskState> {
    if (!edit || after.kind !== "file") return after;
    return stateWith({ path: file, state: after, savedText: edit.proposed }, edit.text, this.documents);
  }
}

function describeMade({ change: { path: file, before, after, movedFrom, note } }: Shown): string {
  const verb = before === undefined ? "Created" : after === undefined ? "Deleted" : "Changed";
  return `${movedFrom === undefined ? verb : `Moved ${movedFrom} to`} ${file}${note ? ` (${note})` : ""}.`;
}

function listed(lines: readonly string[]): readonly string[] {
  if (lines.length <= MAX_LISTED) return lines;
  return [...lines.slice(0, MAX_LISTED), `Likewise for ${plural(lines.length - MAX_LISTED, "more path")}.`];
}
