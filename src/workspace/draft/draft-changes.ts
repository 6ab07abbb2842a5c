import path from "node:path";
import { foldersAbove, stampOf, statsOf, usualSpelling } from "../../base/files";
import { groupBy } from "../../base/records";
import { plural, visible } from "../../base/text";
import { portablePath } from "../../paths/platform";
import type { ChangedPath } from "../../policy/effects";
import { isSensitivePath } from "../../policy/sensitive";
import type { ChangeSet, FileChange } from "../change-set";
import type { Documents } from "../documents";
import { stateWith } from "../encoding";
import {
  type Accepted,
  describeEdit,
  describeRejection,
  type Edit,
  editOf,
  type Proposal,
  type Review,
} from "../proposal";
import type { Plan } from "../undo/transaction";
import { sameContent } from "../file-state";
import { type Area, atEntry } from "./confined";
import { type Difference, DifferenceReader } from "./differences";
import { DraftConflict, mergePlan } from "./merge-plan";
import { type Scan, unreviewedOutputs } from "./scan";
import { isPlainFolder, show, type Shown } from "./show";
import { areaOf, type StoredDraft } from "./stored-draft";

const MAX_LISTED = 50;
const MAX_LISTED_OUTPUT = 1000;

export interface ChangesOptions {
  /** The id for the undo journal. */
  readonly call: string;
  /** Whether git-ignored output is left out, is proposed like all else, or is there for the reviewer to tick. */
  readonly output: "none" | "included" | "optional";
  readonly documents: Documents;
  /** The trees as commands see them. Without a sandbox, the changes can be shown but not written. */
  readonly areas?: readonly Area[];
  readonly isHidden?: (path: string) => boolean;
  /** Which of these changes a rule denies. They are left out, and the rest can be written. */
  readonly deniedAmong?: (changed: readonly ChangedPath[]) => ReadonlySet<string>;
}

/** What a draft holds for review. */
export class DraftChanges implements Proposal {
  readonly changes: ChangeSet;
  /** Each path that it may touch. Of a folder that the reviewer may tick, only the folder itself. */
  readonly changed: readonly ChangedPath[];
  /** Once there was a review: the git-ignored paths that it took, wholly or in part. */
  acceptedOutputs: readonly string[] = [];

  private constructor(
    readonly scan: Scan,
    private readonly differences: readonly Difference[],
    private readonly shown: readonly Shown[],
    private readonly reader: DifferenceReader,
    private readonly options: ChangesOptions,
  ) {
    this.changes = { files: shown.map(({ change }) => change) };
    const unread = shown.filter(({ parts }) => parts.length === 0);
    // A folder that comes or goes only with ticked output must not read as a change that Apply makes.
    const parts = (isOptional: boolean): string[] =>
      shown.flatMap(({ change, parts }) => (!change.isOptional === !isOptional ? parts.map((part) => part.path) : []));
    const [ofOutput, ofProject] = [true, false].map((each) => new Set(parts(each).flatMap(foldersAbove)));
    this.changed = [
      ...changedBy(
        differences.filter((one) => !isPlainFolder(one) || !ofOutput!.has(one.path) || ofProject!.has(one.path)),
      ),
      ...unread.map(({ change }) => ({ kind: "write", path: change.path }) as const),
    ];
  }

  static async of(stored: StoredDraft, scan: Scan, options: ChangesOptions): Promise<DraftChanges> {
    const { output, documents, areas = stored.areas, isHidden = () => false } = options;
    const reader = new DifferenceReader(stored, areas, isHidden);
    const all = await reader.ofProject(scan.changed);
    const folders: Shown[] = [];
    for (const top of output === "none" ? [] : unreviewedOutputs(scan, stored)) {
      const { paths } = scan.outputs.get(top)!;
      const now = atEntry(areaOf(areas, top)!, top, statsOf);
      const isFolder = (now ?? statsOf(top))?.isDirectory() === true;
      // A folder may hold gigabytes, so it is read only if it is ticked. One that sets policy is shown file by file.
      if (output === "optional" && isFolder && !isSensitivePath(`${portablePath(top)}/`))
        folders.push({ change: listing(stored, top, paths, now === undefined), parts: [] });
      else for (const difference of await reader.ofOutput(top, paths)) all.push(difference);
    }
    const differences = withoutDenied(all, reader, options);
    const marked = ({ change, parts }: Shown): Shown => ({
      change: output === "optional" && parts[0]!.top !== undefined ? { ...change, isOptional: true } : change,
      parts,
    });
    const shown = [...(await show(differences, documents)).map(marked), ...folders];
    return new DraftChanges(scan, differences, shown, reader, options);
  }

  /** What cannot be brought along, each with why. */
  get skipped(): ReadonlyMap<string, string> {
    return new Map([...this.scan.skipped, ...this.reader.skipped]);
  }

  /** The entries that conflict with the workspace as it is now. */
  async conflicts(): Promise<string[]> {
    const own = this.differences.filter(({ top }) => top === undefined);
    return this.entriesOf((await mergePlan("", own, new Map(), this.options.documents)).conflicts);
  }

  /** Those of these files that would end up with the person's later changes merged in. */
  async mergedAmong(files: readonly string[]): Promise<string[]> {
    const wanted = new Set(files);
    const own = this.differences.filter((each) => wanted.has(each.path));
    const drafted = new Map(own.map((each) => [each.path, each.after]));
    const { steps } = await mergePlan("", own, new Map(), this.options.documents);
    return steps.filter((step) => !sameContent(step.after, drafted.get(step.path)!)).map((step) => step.path);
  }

