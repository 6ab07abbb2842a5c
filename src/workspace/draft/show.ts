import path from "node:path";
import { groupBy } from "../../base/records";
import { markOf } from "../byte-order-marks";
import type { FileChange } from "../change-set";
import type { Documents } from "../documents";
import { type DiskState, contentHash, isRegularFile, MAX_FILE_BYTES, sameContent } from "../file-state";
import { sameLines } from "../line-endings";
import { describeState } from "../snapshot";
import { portablePath } from "../../paths/platform";
import { isSensitivePath } from "../../policy/sensitive";
import { plural, visible } from "../../base/text";
import { type Difference, modeOf, sizeOf } from "./differences";

/** A folder of output with more changed paths than this is one entry. */
const MAX_UNFOLDED = 20;

/** One entry of the change set, and the paths that are accepted or rejected with it. */
export interface Shown {
  readonly change: FileChange;
  readonly parts: readonly Difference[];
}

/** A folder that only comes or goes with what is in it has no entry. */
export async function show(differences: readonly Difference[], documents: Documents): Promise<Shown[]> {
  const folds = foldsOf(differences);
  const folded = new Set(folds.flatMap(({ parts }) => parts));
  const parents = new Set(differences.map((difference) => path.dirname(difference.path)));
  const single = differences.filter((one) => !folded.has(one) && !(parents.has(one.path) && isPlainFolder(one)));
  const origins = originsOf(single.filter(({ top }) => top === undefined));
  const moved = new Set(origins.values());
  const shown = [...folds];
  for (const difference of single.filter((one) => !moved.has(one))) {
    const origin = origins.get(difference);
    const change = await changeOf({ ...difference, before: (origin ?? difference).before }, documents);
    if (origin) shown.push({ change: { ...change, movedFrom: origin.path }, parts: [difference, origin] });
    else shown.push({ change, parts: [difference] });
  }
  return shown.sort((a, b) => (a.change.path < b.change.path ? -1 : 1));
}

export function isPlainFolder({ before, after }: Difference): boolean {
  if (after.kind === "absent") return before.kind === "folder";
  return before.kind === "absent" && after.kind === "folder" && !isOpenToAll(after);
}

/** On Windows, Node reports that of all that is not read-only. */
function isOpenToAll(state: DiskState): boolean {
  return process.platform !== "win32" && ((modeOf(state) ?? 0) & 0o002) !== 0;
}

function foldsOf(differences: readonly Difference[]): Shown[] {
  const output = differences.filter((one) => one.top !== undefined && !isSensitivePath(portablePath(one.path)));
  return [...groupBy(output, ({ top }) => top!)]
    .filter(([, parts]) => parts.length > MAX_UNFOLDED)
    .map(([top, parts]) => {
      const list = (side: "before" | "after"): string | undefined =>
        parts
          .filter((part) => part[side].kind !== "absent")
          .map((part) => `${visible(`${path.relative(top, part.path) || "."}: ${summaryOf(part[side])}`)}\n`)
          .join("") || undefined;
      const note = `git-ignored output, ${plural(parts.length, "path")}`;
      return {
        change: { path: top, before: list("before"), after: list("after"), note, editable: false, isDescribed: true },
        parts,
      };
    });
}

function summaryOf(state: DiskState): string {
  if (state.kind === "link") return `link to ${state.target}`;
  if (!isRegularFile(state)) return `folder, mode ${octal(state)}`;
  return `${plural(sizeOf(state), "byte")}, mode ${octal(state)}, ${contentHash(state).slice(0, 8)}`;
}

/** For each new file, a deleted one with the same content. Empty files are all alike, so they need the same name. */
function originsOf(differences: readonly Difference[]): Map<Difference, Difference> {
  const identityOf = (file: string, state: DiskState): string => {
    if (state.kind === "link") return `link ${state.target}`;
    return isRegularFile(state) && sizeOf(state) > 0 ? contentHash(state) : `empty ${path.basename(file)}`;
  };
  const only = (side: "before" | "after", other: "before" | "after"): Difference[] =>
    differences.filter((one) => one[other].kind === "absent" && one[side].kind !== "folder");
  const deleted = groupBy(only("before", "after"), (one) => identityOf(one.path, one.before));
  const origins = new Map<Difference, Difference>();
  for (const one of deleted.size > 0 ? only("after", "before") : []) {
    const origin = deleted.get(identityOf(one.path, one.after))?.shift();
    if (origin) origins.set(one, origin);
  }
  return origins;
}

async function changeOf(difference: Difference, documents: Documents): Promise<FileChange> {
  const { path: file, before, after } = difference;
  const textOf = async (state: DiskState): Promise<string | undefined> =>
    state.kind !== "file" || sizeOf(state) > MAX_FILE_BYTES
      ? undefined
      : documents.decode(state.bytes, file).catch(() => undefined);
  const describe = (state: DiskState): string | undefined => {
    return state.kind === "folder" ? "Folder" : describeState(state);
  };
  const [old, proposed] = [await textOf(before), await textOf(after)];
  const texts = { before: old ?? describe(before), after: proposed ?? describe(after) };
  const editable = proposed !== undefined && (old !== undefined || before.kind === "absent");
  const note = [modeNote(difference), contentNote(difference, texts)].filter(Boolean).join(", ");
  const isDescribed = texts.before !== old || texts.after !== proposed;
  return { path: file, ...texts, editable, ...(note && { note }), ...(isDescribed && { isDescribed }) };
}

function octal(state: DiskState): string {
  return (modeOf(state) ?? 0).toString(8).padStart(3, "0");
}

function modeNote({ before, after }: Difference): string | undefined {
  const mode = modeOf(after);
  if (mode === undefined) return undefined;
  if (before.kind === after.kind)
    return modeOf(before) === mode ? undefined : `mode ${octal(before)} → ${octal(after)}`;
  return isOpenToAll(after) || (after.kind === "file" && mode & 0o111) ? `mode ${octal(after)}` : undefined;
}

function contentNote({ before, after }: Difference, texts: Pick<FileChange, "before" | "after">): string | undefined {
  if (before.kind === "absent" || after.kind === "absent" || sameContent(before, after)) return undefined;
  if (!isRegularFile(before) || !isRegularFile(after)) {
    return before.kind === after.kind ? undefined : `${before.kind} → ${after.kind}`;
  }
  if (before.kind === "large" || after.kind === "large") return "content changed";
  if (markOf(before.bytes) !== markOf(after.bytes)) return "byte order mark changed";
  if (texts.before === texts.after) return "content changed";
  return sameLines(texts.before, texts.after) ? "line endings changed" : undefined;
}
