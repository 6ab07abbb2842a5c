import { existsSync } from "node:fs";
import * as vscode from "vscode";
import type { RunResult, Task } from "../agent/events";
import { forgetAbandoned, isHeld, runFile } from "../agent/saved-runs";
import type { Project } from "../engine/project";
import type { Conversation, Engine } from "../engine/conversation";
import type { Image } from "../base/images";
import { oneLine } from "../base/text";
import { MODES, type Mode } from "../policy/modes";
import { registerCommands } from "./commands";
import { offer, showError, showInfo } from "./messages";
import { plain } from "./plain";
import type { Review } from "./review/review";
import { RunListing } from "./runs/listing";
import { MAX_OPEN_RUNS, OpenRuns } from "./runs/open-runs";
import { rememberedRuns, rememberRuns } from "./runs/remembered-runs";
import { HAS_TOUR } from "./tour";

const TOUR_TASK = "Fix the failing test.";
const DRAFT_TOUR_TASK = "Add discounts.";

/** Starts, continues and reopens runs. */
export class Runner implements vscode.Disposable {
  readonly runs = new OpenRuns();
  readonly listing: RunListing;
  /** Resolves once the runs that were cut off are open again, and each that went on by itself has asked or ended. */
  readonly restored: Promise<void>;
  private readonly remembering: vscode.Disposable;
  /** A typed task that did not start. Run Agent shows it again. */
  private unsent: string | undefined;
  private readonly commands = registerCommands({
    runAgent: (task) => this.runAgent(typeof task === "string" ? task : undefined),
    startTour: () => this.startTour(),
    runSkill: (name) => this.runSkill(name),
    resume: () => this.isReady() && this.conversation && this.resume(this.conversation),
    compact: () => this.compact(),
    chooseEffort: async () => (await import("./models/effort")).chooseEffort(this.project.config),
    rewind: async (row) => (await import("./rewind")).rewind(this.runs, row),
    newRun: () => this.runs.switchTo(undefined),
    openRun: () => this.openRun(),
    chooseModel: async () => (await import("./models/choose")).chooseModel(this.context, this.project.config),
  });

  constructor(
    readonly project: Project,
    private readonly context: vscode.ExtensionContext,
    private readonly review: Review,
  ) {
    this.listing = new RunListing(project, this.runs, review);
    this.restored = this.restoreRuns().catch(showError);
    this.remembering = rememberRuns(context.workspaceState, this.runs);
  }

  /** The run in front. */
  get conversation(): Conversation | undefined {
    return this.runs.front;
  }

  /** That of the run in front, or else the one that the next run starts in. */
  get mode(): Mode {
    return this.conversation?.mode ?? this.project.config.mode.current;
  }

  /** A follow-up, or the first message. Resolves once it is taken, with false where it was not. */
  async send(text: string, images: readonly Image[] = []): Promise<boolean> {
    const task = {
      text,
      ...(images.length > 0 && { images }),
      activeFile: activeFileOf(vscode.window.activeTextEditor),
    };
    if (!text.trim() || !this.isReady()) return false;
    const { conversation: begun } = this;
    const check = (engine: Engine | undefined): void => {
      if (images.length > 0 && typeof engine === "string") throw new Error("Only Assent's own agent takes images.");
    };
    check(begun?.agent);
    if (begun?.state === "running") return (void begun.send(task), true);
    const engine = await this.engine(begun);
    if (engine && begun?.isElsewhere) await begun.takeOver();
    if (!engine || (begun && !this.runs.all.includes(begun))) return false;
    check(engine);
    const conversation = begun ?? (await this.start(text));
    void this.watch(conversation, conversation.send(task, engine));
    return true;
  }

  /** Brings a run to the front, and reopens it if it is not open. */
  async open(id: string): Promise<Conversation> {
    const conversation = this.runs.find(id) ?? this.runs.add(await this.project.open(id));
    this.runs.switchTo(conversation);
    return conversation;
  }

  /** Brings a run to the front, and raises the review of its draft. */
  async reviewDraft(id: string): Promise<void> {
    if (!this.isReady()) return;
    const conversation = await this.open(id);
    const waiting = this.review.requests.find(({ request }) => request.run === id);
    if (conversation.state === "running") return waiting?.show(true);
    void this.watch(conversation, conversation.reviewDraft());
  }

  dispose(): void {
    vscode.Disposable.from(this.remembering, this.listing, this.runs, this.commands).dispose();
    void this.project.dispose();
  }

  /** A run of its own, in which `allowed` passes unasked. */
  private async runSkill(name: unknown): Promise<RunResult | undefined> {
    const skill = await (await import("./skills")).chooseSkill(this.project.config, name);
    const engine = skill && this.isReady() ? await this.engine() : undefined;
    return skill && engine ? this.runAnew({ text: skill.text }, engine, skill.title, skill.allowed) : undefined;
  }

  private async startTour(): Promise<RunResult | undefined> {
    const { tourModel } = await import("../models/tour");
    return this.offerDraftTour(await this.runAnew({ text: TOUR_TASK }, tourModel()));
  }

  private async offerDraftTour<Result extends RunResult | undefined>(result: Result): Promise<Result> {
    const { draftTourModel } = await import("../models/tour");
    const { project } = this;
    if (
      result?.status === "done" &&
      project.config.get("sandbox") !== "off" &&
      (await project.probeSandbox()).backEnd !== "none"
    ) {
      const message = "Next in the tour: Draft mode. The agent works unasked in a private copy, and you review once.";
      offer(message, "Show a draft", async () => {
        const conversation = await this.start(DRAFT_TOUR_TASK);
        conversation.setMode("draft");
        await this.watch(conversation, conversation.send({ text: DRAFT_TOUR_TASK }, draftTourModel()));
      });
    }
    return result;
  }

