import { sizeText } from "../base/text";
import { contentsOf, holdsOnlyStash } from "../present/draft";
import type { DraftSummary } from "../workspace/draft/report";
import { tell } from "./print";

/** Says that a draft is left, and how to go on. Without `summary` there was no time to look into it. */
export function tellDraftWaits(id: string, summary?: DraftSummary): void {
  const contents = summary ? ` It holds ${contentsOf(summary)}, in ${sizeText(summary.bytes)}.` : "";
  const usual = {
    diff: "shows its changes",
    apply: summary?.outputs ? "writes them; --with PATH brings git-ignored output along" : "writes them",
    review: "also takes feedback for the agent",
    discard: "deletes it",
  };
  const ofStash = { review: "has the agent restore the stash, for you to review", discard: usual.discard };
  const uses = summary && holdsOnlyStash(summary) ? ofStash : usual;
  tell(["yellow", `The draft ${id} waits.${contents}`]);
  for (const [name, use] of Object.entries(uses))
    tell(`  assent draft ${`${name} ${id}`.padEnd(id.length + 10)}`, ["dim", use]);
}
