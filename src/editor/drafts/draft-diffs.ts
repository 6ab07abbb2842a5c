import * as vscode from "vscode";
import { plural } from "../../base/text";
import type { ApprovalRequest } from "../../gate/approver";
import { includedFiles } from "../../workspace/change-set";
import { resourceOf, type Diff, type RequestEditors } from "../review/request-editors";
import { titleFor } from "../review/tabs";
import type { Side } from "./line-comments";
import { closeTabs, PagedDiff } from "./paged-diff";

export type Scope = "all" | "recent";

/** A draft's two multi-file diffs: all its changes, and those since the last look. They share the draft's side. */
export class DraftDiffs implements vscode.Disposable {
  readonly files: Readonly<Record<Scope, readonly Diff[]>>;
  private readonly paged: Readonly<Record<Scope, PagedDiff>>;

  constructor(
    { id, draft }: ApprovalRequest,
    private readonly editors: RequestEditors,
  ) {
    // Git-ignored output has its line in the lists, and no text to compare.
    const all = editors.diffs.filter(({ change }) => !change.isOptional);
    const recent = editors.addEarlierLook(includedFiles(draft?.sinceLastLook));
    const title = titleFor(id, "Draft") + editors.titleEnd;
    this.files = { all, recent };
    this.paged = {
      all: new PagedDiff(`${title}: all changes`, all.map(resourceOf)),
      recent: new PagedDiff(`${title} of ${plural(all.length, "file")}: since your last look`, recent.map(resourceOf)),
    };
  }

  /** What opens first. */
  get opening(): Scope {
    return this.files.recent.length > 0 ? "recent" : "all";
  }

  /** Where a deleted file has no other side, its old text takes the comments. */
  get sides(): Side[] {
    const diffs = new Map([...this.files.recent, ...this.files.all].map((diff) => [diff.change.path, diff]));
    return [...diffs].map(([path, { change, before, after }]) => ({
      path,
      uri: change.after === undefined ? before : after,
    }));
  }

  scopeOf(tab: vscode.Tab): Scope | undefined {
    return (["all", "recent"] as const).find((scope) => this.paged[scope].tabs.includes(tab));
  }

  async show(scope: Scope): Promise<void> {
    await this.editors.activateGroup();
    await this.paged[scope].show();
    await closeTabs(this.paged[scope === "all" ? "recent" : "all"].tabs);
  }

  dispose(): void {
    vscode.Disposable.from(this.paged.all, this.paged.recent).dispose();
  }
}
