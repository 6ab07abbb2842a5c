import path from "node:path";
import * as vscode from "vscode";
import { withoutMark } from "../../workspace/byte-order-marks";
import type { FileChange } from "../../workspace/change-set";
import { sameLines } from "../../workspace/line-endings";
import type { ApprovalRequest } from "../../gate/approver";
import { oneLine, plural, visible } from "../../base/text";
import type { Resource } from "../drafts/paged-diff";
import { detailsOf } from "../../present/request";
import { firstFolder } from "../folders";
import type { Progress } from "./saved-review";
import { openDocuments, PROPOSAL_SCHEME, READ_ONLY_SCHEME, type RequestFiles } from "./request-files";
import { isMultiDiff, placementFor, requestTabs, titleFor, type Placement } from "./tabs";

export interface Diff {
  readonly change: FileChange;
  readonly before: vscode.Uri;
  readonly after: vscode.Uri;
}

/** The tabs of one request: its changes as a diff, its code or plan as a document, and its details as text. */
export class RequestEditors {
  readonly diffs: readonly Diff[];
  private readonly details: vscode.Uri;
  private readonly attachment: vscode.Uri | undefined;
  /** The texts that can be edited, by the name that their edit goes by. */
  private readonly editable = new Map<string, { uri: vscode.Uri; proposed: string }>();
  private readonly title: string;
  private readonly held: vscode.Uri[] = [];

  constructor(
    private readonly request: ApprovalRequest,
    private readonly files: RequestFiles,
    private readonly savedEdits: Progress["edited"],
    private readonly isWaiting: (request: string) => boolean,
    /** How its tabs' titles end: with its run's, where several runs are open. */
    readonly titleEnd: string,
  ) {
    this.diffs = (request.changes?.files ?? []).map((change) => ({
      change,
      before: this.hold(shownPath(change, change.movedFrom), change.before ?? "", undefined, "before"),
      after: this.hold(shownPath(change), change.after ?? "", change.editable ? change.path : undefined),
    }));
    const { name, text = "", editable } = request.attachment ?? {};
    const shown = visible(text.replaceAll("\r\n", "\n"));
    this.attachment = name === undefined ? undefined : this.hold(`/${name}`, shown, editable ? name : undefined);
    this.details = this.hold("/Request.assent-text", visible(detailsOf(request, firstFolder())));
    this.title = titleFor(request.id, "Proposed changes") + titleEnd;
  }

  /** Diffs from an earlier state of the files to the proposal, whose side they share with the others. */
  addEarlierLook(changes: readonly FileChange[]): readonly Diff[] {
    const proposed = new Map(this.diffs.map(({ change, after }) => [change.path, after]));
    return changes.map((change) => ({
      change,
      before: this.hold(shownPath(change, change.movedFrom), change.before ?? "", undefined, "earlier"),
      after: proposed.get(change.path) ?? this.hold(shownPath(change), change.after ?? ""),
    }));
  }

  get isOpen(): boolean {
    return requestTabs((id) => id === this.request.id).length > 0;
  }

  /** Whether a tab in sight shows all that the request changes. */
  get showsAll(): boolean {
    const isWhole = (tab: vscode.Tab): boolean =>
      this.diffs.length > 1 ? isMultiDiff(tab) : tab.input instanceof vscode.TabInputTextDiff;
    return requestTabs((id) => id === this.request.id).some((tab) => tab.isActive && isWhole(tab));
  }

  get uris(): readonly vscode.Uri[] {
    return this.held;
  }

  /** Saved or not. */
  textOf(uri: vscode.Uri, open = openDocuments()): string {
    return open.get(uri.toString())?.getText() ?? this.files.savedText(uri);
  }

  get edits(): Map<string, string> {
    const open = openDocuments();
    return new Map([...this.editable].map(([name, { uri }]) => [name, this.textOf(uri, open)]));
  }

  get edited(): Progress["edited"] {
    // The editor gives all lines one ending and drops a byte order mark.
    const isEdited = ([name, text]: [string, string]): boolean =>
      !sameLines(withoutMark(text), withoutMark(this.editable.get(name)!.proposed));
    return Object.fromEntries([...this.edits].filter(isEdited));
  }

  /** `wanted` where the user asked to see it; only then does it take the focus. */
  async showDiff(file: string, wanted: boolean): Promise<void> {
    const at = this.diffs.findIndex((diff) => diff.change.path === file);
    await this.showOne(this.diffs, at, wanted);
  }

  async showOne(diffs: readonly Diff[], at: number, wanted: boolean, span = ""): Promise<void> {
    const { change, before, after } = diffs[at]!;
    const state = change.after === undefined ? "to be deleted" : change.movedFrom ? "to be moved" : "proposed";
    const place = diffs.length > 1 ? `, ${at + 1} of ${plural(diffs.length, "file")}` : "";
    const title = `${oneLine(path.basename(change.path), 80)} (${change.note ? `${state}, ${oneLine(change.note, 60)}` : state})${span}${place}${this.titleEnd}`;
    await vscode.commands.executeCommand("vscode.diff", before, after, title, this.placement(wanted));
  }

  /** The multi-file diff. It always takes the focus, and opens anew each time. */
  async showAll(): Promise<void> {
    await this.activateGroup();
    await vscode.commands.executeCommand("vscode.changes", this.title, this.diffs.map(resourceOf));
  }

  /** A multi-file diff opens in the active group, which should be the request's and not that of the user's own file. */
  async activateGroup(): Promise<void> {
    const [open] = requestTabs((id) => id === this.request.id);
    if (open && !open.group.isActive && this.diffs.length > 0) await this.showOne(this.diffs, 0, true);
  }

  async showAttachment(wanted: boolean): Promise<void> {
    await vscode.commands.executeCommand("vscode.open", this.attachment, this.placement(wanted));
  }

  async showDetails(wanted: boolean): Promise<void> {
    await vscode.commands.executeCommand("vscode.open", this.details, this.placement(wanted), "Request");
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

  private placement(wanted: boolean): Placement {
    return placementFor(this.request.id, wanted, this.isWaiting);
  }

  /** The file's own path gives a text its language. */
  private hold(file: string, text: string, editName?: string, fragment = ""): vscode.Uri {
    const scheme = editName === undefined ? READ_ONLY_SCHEME : PROPOSAL_SCHEME;
    const uri = vscode.Uri.file(file).with({ scheme, query: this.request.id, fragment });
    this.held.push(uri);
    if (editName === undefined) return this.files.add(uri, text);
    this.editable.set(editName, { uri, proposed: text });
    return this.files.add(uri, this.savedEdits[editName] ?? text);
  }
}

export function resourceOf({ change, before, after }: Diff): Resource {
  return [
    vscode.Uri.file(change.path),
    change.before === undefined ? undefined : before,
    change.after === undefined ? undefined : after,
  ];
}

export function shownPath({ path: own, before, after, note }: FileChange, file = own): string {
  // Only its name can say what changed, such as its mode, in the multi-file diff.
  if (note && before === after) return `${file} (${oneLine(note, 60)})`;
  // A notebook is shown as its cells' text, which the editor must not take for a notebook or for JSON.
  return file.replace(/\.ipynb$/i, "$&.py");
}
