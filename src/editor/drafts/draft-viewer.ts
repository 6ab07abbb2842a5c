import * as vscode from "vscode";
import { oneLine } from "../../base/text";
import type { Project } from "../../engine/project";
import { gravestFirst } from "../../gate/gravity";
import { includedFiles, type ChangeSet } from "../../workspace/change-set";
import { showInfo } from "../messages";
import { plain } from "../plain";
import { resourceOf, shownPath } from "../review/request-editors";
import { sideOf, sideUri, type DiffSide } from "../diff-sides";
import { closeTabs, PagedDiff } from "./paged-diff";

/** Shows a draft as it is now, read-only. */
export class DraftViewer {
  private readonly changes = new Map<string, Promise<ChangeSet>>();
  private readonly diffs = new Map<string, PagedDiff>();

  constructor(
    private readonly project: Project,
    private readonly scheme: string,
  ) {}

  async show(run: string, title: string): Promise<void> {
    const changes = gravestFirst(await this.read(run));
    const shown = includedFiles(changes);
    if (shown.length === 0)
      return showInfo(
        changes.files.length > 0 ? "The draft has only git-ignored output." : "The draft changes no file.",
      );
    const version = Date.now();
    const resources = shown.map((change) => {
      const uriOf = (side: DiffSide["side"], file?: string): vscode.Uri =>
        sideUri(vscode.Uri.file(shownPath(change, file)), this.scheme, { run, path: change.path, side, version });
      return resourceOf({ change, before: uriOf("before", change.movedFrom), after: uriOf("after") });
    });
    await closeTabs(this.diffs.get(run)?.tabs ?? []);
    this.diffs.get(run)?.dispose();
    const diff = new PagedDiff(plain(`Draft so far: ${oneLine(title, 40)}`), resources);
    this.diffs.set(run, diff);
    await diff.show();
  }

  async textOf(uri: vscode.Uri): Promise<string> {
    const { run, path, side } = sideOf(uri);
    const { files } = await (this.changes.get(run) ?? this.read(run));
    return files.find((file) => file.path === path)?.[side] ?? "";
  }

  private read(run: string): Promise<ChangeSet> {
    const changes = this.project.draftChanges(run);
    this.changes.set(run, changes);
    return changes;
  }
}
