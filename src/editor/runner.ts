import * as vscode from "vscode";
import type { RunResult, Task } from "../agent/events";
import { forgetAbandoned } from "../agent/saved-runs";
import type { Project } from "../engine/project";
import type { Conversation, Engine } from "../engine/conversation";
import { plural } from "../base/text";
import type { Mode } from "../policy/modes";
import { registerCommands, setContext } from "./commands";
import { offer, showError } from "./messages";
import { plain } from "./plain";
import type { Review } from "./review/review";

const TOUR_TASK = "Fix the failing test.";

/** Starts, stops and reopens runs. One is current at a time. */
export class Runner implements vscode.Disposable {
  conversation: Conversation | undefined;
  /** Resolves once a run that was cut off has been reopened and, if it went on by itself, has ended. */
  readonly cameBack: Promise<void>;
  private readonly switched = new vscode.EventEmitter<void>();
  readonly onDidSwitch = this.switched.event;
  private readonly stateChanged = new vscode.EventEmitter<void>();
  readonly onDidChangeState = this.stateChanged.event;
  private readonly status = vscode.window.createStatusBarItem("assent.run", vscode.StatusBarAlignment.Left, 1);
  private readonly listener: vscode.Disposable;
  private readonly commands = registerCommands({
    runAgent: (task) => this.runAgent(typeof task === "string" ? task : undefined),
    startTour: async () => this.runAnew({ text: TOUR_TASK }, (await import("../models/tour")).tourModel()),
    runSkill: (name) => this.runSkill(name),
    stop: () => this.conversation?.stop(),
    resume: () => this.isReady() && this.conversation && this.watch(this.conversation.resume()),
    newRun: () => this.isIdle() && this.switchTo(undefined),
    openRun: () => this.openRun(),
    chooseModel: async () => (await import("./models/choose")).chooseModel(this.context, this.project.config),
  });

  constructor(
    readonly project: Project,
    private readonly context: vscode.ExtensionContext,
    private readonly review: Review,
  ) {
    this.listener = review.onDidChange(this.render);
    this.status.name = "Assent Run";
    this.status.command = "assent.stop";
    this.cameBack = this.comeBack().catch(showError);
  }

  /** The open run's, or else the one that the next run starts in. */
  get mode(): Mode {
    return this.conversation?.mode ?? this.project.config.mode.current;
  }

  /** A follow-up, or the first message. Resolves once it is taken, with false where it was not. */
  async send(text: string): Promise<boolean> {
    const task = { text, activeFile: activeFileOf(vscode.window.activeTextEditor) };
    if (!text.trim() || !this.isReady()) return false;
    const { conversation } = this;
    if (conversation?.state === "running") return (void conversation.send(task), true);
    const engine = await this.engine(conversation);
    if (!engine) return false;
    this.switchTo(this.conversation ?? (await this.project.start(text)));
    void this.watch(this.conversation!.send(task, engine));
    return true;
  }

  /** A run of its own, in which `allowed` passes unasked. */
  private async runSkill(name: unknown): Promise<RunResult | undefined> {
    const skill = await (await import("./skills")).chooseSkill(this.project.config, name);
    const engine = skill && this.isReady() && this.isIdle() ? await this.engine() : undefined;
    return skill && engine ? this.runAnew({ text: skill.text }, engine, skill.title, skill.allowed) : undefined;
  }

  dispose(): void {
    this.conversation?.close();
    vscode.Disposable.from(this.listener, this.commands, this.status, this.switched, this.stateChanged).dispose();
    void this.project.dispose();
  }

  private async runAgent(given: string | undefined): Promise<RunResult | undefined> {
    if (!this.isReady() || !this.isIdle()) return undefined;
    this.project.preload();
    const activeFile = activeFileOf(vscode.window.activeTextEditor);
    const prompt = "What should the agent do? Write @path to attach a file.";
    const text = given ?? (await vscode.window.showInputBox({ title: "Assent", prompt, ignoreFocusOut: true }));
    const engine = text?.trim() ? await this.engine() : undefined;
    return engine ? this.runAnew({ text: text!, activeFile }, engine) : undefined;
  }

