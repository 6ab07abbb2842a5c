import { messageOf } from "../base/errors";
import { isFile, type ChangedPath } from "../policy/effects";
import type { ReviewerEdits } from "../workspace/change-set";
import { commitsOf, type DraftCommits } from "../workspace/draft/commits";
import { atEntry, writeAt } from "../workspace/draft/confined";
import type { Draft } from "../workspace/draft/draft";
import { DraftChanges } from "../workspace/draft/draft-changes";
import { hasOwnCommits } from "../workspace/draft/git-copy";
import { DraftConflict } from "../workspace/draft/merge-plan";
import { notesOn, sinceLastLook } from "../workspace/draft/notes";
import type { DraftReport } from "../workspace/draft/report";
import { areaOf } from "../workspace/draft/stored-draft";
import { diskUse } from "../workspace/draft/stored-drafts";
import { describeEdit, editOf } from "../workspace/proposal";
import { failureSummary } from "../workspace/staleness";
import { modeOf } from "./context";
import { Decision, withVerdict, type GateState } from "./decision";
import { hidingOf } from "./drafts";
import { failed, outcomeOf, textContent, type Outcome } from "./outcome";

export const APPLY_DRAFT = "apply_draft";
export const DISCARDED = "The user discarded your draft. The workspace has none of its changes.";
const NO_COMMITS: DraftCommits = { commits: [], landings: [], paths: new Set(), notes: [] };

/** What came of one review. */
export interface DraftReview {
  readonly outcome: Outcome;
  /** `revise`: the reviewer wants another round. `resolve`: it was brought up to date. `conflict`: ask again. */
  readonly next: "applied" | "waiting" | "discarded" | "revise" | "resolve" | "conflict";
  /** What the agent should know of it. */
  readonly news: readonly string[];
  /** Where its commits went, for the person. */
  readonly landed?: readonly string[];
  readonly conflicts?: readonly string[];
}

/** A draft's changes, ready to be reviewed. */
export interface ReadyDraft {
  readonly draft: Draft;
  readonly proposal: DraftChanges;
  readonly commits: DraftCommits;
}

/** Nothing where the draft holds nothing to review. */
export async function readDraft(gate: GateState, id: string): Promise<ReadyDraft | undefined> {
  const [workspace, { signal }] = [gate.workspace!, gate];
  const found = workspace.draft?.scan();
  if (!found || !workspace.draft!.hasChanges(found)) return undefined;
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
  // Files that were only written again, or that cannot come along, must not keep it waiting.
  if (proposal.skipped.size + commits.notes.length > 0)
    gate.approver.warn?.(
      `The draft has nothing to apply. ${notesOn(proposal, commits, workspace.roots[0]!).join(" ")}`,
    );
  draft.markReviewed(proposal.scan);
  await draft.update({ paths: proposal.scan.changed, commits: commits.notes.length === 0 });
  return undefined;
}

/** Has a draft reviewed once, and applies it if that is the answer. Without `mayResolve`, a conflict leaves it waiting. */
export async function reviewDraft(
  gate: GateState,
  id: string,
  ready: ReadyDraft,
  mayResolve: boolean,
): Promise<DraftReview> {
  const { draft, proposal } = ready;
  const report = await reportOn(ready, gate.workspace!.roots[0]!);
  const calls = [withVerdict(gate, { id, call: { tool: APPLY_DRAFT, args: {}, changed: proposal.changed } })];
  const decision = new Decision(gate, calls, { changes: proposal.changes, draft: report, isAlwaysAsked: true });
  let used: ReviewerEdits | undefined;
  /** Unless it is applied, what the reviewer typed goes into the draft. */
  const keep = async (isRound: boolean): Promise<string[]> => {
    const news = await adopt(gate, ready, decision.edits, isRound);
    used = decision.edits;
    return news;
  };
  try {
    const clearance = await decision.reach().catch(async (error: unknown) => {
      await keep(false).catch(() => undefined);
      throw error;
    });
    if (typeof clearance === "object") {
      const { answer } = decision;
      const refusal = answer?.choice === "reject" && !answer.isFault ? answer : undefined;
      const [next, told] = refusal?.discard
        ? (["discarded", DISCARDED] as const)
        : refusal?.feedback
          ? ([
              "revise",
              `The user reviewed your draft, and has not applied it yet. They said:\n${refusal.feedback}`,
            ] as const)
          : (["waiting", undefined] as const);
      const edited = next === "discarded" ? [] : await keep(next === "revise");
      if (next === "discarded") await gate.workspace!.closeDraft(false);
      const { status, basis } = clearance.refusals[0]!;
      const outcome =
        status === "denied" && basis?.kind === "denied" ? { status, basis, content: [] } : unapplied(next, refusal?.by);
      return { outcome, next, news: [...(told ? [told] : []), ...edited] };
    }
    try {
      const lines = await apply(gate, id, ready, decision);
      const text = lines.filter(Boolean).join("\n");
      used = decision.edits;
      const news = [`The user applied your draft. You now have a fresh copy of the workspace.\n${text}`];
      return { outcome: outcomeOf(text, decision.basisOf(id)), next: "applied", news, landed: lines.slice(1) };
    } catch (error) {
      decision.abandon(error);
      const edited = await keep(false);
      const cause = (error as Error).cause;
      if (!(cause instanceof DraftConflict)) throw error;
      const outcome = { status: "failed", content: textContent(cause.summary) } as const;
      const wasShown = decision.answer === undefined || cause.paths.every((file) => report.conflicts.includes(file));
      if (!wasShown || !mayResolve)
        return { outcome, next: mayResolve ? "conflict" : "waiting", news: edited, conflicts: cause.paths };
      const conflicts = await draft.update();
      // Nothing in the saved files conflicts, so the cause is text that an editor has not saved.
      if (conflicts.length === 0) {
        gate.approver.warn?.(
          `The draft conflicts with unsaved changes. Save or revert them first: ${cause.paths.join(", ")}`,
        );
        return {
          outcome,
          next: decision.answer?.by || !decision.answer ? "waiting" : "conflict",
          news: edited,
          conflicts: cause.paths,
        };
      }
      return {
        outcome: unapplied("resolve", decision.answer?.by),
        next: "resolve",
        news: [resolving(conflicts), ...edited],
      };
    }
  } catch (error) {
    if (!gate.signal.aborted) gate.approver.warn?.(`The draft still waits. ${failureSummary(error)}`);
    return { outcome: gate.signal.aborted ? unapplied("waiting") : failed(error, gate), next: "waiting", news: [] };
  } finally {
    gate.approver.concluded?.([id], used);
  }
}