  private async runAgent(given: string | undefined): Promise<RunResult | undefined> {
    if (!this.isReady()) return undefined;
    this.runs.checkRoom();
    this.project.preload();
    const activeFile = activeFileOf(vscode.window.activeTextEditor);
    // The status bar shows the mode of the run in front, which may be another.
    const title = `Assent: new run in ${MODES[this.project.config.mode.current].label} mode`;
    const prompt = "What should the agent do? Write @path to attach a file.";
    const text =
      given ?? (await vscode.window.showInputBox({ title, prompt, value: this.unsent, ignoreFocusOut: true }));
    this.unsent = text;
    if (!text?.trim()) return undefined;
    const engine = await this.engine();
    if (!engine) return void showInfo("The task needs a model. Run Agent has kept what you typed.");
    if (!this.isReady()) return undefined;
    this.unsent = undefined;
    return this.runAnew({ text, activeFile }, engine);
  }

  private async runAnew(
    task: Task,
    engine: Engine,
    title = task.text,
    allowed?: readonly string[],
  ): Promise<RunResult | undefined> {
    if (!this.isReady()) return undefined;
    const conversation = await this.start(title);
    if (allowed) await conversation.allow(allowed);
    return this.watch(conversation, conversation.send(task, engine));
  }

  private async start(title: string): Promise<Conversation> {
    this.runs.checkRoom();
    const conversation = this.runs.add(await this.project.start(title));
    this.runs.switchTo(conversation);
    return conversation;
  }

  /** A run that has begun keeps its agent. */
  private async engine(begun?: Conversation): Promise<Engine | undefined> {
    const { config } = this.project;
    const agent = begun ? begun.agent : config.get("agent");
    if (agent) return agent;
    const { currentEngine, currentModel } = await import("./models/choose");
    return begun ? currentModel(this.context, config.modelSettings()) : currentEngine(this.context, config);
  }

  private async compact(): Promise<RunResult | void> {
    const { conversation } = this;
    if (!conversation) return showInfo("There is no conversation to compact.");
    if (conversation.agent) return showInfo("Another vendor's agent compacts its conversation by itself.");
    if (conversation.isElsewhere) return showInfo("This run goes on in another window. Stop it first.");
    if (conversation.state !== "idle") return showInfo("A conversation can be compacted once its turn has ended.");
    return this.isReady() ? this.watch(conversation, conversation.compact()) : undefined;
  }

  private async resume(conversation: Conversation): Promise<RunResult> {
    if (conversation.isElsewhere) await conversation.takeOver();
    const result = await this.watch(conversation, conversation.resume());
    return HAS_TOUR && conversation.title === TOUR_TASK ? this.offerDraftTour(result) : result;
  }

  private async watch(conversation: Conversation, running: Promise<RunResult>): Promise<RunResult> {
    const result = await running;
    const name = conversation === this.conversation ? "" : `The run “${oneLine(conversation.title, 60)}” failed. `;
    if (result.status === "failed") showError(`${name}${result.error}`);
    return result;
  }

  /**
   * Reopens the run that was in front, those that still go on without this window, and those that a reload or a crash
   * cut off. Of the last, those that waited for an answer ask again by themselves.
   */
  private async restoreRuns(): Promise<void> {
    const { storeFolder } = this.project;
    const { open, front } = rememberedRuns(this.context.workspaceState);
    await this.project.recover();
    const cutOff = this.project.abandonedRuns();
    const kept = open.filter((id) =>
      id === front ? existsSync(runFile(storeFolder, id, "jsonl")) : isHeld(storeFolder, id),
    );
    const reopened: Conversation[] = [];
    for (const id of [...new Set([...cutOff, ...kept])].slice(0, MAX_OPEN_RUNS).sort()) {
      const conversation = await this.project.open(id).catch((error: unknown) => {
        forgetAbandoned(storeFolder, id);
        showError(error);
      });
      if (conversation) reopened.push(this.runs.add(conversation));
    }
    this.runs.switchTo(this.conversation ?? this.runs.find(front) ?? reopened.at(-1));
    const interrupted = reopened.filter(({ id, isElsewhere }) => cutOff.includes(id) && !isElsewhere);
    await Promise.all(interrupted.map((conversation) => this.resumeOrOffer(conversation).catch(showError)));
  }

  private async resumeOrOffer(conversation: Conversation): Promise<void> {
    if (conversation.wasWaiting || conversation.state === "running") {
      let listener: vscode.Disposable | undefined;
      const asked = new Promise<void>((resolve) => {
        listener = this.review.onWillAsk(({ request }) => request.run === conversation.id && resolve());
      });
      await Promise.race([asked, this.resume(conversation)]);
      return void listener?.dispose();
    }
    conversation.acknowledge();
    if (conversation.state !== "interrupted") return;
    offer(
      `The run “${conversation.title}” was cut off.`,
      "Resume",
      () => this.runs.all.includes(conversation) && conversation.state === "interrupted" && this.resume(conversation),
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
    await this.open(picked.id);
    await vscode.commands.executeCommand("assent.conversation.focus");
  }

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
}

function activeFileOf(editor: vscode.TextEditor | undefined): Task["activeFile"] {
  if (editor?.document.uri.scheme !== "file") return undefined;
  const { document, selection } = editor;
  if (selection.isEmpty) return { path: document.fileName };
  const [startLine, endLine] = [selection.start.line + 1, selection.end.line + Math.sign(selection.end.character)];
  return { path: document.fileName, selection: { text: document.getText(selection), startLine, endLine } };
}
