import { relative } from "node:path";
import { someOf } from "../base/text";
import { isFile, type ChangedPath } from "../policy/effects";
import { commitsOf, type Course, type DraftCommits } from "../workspace/draft/commits";
import type { Draft } from "../workspace/draft/draft";
import { DraftChanges } from "../workspace/draft/draft-changes";
import { hasOwnCommits } from "../workspace/draft/git-copy";
import { spareFor } from "../workspace/draft/landing";
import { branchSwitches, followHeads } from "../workspace/draft/moved-heads";
import { notesOn, sinceLastLook } from "../workspace/draft/notes";
import type { DraftReport } from "../workspace/draft/report";
import { diskUse } from "../workspace/draft/stored-drafts";
import { type GateState } from "./decision";
import { hidingOf } from "./drafts";

export const APPLY_DRAFT = "apply_draft";
const MAX_NAMED = 3;
const NO_COMMITS: DraftCommits = { commits: [], landings: [], courses: [], notes: [] };

/** A draft's changes, ready to be reviewed. */
export interface ReadyDraft {
  readonly draft: Draft;
  readonly proposal: DraftChanges;
  readonly commits: DraftCommits;
}

/** Nothing where the draft holds nothing to review. */
export async function readDraft(gate: GateState, id: string): Promise<ReadyDraft | undefined> {
  const [workspace, { signal }] = [gate.workspace!, gate];
  const found = await workspace.draft?.scan();
  if (!found || !workspace.draft?.hasChanges(found)) return undefined;
  const hiding = hidingOf(gate);
  const draft = await workspace.openDraft(hiding);
  const { stored, mounted } = draft;
  // Plan mode denies every write, which is no reason to leave a file out for good.
  const deniedAmong = (changed: readonly ChangedPath[]): Set<string> => {
    const { reasons } = gate.policy.check({ tool: APPLY_DRAFT, args: {}, changed }, "default");
    return new Set(
      reasons.flatMap(({ decision, effect }) => (decision === "deny" && isFile(effect) ? effect.path.spelled : [])),
    );
  };
  const options = {
    call: id,
    output: "optional",
    documents: workspace.documents,
    areas: mounted.areas,
    deniedAmong,
  } as const;
  const proposal = await DraftChanges.of(stored, found, {
    ...options,
    isHidden: (file) => hiding.isHidden(file),
  });
  const commits = draft.holdsAll && hasOwnCommits(stored) ? await commitsOf(stored, mounted, signal) : NO_COMMITS;
  if (proposal.changed.length + commits.commits.length > 0) return { draft, proposal, commits };
  if (proposal.skipped.size + commits.notes.length > 0)
    gate.approver.warn?.(
      `The draft has nothing to apply. ${notesOn(proposal, commits, workspace.roots[0]!, stored.record).join(" ")}`,
    );
  // Files that were only written again must not keep it waiting. What cannot come along now may do so later.
  if (proposal.skipped.size > 0) return undefined;
  draft.markReviewed(proposal.scan);
  await draft.update({ paths: proposal.scan.changed, commits: commits.notes.length === 0 });
  if (commits.notes.length > 0) await followHeads(stored, draft.mounted, signal);
  return undefined;
}

export async function reportOn({ draft, proposal, commits }: ReadyDraft, root: string): Promise<DraftReport> {
  const { id, folder, record, lastLook } = draft.stored;
  const [conflicts, bytes] = await Promise.all([proposal.conflicts(), diskUse(folder)]);
  const switches = await branchSwitches(draft.stored, root, "where Apply writes its files");
  const courses = await Promise.all(commits.courses.map((course) => withMerges(course, proposal, root)));
  const listed = new Set(proposal.changes.files.map(({ path }) => path));
  return {
    ...{ id, conflicts, bytes, commits: commits.commits },
    notes: [...switches, ...notesOn(proposal, { ...commits, courses }, root, record)],
    checks: record.checks.map(({ command, exitCode, isMasked, at }) => ({
      command,
      exitCode,
      isMasked,
      isOutdated: proposal.scan.changedAt > at,
    })),
    leftOut: record.leftOut.filter((file) => listed.has(file)),
    sinceLastLook: lastLook && sinceLastLook(lastLook, proposal.changes),
  };
}

/** Commits cannot go onto the person's branch where a merge will make one of their files differ. */
async function withMerges(course: Course, proposal: DraftChanges, root: string): Promise<Course> {
  const merged = course.why === undefined ? await proposal.mergedAmong([...course.files.keys()]) : [];
  if (merged.length === 0) return course;
  const names = merged.map((file) => relative(root, file));
  return { ...course, branch: spareFor(course.landing), why: `you changed ${someOf(names, MAX_NAMED)} meanwhile` };
}