  private async runAnew(
    task: Task,
    engine: Engine,
    title = task.text,
    allowed?: readonly string[],
  ): Promise<RunResult | undefined> {
    if (!this.isReady() || !this.isIdle()) return undefined;
    const conversation = await this.project.start(title);
    if (allowed) await conversation.allow(allowed);
    this.switchTo(conversation);
    return this.watch(conversation.send(task, engine));
  }

  /** A run that has begun keeps its agent. */
  private async engine(begun?: Conversation): Promise<Engine | undefined> {
    const { config } = this.project;
    const agent = begun ? begun.agent : config.get("agent");
    if (agent) return agent;
    const { currentEngine, currentModel } = await import("./models/choose");
    const settings = { model: config.model, baseUrl: config.get("baseUrl") };
    return begun ? currentModel(this.context, settings) : currentEngine(this.context, settings, config);
  }

  private async watch(running: Promise<RunResult>): Promise<RunResult> {
    const result = await running;
    if (result.status === "failed") showError(result.error);
    return result;
  }

  /** Reopens the run that a reload or a crash cut off. One that waited for an answer asks again by itself. */
  private async comeBack(): Promise<void> {
    await this.project.recover();
    const id = this.project.abandonedRun();
    if (id === undefined) return;
    const conversation = await this.project.open(id).catch((error: unknown) => {
      forgetAbandoned(this.project.storeFolder, id);
      throw error;
    });
    if (this.conversation) return conversation.close();
    this.switchTo(conversation);
    if (conversation.wasWaiting) return void (await this.watch(conversation.resume()));
    conversation.acknowledge();
    if (conversation.state !== "interrupted") return;
    offer(
      `The run “${conversation.title}” was cut off.`,
      "Resume",
      () => this.conversation === conversation && this.watch(conversation.resume()),
    );
  }

  private async openRun(): Promise<void> {
    const items = this.project.earlierRuns().map(({ id, title, at }) => ({
      id,
      label: plain(title),
      description: new Date(at).toLocaleString(vscode.env.language),
    }));
    const placeHolder = items.length > 0 ? "Reopen a run" : "This workspace has no earlier run";
    const picked = await vscode.window.showQuickPick(items, { placeHolder, matchOnDescription: true });
    if (!picked) return;
    if (picked.id !== this.conversation?.id && this.isIdle()) this.switchTo(await this.project.open(picked.id));
    await vscode.commands.executeCommand("assent.conversation.focus");
  }

  private switchTo(conversation: Conversation | undefined): void {
    if (conversation === this.conversation) return;
    this.conversation?.close();
    this.conversation = conversation;
    conversation?.on("state", this.render);
    this.render();
    this.switched.fire();
  }

  private readonly render = (): void => {
    const running = this.conversation?.state === "running";
    const jobs = this.conversation?.jobs ?? 0;
    this.status.text = `$(debug-stop) Assent: ${running ? (this.review.elsewhere ?? "working") : plural(jobs, "background job")} (stop)`;
    this.status.tooltip = `Click to stop ${running ? "the agent" : "the background jobs"}`;
    setContext("running", running || jobs > 0);
    if (running || jobs > 0) this.status.show();
    else this.status.hide();
    this.stateChanged.fire();
  };

  /** Says why not, where the agent cannot work. */
  private isReady(): boolean {
    const { config } = this.project;
    config.refresh();
    const openFolder = (): unknown => vscode.commands.executeCommand("vscode.openFolder");
    if (config.location.roots.length === 0)
      offer("Open a folder first: the agent works on a folder.", "Open Folder…", openFolder);
    else if (config.error) showError(`The agent cannot start. ${config.error}`);
    else return true;
    return false;
  }

  private isIdle(): boolean {
    const { conversation } = this;
    if (conversation?.state === "running") offer("The agent is already working.", "Stop it", () => conversation.stop());
    return conversation?.state !== "running";
  }
}

function activeFileOf(editor: vscode.TextEditor | undefined): Task["activeFile"] {
  if (editor?.document.uri.scheme !== "file") return undefined;
  const { document, selection } = editor;
  if (selection.isEmpty) return { path: document.fileName };
  const [startLine, endLine] = [selection.start.line + 1, selection.end.line + Math.sign(selection.end.character)];
  return { path: document.fileName, selection: { text: document.getText(selection), startLine, endLine } };
}
