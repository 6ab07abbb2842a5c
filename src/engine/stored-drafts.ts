import type { RunEvent, RunResult } from "../agent/events";
import { pathsNamed, type DraftChoices } from "../approvers/draft-choices";
import { oneLine } from "../base/text";
import { shortPath } from "../present/actions";
import { includedFiles, optionalFiles, type ChangeSet } from "../workspace/change-set";
import type { DraftReport, DraftSummary } from "../workspace/draft/report";
import type { Project } from "./project";
import { oneTurn } from "./one-turn";

/** The draft with this id or this part of one; without an id, the newest that waits. Throws unless that is one draft. */
export function draftNamed(drafts: readonly DraftSummary[], id?: string): DraftSummary {
  if (id === undefined) {
    const newest = drafts.find(({ isInUse }) => !isInUse) ?? drafts[0];
    if (!newest) throw new Error("This workspace has no draft.");
    return newest;
  }
  const exact = drafts.filter((draft) => draft.id === id);
  const matches = exact.length > 0 ? exact : drafts.filter((draft) => id !== "" && draft.id.includes(id));
  if (matches.length === 1) return matches[0]!;
  const name = `“${oneLine(id, 80)}”`;
  if (matches.length === 0) throw new Error(`This workspace has no draft ${name}.`);
  throw new Error(`${name} is part of several ids: ${matches.map((draft) => draft.id).join(", ")}.`);
}

export function requireIdle({ id, isInUse }: DraftSummary): void {
  if (isInUse)
    throw new Error(`The draft ${id} is open in a window or another run. Answer it there, or close that first.`);
}

/** Resolves names of files and folders, from `folder`. Throws where one stands for nothing in the draft. */
export function choicesIn(changes: ChangeSet, names: Partial<DraftChoices>, folder: string): DraftChoices {
  const optional = optionalFiles(changes);
  const resolve = (among: typeof optional, what: string, typed: readonly string[] = []): string[] =>
    typed.flatMap((name) => {
      const paths = name === "" ? [] : pathsNamed(among, name, folder);
      if (paths.length > 0) return paths;
      const known = among === optional ? optional.map(({ path }) => shortPath(path, folder)).join(", ") : "";
      throw new Error(
        `The draft has no ${what} at “${oneLine(name, 200)}”.${known && ` It has: ${oneLine(known, 500)}`}`,
      );
    });
  return {
    bring: resolve(optional, "git-ignored output", names.bring),
    leaveOut: resolve(includedFiles(changes), "change", names.leaveOut),
  };
}

/** What an Apply without a look at the review should still say. */
export function notesOf(
  report: DraftReport | undefined,
  { files }: ChangeSet,
  { bring }: DraftChoices,
  root: string,
): string[] {
  const brought = new Set(bring);
  const about = (lead: string, paths: readonly string[] = []): string[] =>
    paths.length > 0 ? [`${lead}: ${oneLine(paths.map((file) => shortPath(file, root)).join(", "), 1000)}.`] : [];
  return [
    ...(report?.notes ?? []),
    ...about("Left out, as in its last review", report?.leftOut),
    ...about(
      "Git-ignored, and not brought along",
      files.flatMap(({ path, isOptional }) => (isOptional && !brought.has(path) ? path : [])),
    ),
  ];
}

/** Puts a stored draft to the project's approver. The agent is not started, so no model is needed. */
export async function reviewStored(
  project: Project,
  id: string,
  signal: AbortSignal,
  onEvent: (event: RunEvent) => void,
): Promise<RunResult> {
  const conversation = (await project.open(id)).on("event", onEvent);
  return oneTurn(conversation, signal, () => conversation.reviewDraft({ isFinal: true }));
}
