import { randomUUID } from "node:crypto";
import { EventEmitter } from "node:events";
import { existsSync } from "node:fs";
import path from "node:path";
import { nativePath, portablePath } from "../paths/platform";
import type { Effect } from "../policy/effects";
import { moved } from "../policy/places";
import type { Documents } from "./documents";
import type { Draft } from "./draft/draft";
import type { DraftOptions } from "./draft/running-draft";
import { DraftDisk } from "./draft/draft-disk";
import type { Hiding } from "./draft/survey";
import { Journal, type JournalOptions } from "./journal";
import { draftFolder } from "./needs-recovery";
import { type CallResult, type Proposal, type Review, withUnwrittenEdits } from "./proposal";
import { type Snapshot, takeSnapshot } from "./snapshot";
import { Stage, type Unmask } from "./stage";
import type { Plan } from "./undo/transaction";

export type WorkspaceOptions = JournalOptions & DraftOptions;

/** Where one run's files are: the real folders, or its draft. Tools, the agent and the bridges reach files through it. */
export class Workspace extends EventEmitter<{ draft: [] }> {
  /** Relative paths start at the first. */
  readonly roots: readonly string[];
  readonly home: string;
  readonly documents: Documents;
  readonly journal: Journal;
  /** Once it is open. */
  draft: Draft | undefined;
  private opening: Promise<Draft> | undefined;
  private isClosed = false;

  constructor(private readonly options: WorkspaceOptions) {
    super();
    this.roots = options.roots;
    this.home = options.home;
    this.documents = options.documents;
    this.journal = new Journal(options);
  }

  get draftFolder(): string {
    return draftFolder(this.options.folder, this.options.run);
  }

  /** Open or not. */
  get hasDraft(): boolean {
    return existsSync(path.join(this.draftFolder, "draft.json"));
  }

  /** The run's own draft, which is made if need be. Its sandbox runs afterwards. */
  async openDraft(hiding: Hiding): Promise<Draft> {
    const adopt = async (draft: Draft): Promise<Draft> => {
      if (this.isClosed) await draft.close(draft.hasChanges());
      else this.draft = draft;
      this.emit("draft");
      return draft;
    };
    const draft =
      this.draft ??
      (await (this.opening ??= this.open(this.draftFolder, hiding)
        .then(adopt)
        .finally(() => (this.opening = undefined))));
    await draft.start(hiding);
    return draft;
  }

  /** A draft for one command. Its caller closes it. */
  openPreview(hiding: Hiding): Promise<Draft> {
    return this.open(draftFolder(this.options.folder, `${randomUUID()}.preview`), hiding);
  }

  /** Unless it `stays`, the draft is deleted. */
  async closeDraft(stays: boolean): Promise<void> {
    const { draft } = this;
    this.draft = undefined;
    const closed = draft?.close(stays);
    this.emit("draft");
    await closed;
  }

  /** A draft that holds nothing is deleted, unless its run is to be resumed. */
  close(isResumable: boolean): void {
    this.isClosed = true;
    let stays = true;
    try {
      stays = isResumable || (this.draft?.hasChanges() ?? true);
    } finally {
      this.closeDraft(stays).catch(() => undefined);
    }
  }

  /** The same path that the checker judged. */
  locate(spelled = "."): string {
    const [base] = this.roots;
    if (base === undefined) throw new Error("No folder is open.");
    const [file, { draft }] = [nativePath(spelled, base, this.home), this];
    // Commands print the paths of a plain copy, and the model uses them.
    return draft?.holdsAll ? path.normalize(moved(portablePath(file), draft.copies, "base", "root")) : file;
  }

  /** The files of a call that was judged to have these effects, where the run has a draft. */
  draftDisk(effects: readonly Effect[]): DraftDisk | undefined {
    const { roots, home, store } = this.options;
    return this.draft && new DraftDisk(this.draft, effects, { roots, home, store });
  }

  /** The file as the user sees it, unsaved edits included, or as the draft has it. */
  read(spelled: string, effects: readonly Effect[] = []): Promise<Snapshot> {
    return takeSnapshot(this.locate(spelled), "target", this.documents, this.draftDisk(effects));
  }

  stage(unmask?: Unmask, effects: readonly Effect[] = []): Stage {
    return new Stage(this.documents, unmask, this.draftDisk(effects));
  }

  /** Writes what the review accepts, whole or not at all. Returns what to tell the model of each call. */
  async apply(proposal: Proposal, review: Review): Promise<ReadonlyMap<string, CallResult>> {
    const { plan, edits, results } = proposal.accept(review);
    const { disk } = proposal;
    let whole: Plan = { writes: [], steps: [] };
    const isReal = ({ path: file }: { readonly path: string }): boolean => disk?.isReal(file) ?? true;
    const realPart = async (): Promise<Plan> => {
      whole = await plan();
      // A file that leaves the draft cannot be renamed into place.
      const writes = whole.writes
        .filter(isReal)
        .map((write) =>
          disk instanceof DraftDisk && write.movedFrom && !disk.isReal(write.movedFrom)
            ? { ...write, movedFrom: undefined }
            : write,
        );
      return { writes, steps: whole.steps.filter(isReal) };
    };
    try {
      await this.journal.write(realPart, review.beforeWriting);
      if (disk instanceof DraftDisk) disk.write(whole.writes.filter((write) => !isReal(write)));
      if (disk && this.draft?.holdsAll && whole.writes.some(isReal)) this.draft.forgetHidden();
    } catch (error) {
      throw withUnwrittenEdits(error, edits);
    }
    return results;
  }

  private async open(folder: string, hiding: Hiding): Promise<Draft> {
    const [{ Draft }, { sweepDrafts }] = await Promise.all([import("./draft/draft"), import("./draft/stored-drafts")]);
    // What cannot be removed now is left to a later sweep.
    sweepDrafts(this.options.folder).catch(() => undefined);
    return Draft.open(folder, this.options, hiding);
  }
}
