import { constants } from "node:os";
import path from "node:path";
import type { RunEvent, RunResult, Task } from "../agent/events";
import { isOwned, type RunSummary } from "../agent/saved-runs";
import type { Conversation, Engine } from "../engine/conversation";
import type { Project } from "../engine/project";
import { itemsOf } from "../config/entries";
import { oneLine, plural } from "../base/text";
import type { Mode } from "../policy/modes";
import { BYPASS_APPLIES } from "../present/draft";
import { usageLine } from "../present/usage";
import { tellDraftWaits } from "./draft-notice";
import { EXIT, failure } from "./exit";
import { COMMAND_LINE, type Flags } from "./flags";
import { modelOf, type OpenProject } from "./open";
import { printJson } from "./print";
import { Progress } from "./progress";
import { tellUnreviewed } from "./workspace";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
/** How often a waiting request looks for a grant that was saved elsewhere. */
const REFRESH_MS = 1000;

interface Start {
  /** Rules for this run alone. */
  readonly allowed?: readonly string[];
  /** An earlier run to go on with. */
  readonly run?: Pick<RunSummary, "id" | "title">;
}

type Continued = Pick<Conversation, "id" | "agent" | "hasUnreviewedWork" | "savedMode">;

/** One conversation in this process: it shows the events, and stops the agent on a signal or a closed pipe. */
export class Session {
  /** What stopped the last turn. */
  signal: NodeJS.Signals | undefined;
  /** How many background jobs that signal ended. */
  stoppedJobs = 0;
  /** Takes Ctrl-C between turns, which otherwise ends the process. */
  onIdleInterrupt: (() => void) | undefined;
  /** Told of each conversation as it is opened. */
  onOpen: ((conversation: Conversation) => void) | undefined;
  private conversation: Conversation | undefined;
  private readonly progress: Progress;
  private readonly needed = new Set<string>();
  private uncovered = 0;
  private hasToldFolder = false;

  static async start(opened: OpenProject, flags: Flags, { allowed = [], run }: Start = {}): Promise<Session> {
    const { project, terminal, root } = opened;
    tellUnreviewed(project.config);
    const earlier = run ?? (flags.continue ? lastRun(opened) : undefined);
    if (earlier) terminal.say(["dim", `Continuing “${oneLine(earlier.title, 80)}”.`]);
    const continued = earlier && (await continuedRun(project, earlier.id));
    const engine = await engineOf(project, flags, continued);
    const isModeGiven = itemsOf(project.config.entries, "defaultMode").some(({ source }) => source === COMMAND_LINE);
    if (continued?.savedMode === "plan" && !isModeGiven) {
      project.config.mode.set("plan");
      terminal.say(["dim", "No plan of it is approved yet, so it goes on in Plan mode."]);
    } else if (continued?.hasUnreviewedWork && !isModeGiven) {
      project.config.mode.set("draft");
      terminal.say(["dim", "Its draft is not reviewed yet, so it goes on in Draft mode."]);
    }
    if (root !== process.cwd()) terminal.say(["dim", `The workspace is ${root}`]);
    if (root === project.config.location.home)
      terminal.say(["yellow", "This is your home folder, so the agent reads all its ordinary files unasked."]);
    if (project.config.mode.current === "bypass_permissions") {
      terminal.say(["yellow", "Approvals are off: all that no deny rule stops is allowed."]);
      if (continued?.hasUnreviewedWork) terminal.say(["yellow", BYPASS_APPLIES]);
    }
    return new Session(opened, flags, engine, allowed, continued);
  }

  private constructor(
    private readonly opened: OpenProject,
    private readonly flags: Flags,
    public engine: Engine,
    private readonly allowed: readonly string[],
    private continued: Continued | undefined,
  ) {
    const { config } = opened.project;
    const hidesCode = (): boolean =>
      itemsOf(config.entries, "policies").some(({ parsed }) => parsed.show_code_preview === false);
    this.progress = new Progress(opened.terminal, hidesCode);
    for (const signal of SIGNALS) process.on(signal, () => this.interrupt(signal));
    process.stdout.once("error", () => void (this.signal ?? this.interrupt("SIGPIPE")));
  }

  /** As a shell reports a program that the signal ended. */
  get signalCode(): number | undefined {
    return this.signal && 128 + (constants.signals[this.signal] ?? 13);
  }

  get mode(): Mode {
    return this.conversation?.mode ?? this.opened.project.config.mode.current;
  }

  get jobs(): number {
    return this.conversation?.jobs ?? 0;
  }

  get queued(): readonly Task[] {
    return this.conversation?.queued ?? [];
  }

  /** Whether it has a draft that may hold changes, or goes on with a run that may. */
  get mayHaveDraft(): boolean {
    return this.conversation?.hasDraft ?? this.continued !== undefined;
  }

  get hasUnreviewedWork(): boolean {
    return (this.conversation ?? this.continued)?.hasUnreviewedWork ?? false;
  }

  /** The run so far. Undefined before the first message of a new one. */
  async current(): Promise<Conversation | undefined> {
    return this.conversation ?? (this.continued && this.open(""));
  }

  async open(title: string): Promise<Conversation> {
    return (this.conversation ??= await this.begin(title));
  }

  send(text: string, title = text): Promise<RunResult> {
    const folder = this.hasToldFolder ? "" : path.relative(this.opened.root, process.cwd());
    const where = folder && `\n\n(Written in the workspace's folder ${folder})`;
    this.hasToldFolder = true;
    return this.takeTurn(title, (conversation) =>
      conversation.send({ text: choiceIn(conversation, text) ?? text + where }, this.engine),
    );
  }

