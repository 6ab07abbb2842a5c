import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import { withLineFeeds } from "./line-endings";

const DIFF_TIMEOUT_MS = 500;
const MAX_DIFF_LENGTH = 20_000;

export const HIDDEN_EDITS = "The user edited your proposal, and their version was written. It is not shown to you.";

function unifiedDiff(proposed: string, draft: string): string | undefined {
  const options = { timeout: DIFF_TIMEOUT_MS, context: 2, headerOptions: FILE_HEADERS_ONLY };
  const [from, to] = [withLineFeeds(proposed), withLineFeeds(draft)];
  return createTwoFilesPatch("proposed", "reviewed", from, to, undefined, undefined, options);
}

export function describeWrittenEdits(proposed: string, draft: string): string {
  const diff = unifiedDiff(proposed, draft);
  const lead = "The user edited your proposal, and their version was written. Keep their edits";
  return diff !== undefined && diff.length <= MAX_DIFF_LENGTH
    ? `${lead}:\n${diff}`
    : `${lead}. They are too many to show, so read the file again.`;
}

/** Never cut short: this is the only copy. */
export function describeUnwrittenEdits(proposed: string, draft: string): string {
  const diff = unifiedDiff(proposed, draft);
  const lead = "The user had edited your proposal. Carry their edits into your next one";
  return diff === undefined ? `${lead}. Their whole version:\n${draft}` : `${lead}:\n${diff}`;
}
