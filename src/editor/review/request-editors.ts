import path from "node:path";
import * as vscode from "vscode";
import type { Drafts, FileChange } from "../../changes/change-set";
import type { ApprovalRequest } from "../../gate/approver";
import { detailsOf } from "../../gate/wording";
import { oneLine, visible } from "../../policy/text";
import { openDocument, PROPOSAL_SCHEME, READ_ONLY_SCHEME, type RequestFiles } from "./request-files";
import { placementFor, requestTabs } from "./tabs";

interface Diff {
  readonly change: FileChange;
  readonly before: vscode.Uri;
  readonly after: vscode.Uri;
}

/** The tabs of one request: a diff for each file that it changes, and its details as text. */
export class RequestEditors {
  private readonly diffs: readonly Diff[];
  private readonly details: vscode.Uri;

  constructor(
    private readonly request: ApprovalRequest,
    private readonly files: RequestFiles,
  ) {
    const hold = (uri: vscode.Uri, text: string, scheme: string, fragment = ""): vscode.Uri =>
      files.add(uri.with({ scheme, query: request.id, fragment }), text);
    this.diffs = (request.changes?.files ?? []).map((change) => {
      // The file's own path gives both sides its language.
      const file = vscode.Uri.file(change.path);
      const before = hold(file, change.before ?? "", READ_ONLY_SCHEME, "before");
      const after = hold(file, change.after ?? "", change.editable ? PROPOSAL_SCHEME : READ_ONLY_SCHEME);
      return { change, before, after };
    });
    this.details = hold(vscode.Uri.file("/Request.assent-text"), visible(detailsOf(request)), READ_ONLY_SCHEME);
  }

  get uris(): vscode.Uri[] {
    return [this.details, ...this.diffs.flatMap(({ before, after }) => [before, after])];
  }

  get drafts(): Drafts {
    const editable = this.diffs.filter(({ change }) => change.editable);
    return new Map(editable.map(({ change, after }) => [change.path, this.files.text(after)]));
  }

  /** `wanted` where the user asked to see it; only then does it take the focus. */
  async showDiffs(wanted: boolean): Promise<void> {
    for (const { change, before, after } of this.diffs) {
      const state = change.after === undefined ? "to be deleted" : "proposed";
      const title = `${oneLine(path.basename(change.path), 80)} (${state})`;
      await vscode.commands.executeCommand("vscode.diff", before, after, title, placementFor(this.request.id, wanted));
    }
  }

  async showDetails(wanted: boolean): Promise<void> {
    await vscode.commands.executeCommand("vscode.open", this.details, placementFor(this.request.id, wanted), "Request");
  }

  async close(): Promise<void> {
    try {
      // Saved to memory, so that closing asks nothing.
      for (const document of this.diffs.map(({ after }) => openDocument(after))) {
        if (document?.isDirty) await document.save();
      }
      const tabs = requestTabs((id) => id === this.request.id);
      await vscode.window.tabGroups.close(tabs, true);
    } finally {
      for (const uri of this.uris) this.files.remove(uri);
    }
  }
}
