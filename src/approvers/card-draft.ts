import { oneLine } from "../base/text";
import type { Namer } from "../present/actions";
import { describeDraft, draftSections, type DraftDescription, type Section } from "../present/draft";
import { includedFiles, type ChangeSet } from "../workspace/change-set";
import type { DraftCheck, DraftCommit, DraftReport } from "../workspace/draft/report";

/** A draft's report on a card. Files go by their short names. */
export interface CardDraft extends Pick<DraftDescription, "headline" | "approve" | "conflicts" | "notes"> {
  readonly id: string;
  /** What each answer does. */
  readonly guide: string;
  /** All that follows, in words. */
  readonly sections: readonly Section[];
  readonly commits: readonly DraftCommit[];
  readonly checks: readonly DraftCheck[];
  /** Git-ignored output, which no remote answer brings along. */
  readonly ignored: readonly string[];
  readonly bytes: number;
  readonly changedSinceLastLook?: readonly string[];
}

const MAX_TEXT = 1000;

export function cardDraftOf(
  report: DraftReport,
  changes: ChangeSet | undefined,
  nameOf: Namer,
  mask: (text: string) => string,
): CardDraft {
  // Masked before it is cut, as half a secret fits no pattern.
  const safe = (text: string): string => oneLine(mask(text), MAX_TEXT);
  const safeName: Namer = (file) => safe(nameOf(file));
  const masked: DraftReport = {
    ...report,
    commits: report.commits.map(({ repository, hash, subject }) => ({
      repository: safeName(repository),
      hash,
      subject: safe(subject),
    })),
    checks: report.checks.map((check) => ({ ...check, command: safe(check.command) })),
    conflicts: report.conflicts.map(safeName),
    notes: report.notes.map(safe),
  };
  const described = describeDraft(masked, changes, { root: "." });
  const { headline, approve, approving, conflicts, notes, optional, diskUse, sinceLastLook } = described;
  const changed = report.sinceLastLook && includedFiles(report.sinceLastLook).map(({ path }) => safeName(path));
  const recent: Section[] = sinceLastLook && changed?.length ? [[sinceLastLook, changed]] : [];
  return {
    id: report.id,
    headline,
    approve,
    guide: `Approving ${approving}. Rejecting keeps it for later (${diskUse} on disk), and feedback starts another round.`,
    sections: [...draftSections(described, safeName), ...recent],
    commits: masked.commits,
    checks: masked.checks,
    conflicts,
    notes,
    ignored: optional.map(({ path }) => safeName(path)),
    bytes: report.bytes,
    changedSinceLastLook: changed,
  };
}
