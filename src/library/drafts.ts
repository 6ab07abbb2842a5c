import { applying, keepingReport } from "../approvers/draft-choices";
import type { Project } from "../engine/project";
import { choicesIn, draftNamed, notesOf, requireIdle, reviewStored } from "../engine/stored-drafts";
import type { Approver } from "../gate/approver";
import { patchLines } from "../present/diff";
import type { ChangeSet } from "../workspace/change-set";
import type { DraftSummary } from "../workspace/draft/report";
import type { ApplyResult, CallOptions, Drafts } from "./api";
import { BY, warnProcess } from "./approvers";
import { CANNOT_LOOSEN } from "./own-options";

type InProject = (
  approver: Approver,
  options: CallOptions,
  work: (project: Project, signal: AbortSignal) => Promise<ApplyResult>,
) => Promise<ApplyResult>;

/** Another extension may read the user's drafts, but only the user applies or discards them. */
export function storedDrafts(project: Project, isExtension: boolean, inProject: InProject): Drafts {
  const root = project.host.roots[0]!;
  const named = async (id: string): Promise<DraftSummary> => {
    if (typeof id !== "string") throw new TypeError("A draft is named by its id.");
    return draftNamed(await project.drafts(), id);
  };
  const changes = async (id: string): Promise<ChangeSet> => project.draftChanges((await named(id)).id);
  const toChange = async (id: string): Promise<string> => {
    if (isExtension) throw new Error(`${CANNOT_LOOSEN}, so it cannot apply or discard a draft.`);
    const draft = await named(id);
    requireIdle(draft);
    return draft.id;
  };
  return {
    list: () => project.drafts(),
    changes,
    diff: async (id) =>
      patchLines(await changes(id), root)
        .map((line) => `${line}\n`)
        .join(""),
    async apply(given, options = {}) {
      const id = await toChange(given);
      const held = await project.draftChanges(id);
      const choices = choicesIn(held, options, root);
      const approver = keepingReport(applying(choices, { by: BY, unseen: true, ownsEdits: true }), warnProcess);
      return inProject(approver, options, async (own, signal) => {
        const [told, notices]: [string[], string[]] = [[], []];
        const { draft, error } = await reviewStored(own, id, signal, (event) => {
          if (event.type === "outcome") told.push(event.outcome.text);
          else if (event.type === "notice") notices.push(event.text);
        });
        const notes = notesOf(approver.report, held, choices, root);
        if (draft?.status === "applied" || draft?.conflicts?.length) return { ...draft, notes: [...notes, ...notices] };
        signal.throwIfAborted();
        throw new Error(error ?? ["The draft was not applied.", ...told, ...notes].filter(Boolean).join(" "));
      });
    },
    discard: async (id) => project.discardDraft(await toChange(id)),
  };
}
