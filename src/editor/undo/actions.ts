import * as vscode from "vscode";
import { followFolderLinks } from "../../workspace/file-state";
import type { Journal } from "../../workspace/journal";
import { oneLine, plural } from "../../base/text";
import { showWarning, showInfo } from "../messages";
import { plain } from "../plain";
import type { Runner } from "../runner";
import { sideOf, sideUri, type DiffSide } from "../diff-sides";
import { nameOf, someOf, undo } from "./undo";

interface Run {
  readonly id: string;
  readonly title: string;
  readonly journal: Journal;
  /** It is not the conversation that the person sees. */
  readonly isOutOfSight: boolean;
}

export class UndoActions {
  private shown: { readonly run: string; readonly changed: ReturnType<Journal["changed"]> } | undefined;

  constructor(
    private readonly runner: Runner,
    private readonly scheme: string,
  ) {}

  async reviewChanges(): Promise<void> {
    const run = await this.run();
    if (!run) return;
    this.shown = { run: run.id, changed: run.journal.changed() };
    const { files, missed } = await this.shown.changed;
    if (missed.length > 0) showWarning(someOf(missed).join(" "));
    if (files.length === 0) return showInfo("No file differs from before the run.");
    const version = Date.now();
    const resources = files.map(({ path, status }) => {
      const file = vscode.Uri.file(path);
      const uriOf = (side: DiffSide["side"]): vscode.Uri =>
        sideUri(file, this.scheme, { run: run.id, path, side, version });
      return [
        file,
        status === "created" ? undefined : uriOf("before"),
        status === "deleted" ? undefined : uriOf("after"),
      ];
    });
    await vscode.commands.executeCommand("vscode.changes", plain(`Changes: ${oneLine(run.title, 60)}`), resources);
  }

  async textOf(uri: vscode.Uri): Promise<string> {
    const { run, path, side } = sideOf(uri);
    if (this.shown?.run !== run) {
      this.shown = { run, changed: this.runner.project.journalOf(run).then((journal) => journal.changed()) };
    }
    const file = (await this.shown.changed).files.find((candidate) => candidate.path === path);
    return (await file?.texts())?.[side] ?? "";
  }

  async undoRun(): Promise<void> {
    const run = await this.run();
    if (run) await undo(run.journal, {}, `the run “${oneLine(run.title, 60)}”`, run.isOutOfSight);
  }

  async redo(): Promise<void> {
    const { project, conversation } = this.runner;
    const run = conversation?.journal.lastUndo() ? conversation : await project.lastUndoneRun();
    if (!run) return showInfo("There is no undo to take back.");
    const journal = await this.journalOf(run.id);
    await undo(
      journal,
      { call: journal.lastUndo()!.call },
      `the undo of “${oneLine(run.title, 60)}”`,
      run !== conversation,
    );
  }

  async undoFile(given: string | undefined): Promise<void> {
    const run = await this.run();
    if (!run) return;
    const { files } = await run.journal.changed();
    const items = files.map(({ path, status }) => ({ path, label: plain(nameOf(path)), description: status }));
    const path = given ?? (await vscode.window.showQuickPick(items, { placeHolder: "The file to undo" }))?.path;
    if (path !== undefined)
      await undo(run.journal, { path: followFolderLinks(path) }, nameOf(path), run.isOutOfSight && given !== undefined);
  }

  async undoCall(given: string | undefined): Promise<void> {
    const run = await this.run();
    const call = run && (given ?? (await this.pickCall(run)));
    if (run && call !== undefined) await undo(run.journal, { call }, "the call");
  }

  private async pickCall({ id, journal }: Run): Promise<string | undefined> {
    const rows = this.runner.runs.find(id)?.rows ?? [];
    const items = (await journal.paths()).reverse().map(({ call, paths }) => {
      const row = rows.find((candidate) => candidate.id === call);
      const label = row?.kind === "call" ? `${row.tool} ${oneLine(row.subject, 80)}` : plural(paths.length, "file");
      return { call, label: plain(label), detail: plain(someOf(paths.map(nameOf)).join(", ")) };
    });
    const options = { placeHolder: "The call to undo, newest first", matchOnDetail: true };
    return (await vscode.window.showQuickPick(items, options))?.call;
  }

  private async journalOf(run: string): Promise<Journal> {
    return this.runner.runs.find(run)?.journal ?? this.runner.project.journalOf(run);
  }

  /** The run in front; without one, the newest run that changed something. Says so if there is nothing to undo. */
  private async run(): Promise<Run | undefined> {
    const { conversation, project } = this.runner;
    await project.recover();
    const missed: string[] = [];
    for (const { id, title } of conversation ? [conversation] : project.earlierRuns()) {
      const journal = await this.journalOf(id);
      if ((await journal.undoable()).length > 0) return { id, title, journal, isOutOfSight: !conversation };
      if (conversation) missed.push(...(await journal.changed()).missed);
    }
    const nothing = conversation ? "This run has no recorded change to undo." : "No run has a recorded change to undo.";
    showInfo([nothing, ...someOf(missed)].join(" "));
    return undefined;
  }
}