function unapplied(next: "waiting" | "discarded" | "revise" | "resolve", by?: string): Outcome {
  return { status: next === "discarded" ? "rejected" : "cancelled", content: [], basis: { kind: "draft", next, by } };
}

async function reportOn({ draft, proposal, commits }: ReadyDraft, root: string): Promise<DraftReport> {
  const { id, folder, record } = draft.stored;
  const [conflicts, bytes] = await Promise.all([proposal.conflicts(), diskUse(folder)]);
  const listed = new Set(proposal.changes.files.map(({ path }) => path));
  return {
    ...{ id, conflicts, bytes, commits: commits.commits, notes: notesOn(proposal, commits, root) },
    checks: record.checks.map(({ command, exitCode, isMasked, at }) => ({
      command,
      exitCode,
      isMasked,
      isOutdated: proposal.scan.changedAt > at,
    })),
    leftOut: record.leftOut.filter((file) => listed.has(file)),
    sinceLastLook: record.lastLook && sinceLastLook(record.lastLook, proposal.changes),
  };
}

/** The files come first, as one transaction. Should this process die after that, recovery brings the commits. */
async function apply(
  gate: GateState,
  id: string,
  { draft, proposal, commits }: ReadyDraft,
  decision: Decision,
): Promise<string[]> {
  const [workspace, checker, { stored }] = [gate.workspace!, gate.policy.checkerIn(modeOf(gate)), draft];
  const beforeWriting = (): void => {
    decision.begin();
    stored.applying = { call: id, landings: commits.landings };
  };
  const review = { edits: decision.edits, isHidden: (path: string) => checker.isHidden(path), beforeWriting };
  const results = await workspace.apply(proposal, review).catch((error: unknown) => {
    stored.applying = undefined;
    throw error;
  });
  const lines = [results.get(id)!.text];
  try {
    for (const landing of commits.landings) lines.push(await workspace.journal.land(landing, id));
    draft.markReviewed(proposal.scan);
    await draft.update({ paths: proposal.scan.changed, outputs: proposal.acceptedOutputs, commits: true });
    draft.stored.save({ checks: [], leftOut: [], lastLook: undefined });
    draft.stored.applying = undefined;
  } catch (error) {
    // The files are written, so this must not pass for a failed Apply. Recovery takes over from here.
    const isMissing = lines.length <= commits.landings.length;
    if (isMissing) lines.push(`Its commits could not be brought along yet: ${messageOf(error)}`);
    if (isMissing) gate.approver.warn?.(`The draft's files are applied. ${lines.at(-1)}`);
    await workspace.closeDraft(true);
  }
  return lines;
}

/** Writes a reviewer's edits into the draft, and notes what they saw. Returns what to tell the agent. */
async function adopt(
  gate: GateState,
  { draft, proposal }: ReadyDraft,
  edits: ReviewerEdits,
  isRound: boolean,
): Promise<string[]> {
  const { files } = proposal.changes;
  const review = { edits, isHidden: (path: string) => hidingOf(gate).isHidden(path) };
  const typed = files.flatMap((change) => editOf(change, review, change.after) ?? []);
  for (const { path, after } of await proposal.edited(typed)) {
    await draft.start();
    atEntry(areaOf(draft.mounted.areas, path)!, path, (entry) => writeAt(entry, after), true);
  }
  const texts = new Map(typed.map(({ path, text }) => [path, text]));
  const seen = { files: files.map((file) => ({ ...file, after: texts.get(file.path) ?? file.after })) };
  const unticked = files
    .filter(({ path, isOptional }) => !isOptional && edits.get(path) === null)
    .map(({ path }) => path);
  draft.stored.save({ leftOut: unticked, ...(isRound && { lastLook: seen }) });
  return [
    ...typed.map((edit) => `${edit.path}: ${describeEdit(edit)}`),
    ...(unticked.length > 0
      ? [`The user unticked these files, so your changes to them will be left out: ${unticked.join(", ")}`]
      : []),
  ];
}

function resolving(conflicts: readonly string[]): string {
  return (
    "The user changed the workspace while you worked, so your draft was brought up to date. Resolve the conflicts in " +
    `these files, keep what both sides meant, and check your work again:\n${conflicts.join("\n")}\n` +
    "Text has markers from <<<<<<< draft to >>>>>>> workspace. A file without markers is as you had it: the user " +
    "deleted it, or changed it in a way that cannot be merged."
  );
}
