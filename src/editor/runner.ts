import * as vscode from "vscode";
import type { RunResult, Task } from "../agent/events";
import type { Assent } from "../app/assent";
import type { Model } from "../models/model";
import { registerCommands, setContext } from "./commands";
import { offer, showError } from "./messages";
import { Transcript } from "./transcript";

const TOUR_TASK = "Fix the failing test.";

/** Starts and stops the agent; one run at a time. */
export class Runner implements vscode.Disposable {
  private readonly transcript = new Transcript();
  private readonly status = vscode.window.createStatusBarItem("assent.run", vscode.StatusBarAlignment.Left, 1);
  private readonly commands = registerCommands({
    runAgent: (task) => this.runTask(typeof task === "string" ? task : undefined),
    startTour: () => this.runTour(),
    stop: () => this.running?.abort(),
    chooseModel: async () => (await import("./models/choose")).chooseModel(this.context),
    showTranscript: () => this.transcript.show(),
  });
  private running: AbortController | undefined;

  constructor(
    private readonly assent: Assent,
    private readonly context: vscode.ExtensionContext,
  ) {
    this.status.name = "Assent Run";
    this.status.text = "$(debug-stop) Assent: working (stop)";
    this.status.tooltip = "Click to stop the agent";
    this.status.command = "assent.stop";
  }

  dispose(): void {
    this.running?.abort();
    vscode.Disposable.from(this.commands, this.status, this.transcript).dispose();
  }

  private async runTask(given: string | undefined): Promise<RunResult | undefined> {
    if (!this.isReady()) return undefined;
    this.assent.preload();
    const activeFile = activeFileOf(vscode.window.activeTextEditor);
    const prompt = "What should the agent do?";
    const text = given ?? (await vscode.window.showInputBox({ title: "Assent", prompt, ignoreFocusOut: true }));
    if (!text?.trim()) return undefined;
    const { currentModel } = await import("./models/choose");
    const model = await currentModel(this.context, this.assent.policy);
    return model && this.run({ text, activeFile }, model);
  }

  private async runTour(): Promise<RunResult | undefined> {
    const { tourModel } = await import("../models/tour");
    return this.run({ text: TOUR_TASK }, tourModel());
  }

  /** Says why not, where a run cannot start. */
  private isReady(): boolean {
    const { policy } = this.assent;
    policy.refresh();
    if (policy.workspace.roots.length === 0) showError("Open a folder first: the agent works on a folder.");
    else if (policy.error) showError(`The agent cannot start. ${policy.error}`);
    else if (this.running) offer("The agent is already working.", "Stop it", () => this.running?.abort());
    else return true;
    return false;
  }

  private async run(task: Task, model: Model): Promise<RunResult | undefined> {
    if (!this.isReady()) return undefined;
    const { signal } = this.setRunning(new AbortController());
    try {
      this.transcript.begin(task.text, model.name);
      for (const text of this.assent.policy.warnings) this.transcript.add({ type: "notice", text });
      const result = await this.assent.run(task, { model, signal, onEvent: (event) => this.transcript.add(event) });
      this.transcript.end(result);
      if (result.status === "failed") showError(result.error);
      return result;
    } finally {
      this.setRunning(undefined);
    }
  }

  private setRunning<Run extends AbortController | undefined>(run: Run): Run {
    this.running = run;
    setContext("running", run !== undefined);
    if (run) this.status.show();
    else this.status.hide();
    return run;
  }
}

function activeFileOf(editor: vscode.TextEditor | undefined): Task["activeFile"] {
  if (editor?.document.uri.scheme !== "file") return undefined;
  const { document, selection } = editor;
  if (selection.isEmpty) return { path: document.fileName };
  const [startLine, endLine] = [selection.start.line + 1, selection.end.line + Math.sign(selection.end.character)];
  return { path: document.fileName, selection: { text: document.getText(selection), startLine, endLine } };
}
