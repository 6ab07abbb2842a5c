import { nativePath } from "../paths/platform";
import type { Documents } from "./documents";
import { Journal, type JournalOptions } from "./journal";
import { type CallResult, type Proposal, type Review, withUnwrittenEdits } from "./proposal";
import { type Snapshot, takeSnapshot } from "./snapshot";
import { Stage, type Unmask } from "./stage";

/** Where one run's files are. Tools, the agent and the bridges read and change files through it. */
export class Workspace {
  /** Relative paths start at the first. */
  readonly roots: readonly string[];
  readonly home: string;
  readonly documents: Documents;
  readonly journal: Journal;

  constructor(options: JournalOptions & { readonly home: string }) {
    this.roots = options.roots;
    this.home = options.home;
    this.documents = options.documents;
    this.journal = new Journal(options);
  }

  /** The same path that the checker judged. */
  locate(spelled = "."): string {
    const [base] = this.roots;
    if (base === undefined) throw new Error("No folder is open.");
    return nativePath(spelled, base, this.home);
  }

  /** The file as the user sees it, unsaved edits included. */
  read(spelled: string): Promise<Snapshot> {
    return takeSnapshot(this.locate(spelled), "target", this.documents);
  }

  stage(unmask?: Unmask): Stage {
    return new Stage(this.documents, unmask);
  }

  /** Writes what the review accepts, whole or not at all. Returns what to tell the model of each call. */
  async apply(proposal: Proposal, review: Review): Promise<ReadonlyMap<string, CallResult>> {
    const { plan, edits, results } = proposal.accept(review);
    try {
      await this.journal.write(plan, review.beforeWriting);
    } catch (error) {
      throw withUnwrittenEdits(error, edits);
    }
    return results;
  }
}