  accept(review: Review): Accepted {
    const refused = this.refusedBy(review);
    const isMade = ({ change, parts }: Shown): boolean =>
      parts.length === 0 ? review.edits.get(change.path) !== null : parts.some((part) => !refused.has(part.path));
    const made = this.shown.filter(isMade);
    const edits = made.flatMap(({ change }) => editOf(change, review, change.after) ?? []);
    const rejected = this.shown.filter((entry) => !isMade(entry) && !entry.change.isOptional);
    const lines = [
      ...listed(made.map(describeMade)),
      ...listed(rejected.map(({ change }) => describeRejection(change.path))),
      ...edits.map((edit) => `${edit.path}: ${describeEdit(edit)}`),
    ];
    const unread = made.flatMap(({ change, parts }) => (parts.length === 0 ? change.path : []));
    this.acceptedOutputs = [...new Set([...unread, ...made.flatMap(({ parts }) => parts[0]?.top ?? [])])];
    const result = { text: lines.join("\n"), rejected: made.length === 0 && rejected.length > 0 };
    return { plan: () => this.plan(refused, edits, unread), edits, results: new Map([[this.options.call, result]]) };
  }

  /** The files that a reviewer edited, as they made them. */
  async edited(edits: readonly Edit[]): Promise<Difference[]> {
    const byPath = new Map(edits.map((edit) => [edit.path, edit]));
    const result = [];
    for (const { path: file, after, ...rest } of this.differences.filter((each) => byPath.has(each.path))) {
      const { proposed, text } = byPath.get(file)!;
      const saved = after.kind === "file" && { path: file, state: after, savedText: proposed };
      if (saved) result.push({ ...rest, path: file, after: await stateWith(saved, text, this.options.documents) });
    }
    return result;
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

  private async plan(refused: ReadonlySet<string>, edits: readonly Edit[], folders: readonly string[]): Promise<Plan> {
    const { reader, options } = this;
    const accepted = new Map(
      this.differences.filter((each) => !refused.has(each.path)).map((each) => [each.path, each]),
    );
    for (const each of await this.edited(edits)) accepted.set(each.path, each);
    for (const top of folders) {
      const output = await reader.ofOutput(top, this.scan.outputs.get(top)!.paths);
      for (const each of withoutDenied(output, reader, options)) accepted.set(each.path, each);
    }
    const origins = new Map(this.changes.files.map((change) => [change.path, change.movedFrom]));
    const { conflicts, ...plan } = await mergePlan(options.call, [...accepted.values()], origins, options.documents);
    if (conflicts.length > 0) throw new DraftConflict(this.entriesOf(conflicts));
    return plan;
  }

  private entriesOf(paths: readonly string[]): string[] {
    const entries = new Map(this.shown.flatMap(({ change, parts }) => parts.map((part) => [part.path, change.path])));
    return [...new Set(paths.map((file) => entries.get(file) ?? file))];
  }
}

function changedBy(differences: readonly Difference[]): ChangedPath[] {
  return differences.flatMap(({ path: file, before, after }): ChangedPath[] => [
    ...(before.kind !== "absent" && before.kind !== after.kind ? [{ kind: "delete", path: file } as const] : []),
    ...(after.kind !== "absent" ? [{ kind: "write", path: file } as const] : []),
  ]);
}

function withoutDenied(all: Difference[], reader: DifferenceReader, { deniedAmong }: ChangesOptions): Difference[] {
  const denied = new Set([...(deniedAmong?.(changedBy(all)) ?? [])].map((file) => usualSpelling(file)));
  for (const file of denied) reader.skipped.set(file, "a rule denies changing it");
  return all.filter((each) => !denied.has(each.path));
}

function listing(stored: StoredDraft, top: string, paths: readonly string[], isDeleted: boolean): FileChange {
  const names = paths.slice(0, MAX_LISTED_OUTPUT).map((file) => visible(path.relative(top, file) || "."));
  const more = paths.length > names.length ? [`and ${paths.length - names.length} more`] : [];
  const after = isDeleted ? undefined : `${["Written or deleted in the draft:", ...names, ...more].join("\n")}\n`;
  const copiedAt = statsOf(stored.at("files"))!.ctimeMs;
  const newer = paths.filter((file) => {
    const [entry, real] = [stored.base.get(file), statsOf(file)];
    return real?.isFile() && (entry?.kind === "file" ? entry.real !== stampOf(real) : real.ctimeMs > copiedAt);
  });
  const warning =
    newer.length > 0 ? `; replaces ${plural(newer.length, "file")} that changed in the workspace meanwhile` : "";
  const note = `git-ignored output, ${isDeleted ? "deleted" : plural(paths.length, "path")}${warning}`;
  return { path: top, before: statsOf(top) && "Folder\n", after, note, editable: false, isOptional: true };
}

function describeMade({ change: { path: file, before, after, movedFrom, note } }: Shown): string {
  const verb = before === undefined ? "Created" : after === undefined ? "Deleted" : "Changed";
  return `${movedFrom === undefined ? verb : `Moved ${movedFrom} to`} ${file}${note ? ` (${note})` : ""}.`;
}

function listed(lines: readonly string[]): readonly string[] {
  if (lines.length <= MAX_LISTED) return lines;
  return [...lines.slice(0, MAX_LISTED), `Likewise for ${plural(lines.length - MAX_LISTED, "more path")}.`];
}
