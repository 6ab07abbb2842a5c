import path from "node:path";
import * as vscode from "vscode";
import type { FileChange } from "../../changes/change-set";
import type { ApprovalRequest } from "../../gate/approver";
import { detailsOf } from "../../gate/wording";
import { oneLine, visible } from "../../policy/text";
import { openDocuments, PROPOSAL_SCHEME, READ_ONLY_SCHEME, type RequestFiles } from "./request-files";
import { placementFor, requestTabs, titleFor } from "./tabs";

interface Diff {
  readonly change: FileChange;
  readonly before: vscode.Uri;
  readonly after: vscode.Uri;
}

/** The tabs of one request: its changes as a diff, its code or plan as a document, and its details as text. */
export class RequestEditors {
  private readonly diffs: readonly Diff[];
  private readonly details: vscode.Uri;
  private readonly attachment: vscode.Uri | undefined;

  constructor(
    private readonly request: ApprovalRequest,
    private readonly files: RequestFiles,
  ) {
    // The file's own path gives a text its language.
    const hold = (file: string, text: string, editable: boolean, fragment = ""): vscode.Uri => {
      const scheme = editable ? PROPOSAL_SCHEME : READ_ONLY_SCHEME;
      return files.add(vscode.Uri.file(file).with({ scheme, query: request.id, fragment }), text);
    };
    this.diffs = (request.changes?.files ?? []).map((change) => {
      const before = hold(shownPath(change.movedFrom ?? change.path), change.before ?? "", false, "before");
      return { change, before, after: hold(shownPath(change.path), change.after ?? "", change.editable) };
    });
    const { name, text = "", editable = false } = request.attachment ?? {};
    this.attachment =
      name === undefined ? undefined : hold(`/${name}`, visible(text.replaceAll("\r\n", "\n")), editable);
    this.details = hold("/Request.assent-text", visible(detailsOf(request)), false);
  }

  get uris(): vscode.Uri[] {
    return [
      this.details,
      ...(this.attachment ? [this.attachment] : []),
      ...this.diffs.flatMap(({ before, after }) => [before, after]),
    ];
  }

  get drafts(): Map<string, string> {
    const open = openDocuments();
    const text = (uri: vscode.Uri): string => open.get(uri.toString())?.getText() ?? this.files.savedText(uri);
    const drafts = new Map(
      this.diffs.filter(({ change }) => change.editable).map(({ change, after }) => [change.path, text(after)]),
    );
    if (this.request.attachment?.editable) drafts.set(this.request.attachment.name, text(this.attachment!));
    return drafts;
  }

  /** `wanted` where the user asked to see it; only then does it take the focus. */
  async showDiff(file: string, wanted: boolean): Promise<void> {
    const { change, before, after } = this.diffs.find((diff) => diff.change.path === file)!;
    const state = change.after === undefined ? "to be deleted" : change.movedFrom ? "to be moved" : "proposed";
    const title = `${oneLine(path.basename(file), 80)} (${state})`;
    await vscode.commands.executeCommand("vscode.diff", before, after, title, placementFor(this.request.id, wanted));
  }

  /** The multi-file diff. It always takes the focus, and opens anew each time. */
  async showAll(): Promise<void> {
    const resources = this.diffs.map(({ change, before, after }) => [
      vscode.Uri.file(change.path),
      change.before === undefined ? undefined : before,
      change.after === undefined ? undefined : after,
    ]);
    await vscode.commands.executeCommand("vscode.changes", titleFor(this.request.id), resources);
  }

  async showAttachment(wanted: boolean): Promise<void> {
    await vscode.commands.executeCommand("vscode.open", this.attachment, placementFor(this.request.id, wanted));
  }

  async showDetails(wanted: boolean): Promise<void> {
    await vscode.commands.executeCommand("vscode.open", this.details, placementFor(this.request.id, wanted), "Request");
  }

  async close(): Promise<void> {
    try {
      const open = openDocuments();
      // Saved to memory, so that closing asks nothing.
      for (const document of this.uris.map((uri) => open.get(uri.toString()))) {
        if (document?.isDirty) await document.save();
      }
      const tabs = requestTabs((id) => id === this.request.id);
      await vscode.window.tabGroups.close(tabs, true);
    } finally {
      for (const uri of this.uris) this.files.remove(uri);
    }
  }
}

/** A notebook is shown as its cells' text, which the editor must not take for a notebook or for JSON. */
function shownPath(file: string): string {
  return file.replace(/\.ipynb$/i, "$&.py");
}
