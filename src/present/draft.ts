import { normalize } from "node:path";
import { isSamePath } from "../base/files";
import { oneLine, plural, sizeText } from "../base/text";
import { isFile, type Effect } from "../policy/effects";
import { includedFiles, optionalFiles, type ChangeSet, type FileChange } from "../workspace/change-set";
import type { DraftCheck, DraftReport, DraftSummary } from "../workspace/draft/report";
import { fileLabel, shortPath, type Namer } from "./actions";

const MAX_LINE = 200;
const MAX_NOTE = 1000;
const SHORT_HASH = 7;

export const BYPASS_APPLIES = "This run's draft will be applied without a review.";

/** A draft's review in words. Each text is one line, and untrusted: the agent wrote the subjects and commands. */
export interface DraftDescription {
  /** Such as "The draft is ready: 4 files, 2 commits". */
  readonly headline: string;
  /** Such as "3 of 4 files, 2 commits". */
  readonly contents: string;
  /** The label of the approving answer. */
  readonly approve: "Apply" | "Bring up to date";
  /** Completes "Approving …". */
  readonly approving: string;
  /** The conflicting files that are not left out, by their short names. */
  readonly conflicts: readonly string[];
  /** Such as "1a2b3c4 Add a parser", oldest first. */
  readonly commits: readonly string[];
  /** Those that say most come first. */
  readonly checks: readonly CheckDescription[];
  readonly notes: readonly string[];
  /** Git-ignored output, which is written only where the answer names it in `bring`. */
  readonly optional: readonly FileChange[];
  /** Such as "12 MB". */
  readonly diskUse: string;
  /** From the second review on, such as "2 files changed since the last look". */
  readonly sinceLastLook?: string;
}

export interface CheckDescription extends Pick<DraftCheck, "isOutdated"> {
  readonly state: "passed" | "failed" | "stopped" | "unclear";
  readonly command: string;
  /** Such as "failed with exit code 1, before later changes". */
  readonly ending: string;
  /** The two together. */
  readonly text: string;
}

interface Viewpoint {
  /** Paths below it are named relative to it. */
  readonly root?: string;
  /** The files that the reviewer has unticked so far. */
  readonly leftOut?: ReadonlySet<string>;
}

export function describeDraft(
  draft: DraftReport,
  changes: ChangeSet | undefined,
  { root, leftOut = new Set() }: Viewpoint = {},
): DraftDescription {
  const [files, optional] = [includedFiles(changes), optionalFiles(changes)];
  const ticked = files.filter(({ path }) => !leftOut.has(path)).length;
  const counted = `${ticked < files.length ? `${ticked} of ` : ""}${plural(files.length, "file")}`;
  const parts = [files.length > 0 && counted, draft.commits.length > 0 && plural(draft.commits.length, "commit")];
  const contents = parts.filter(Boolean).join(", ") || (optional.length > 0 ? "only git-ignored output" : "no changes");
  const conflicts = draft.conflicts.filter((file) => !leftOut.has(file));
  const isReady = conflicts.length === 0;
  const changed = draft.sinceLastLook && includedFiles(draft.sinceLastLook).length;
  return {
    headline: isReady
      ? `The draft is ready: ${contents}`
      : `The draft conflicts with changes made meanwhile to ${plural(conflicts.length, "file")}`,
    contents,
    approve: isReady ? "Apply" : "Bring up to date",
    approving: isReady
      ? "applies the draft to the workspace"
      : "writes nothing yet: it brings the draft up to date, for the agent to resolve the conflicts",
    conflicts: conflicts.map((file) => oneLine(shortPath(file, root), 4096)),
    commits: commitLines(draft, root),
    checks: draft.checks.map(describeCheck).sort((a, b) => rankOf(a) - rankOf(b)),
    notes: draft.notes.map((note) => oneLine(note, MAX_NOTE)),
    optional,
    diskUse: sizeText(draft.bytes),
    sinceLastLook:
      changed === undefined
        ? undefined
        : `${changed ? plural(changed, "file") : "No file"} changed since the last look`,
  };
}

/** Such as "4 files and 1 git-ignored path". */
export function contentsOf({ files, outputs, hasCommits, hasStash }: DraftSummary): string {
  const parts = [files > 0 && plural(files, "file"), outputs > 0 && plural(outputs, "git-ignored path")];
  const inGit = [hasCommits && "commits", hasStash && "a stash"].filter(Boolean).join(" and ");
  return parts.filter(Boolean).join(" and ") || `only ${inGit || "changes to git's branches"}`;
}

/** Such a draft has nothing to show or apply until the agent restores it. */
export function holdsOnlyStash({ files, outputs, hasCommits, hasStash }: DraftSummary): boolean {
  return hasStash === true && !hasCommits && files + outputs === 0;
}

/** Tells the effects on git-ignored output, which are in a review's verdict whether or not it is brought along. */
export function onOptional(changes: ChangeSet | undefined): (effect: Effect) => boolean {
  const paths = new Set(optionalFiles(changes).map(({ path }) => path));
  return (effect) => paths.size > 0 && isFile(effect) && paths.has(normalize(effect.path.spelled));
}

function commitLines({ commits }: DraftReport, root: string | undefined): string[] {
  const isSpread = new Set(commits.map(({ repository }) => repository)).size > 1;
  return commits.map(({ repository, hash, subject }) => {
    const place =
      isSpread && !isSamePath(repository, root ?? "") ? ` (in ${oneLine(shortPath(repository, root), MAX_LINE)})` : "";
    return `${oneLine(hash.slice(0, SHORT_HASH), MAX_LINE)}${place} ${oneLine(subject, MAX_LINE)}`;
  });
}

function describeCheck({ command: whole, exitCode, isMasked, isOutdated }: DraftCheck): CheckDescription {
  const state = exitCode === undefined ? "stopped" : isMasked ? "unclear" : exitCode === 0 ? "passed" : "failed";
  const code = state === "failed" ? ` with exit code ${oneLine(String(exitCode), 20)}` : "";
  const how = state === "unclear" ? `unclear, as its line hides the exit code` : state + code;
  const ending = `${how}${isOutdated ? ", before later changes" : ""}`;
  const command = oneLine(whole, MAX_LINE);
  // The ending leads, so that a command cannot word one for itself.
  return { state, isOutdated, command, ending, text: `${ending}: ${command}` };
}

/** A failure leads. Otherwise, what speaks for the draft as it is comes before what ran on earlier files. */
function rankOf({ state, isOutdated }: CheckDescription): number {
  return state === "failed" ? 0 : (isOutdated ? 3 : 1) + Number(state === "passed");
}

/** A lead and its items. */
export type Section = readonly [lead: string, items: readonly string[]];

/** The report for a surface that only shows it. What decides most comes first. */
export function draftSections(draft: DraftDescription, nameOf: Namer): Section[] {
  const sections: Section[] = [
    ["Conflicts", draft.conflicts],
    ["Checks", draft.checks.length > 0 ? draft.checks.map(({ text }) => text) : ["none was run"]],
    ["Notes", draft.notes],
    ["Commits", draft.commits],
    [
      "Git-ignored output, which is not written",
      draft.optional.map((file) => oneLine(fileLabel(file, nameOf, file.note === undefined), 4096)),
    ],
  ];
  return sections.filter(([, items]) => items.length > 0);
}
