import { messageOf } from "../../base/errors";
import type { ApprovalRequest } from "../../gate/approver";
import { optionalFiles, type FileChange, type ReviewerEdits } from "../../workspace/change-set";
import { showWarning } from "../messages";
import type { RequestEditors } from "./request-editors";
import type { Progress, SavedReview } from "./saved-review";

/** What the reviewer has made of a request so far: edited texts and unticked files. */
export class Revision {
  /** The request with the edited texts. */
  request: ApprovalRequest;
  readonly rejectedFiles: Set<string>;
  /** The files that start unticked. */
  private readonly unticked: ReadonlySet<string>;
  private readonly optional: ReadonlySet<string>;

  constructor(
    private readonly proposed: ApprovalRequest,
    private readonly editors: RequestEditors,
    readonly saved: SavedReview,
    { rejected, ticked = [] }: Progress,
  ) {
    const files = proposed.changes?.files ?? [];
    const leftOut = new Set(proposed.draft?.leftOut);
    this.optional = new Set(optionalFiles(proposed.changes).map(({ path }) => path));
    this.unticked = new Set([...this.optional, ...files.map(({ path }) => path).filter((file) => leftOut.has(file))]);
    this.rejectedFiles = new Set([...this.unticked, ...rejected]);
    for (const file of ticked) this.rejectedFiles.delete(file);
    this.request = this.withEdits();
  }

  get edits(): ReviewerEdits {
    // An optional file is left out by not being named in the answer.
    const rejected = [...this.rejectedFiles].filter((file) => !this.optional.has(file));
    return new Map([...this.editors.edits, ...rejected.map((file) => [file, null] as const)]);
  }

  /** The reviewer's own texts. An emptied new file holds nothing to lose. */
  get edited(): Progress["edited"] {
    const { emptied } = this;
    return Object.fromEntries(Object.entries(this.editors.edited).filter(([file]) => !emptied.includes(file)));
  }

  setRejected(files: ReadonlyMap<string, boolean>): void {
    for (const { path } of this.proposed.changes?.files ?? []) {
      if (files.get(path)) this.rejectedFiles.add(path);
      else if (files.has(path)) this.rejectedFiles.delete(path);
    }
  }

  /** Takes in an edit to a proposed text. Emptying a new file unticks it, and filling it again ticks it. */
  noteEdit(): void {
    const wasEmptied = this.emptied;
    this.request = this.withEdits();
    const isEmptied = this.emptied;
    for (const file of wasEmptied) if (!isEmptied.includes(file)) this.rejectedFiles.delete(file);
    for (const file of isEmptied) if (!wasEmptied.includes(file)) this.rejectedFiles.add(file);
  }

  save(): void {
    const rejected = [...this.rejectedFiles].filter((file) => !this.unticked.has(file));
    const ticked = [...this.unticked].filter((file) => !this.rejectedFiles.has(file));
    try {
      this.saved.write({ edited: this.editors.edited, rejected, ticked });
    } catch (error) {
      showWarning(`Your review will not survive a reload: ${messageOf(error)}`);
    }
  }

  /** The new files whose only hunk was reverted. */
  private get emptied(): string[] {
    const proposed = this.proposed.changes?.files ?? [];
    const isEmptied = ({ before, after }: FileChange, at: number): boolean =>
      before === undefined && after?.trim() === "" && proposed[at]!.after?.trim() !== "";
    return (this.request.changes?.files ?? []).filter(isEmptied).map(({ path }) => path);
  }

  private withEdits(): ApprovalRequest {
    const { proposed } = this;
    const edited = new Map(Object.entries(this.editors.edited));
    const files = proposed.changes?.files.map((file) =>
      edited.has(file.path) ? { ...file, after: edited.get(file.path) } : file,
    );
    return files ? { ...proposed, changes: { files } } : proposed;
  }
}