  /** Raises the review of the run's draft again. */
  review(): Promise<RunResult> {
    return this.takeTurn("", (conversation) => conversation.reviewDraft());
  }

  compact(): Promise<RunResult> {
    const { engine } = this;
    if (typeof engine === "string" || !(this.conversation ?? this.continued))
      return Promise.resolve({ status: "failed", error: "There is no conversation of Assent's own agent to compact." });
    return this.takeTurn("", (conversation) => conversation.compact(engine));
  }

  /** Ends the run's background jobs, and names a draft that is left. The next message starts a new run. */
  async leaveRun(): Promise<void> {
    const { conversation, opened } = this;
    const id = conversation?.hasDraft ? conversation.id : undefined;
    [this.conversation, this.continued, this.hasToldFolder] = [undefined, undefined, false];
    conversation?.close();
    const left = id && (await opened.project.drafts()).find((draft) => draft.id === id);
    if (left) tellDraftWaits(left.id, left);
  }

  /** Ends the MCP servers too. */
  async close(): Promise<void> {
    try {
      await this.leaveRun();
    } finally {
      await this.opened.project.dispose();
    }
  }

  private async takeTurn(title: string, turn: (conversation: Conversation) => Promise<RunResult>): Promise<RunResult> {
    const conversation = await this.open(title);
    if (this.signal) return { status: "stopped" };
    const refreshing = setInterval(() => this.opened.project.config.refresh(), REFRESH_MS);
    try {
      const result = await turn(conversation);
      if (this.flags.dryRun && !this.flags.json) this.sumUpDryRun();
      const { usage } = conversation;
      if (this.opened.terminal.isInteractive && !this.flags.json && usage.input > 0)
        this.opened.terminal.say(["dim", usageLine(usage)]);
      return result;
    } finally {
      clearInterval(refreshing);
    }
  }

  private async begin(title: string): Promise<Conversation> {
    const { project } = this.opened;
    const conversation = await (this.continued === undefined ? project.start(title) : project.open(this.continued.id));
    conversation.on("event", (event) => this.show(event));
    if (this.opened.terminal.isInteractive) this.linkServers(conversation);
    this.onOpen?.(conversation);
    await conversation.allow(this.allowed);
    return conversation;
  }

  /** A terminal has no buttons, so each server in the sandbox gets an address at once. */
  private linkServers(conversation: Conversation): void {
    let linked: readonly number[] = [];
    conversation.on("state", () => {
      for (const port of conversation.servers.filter((each) => !linked.includes(each))) {
        const tell = (address: string): void =>
          this.opened.terminal.say(["dim", `Port ${port} of the sandbox is at ${address}`]);
        // The server may have gone already.
        conversation.addressOf(port).then(tell, () => undefined);
      }
      linked = conversation.servers;
    });
  }

  /** The second time, it does not wait: commands that are left are killed as the process exits. */
  private interrupt(signal: NodeJS.Signals): void {
    const isIdle = this.conversation?.state !== "running";
    if (isIdle && signal === "SIGINT" && this.onIdleInterrupt) return this.onIdleInterrupt();
    const exitsAtOnce = this.signal !== undefined || isIdle;
    [this.signal, this.stoppedJobs] = [signal, this.jobs];
    this.conversation?.stop();
    if (!exitsAtOnce) return;
    this.opened.terminal.endLine();
    if (this.conversation?.hasDraft) tellDraftWaits(this.conversation.id);
    process.exit(this.signalCode);
  }

  private show(event: RunEvent): void {
    const needs = event.type === "outcome" ? event.outcome.needs : undefined;
    for (const rule of needs ?? []) this.needed.add(rule);
    if (needs?.length === 0) this.uncovered++;
    if (this.flags.json) printJson(event);
    else this.progress.show(event);
  }

  private sumUpDryRun(): void {
    const { needed, uncovered } = this;
    const rules = [...needed].map((rule) => `  ${rule}\n`).join("");
    this.opened.terminal.stream(
      [
        "\nThis was a dry run: nothing was changed.\n",
        rules && `To run unattended, it needs these allow rules:\n${rules}`,
        uncovered > 0 ? `${plural(uncovered, "call")} would ask whatever is allowed.\n` : "",
        needed.size + uncovered === 0 ? "No call would ask.\n" : "",
      ].join(""),
    );
  }
}

/** A number stands for that choice of the agent's open question. */
function choiceIn({ isAsking, rows }: Conversation, text: string): string | undefined {
  if (!isAsking || !/^\d+$/.test(text.trim())) return undefined;
  return rows.findLast((row) => row.kind === "question")?.choices[Number(text) - 1];
}

function lastRun({ project }: OpenProject): RunSummary {
  const [run] = project.earlierRuns();
  if (!run) throw failure("This workspace has no run to continue.");
  if (isOwned(project.storeFolder, run.id)) throw failure("The last run is still going. Stop it first.", EXIT.failed);
  return run;
}

async function continuedRun(project: Project, id: string): Promise<Continued> {
  const conversation = await project.open(id);
  const { agent, hasUnreviewedWork, savedMode } = conversation;
  conversation.close();
  return { id, agent, hasUnreviewedWork, savedMode };
}

/** A continued run keeps its agent, and `--model` alone means Assent's own. */
async function engineOf(project: Project, flags: Flags, earlier: Continued | undefined): Promise<Engine> {
  const chosen = flags.model && !flags.agent ? undefined : project.config.get("agent");
  if (earlier && flags.agent && chosen !== earlier.agent)
    throw failure("The last run had another agent, and keeps it.");
  return (earlier ? earlier.agent : chosen) || modelOf(project);
}
