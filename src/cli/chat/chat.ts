import type { RunResult } from "../../agent/events";
import { Terminal } from "../../approvers/terminal-io";
import { messageOf } from "../../base/errors";
import { plural } from "../../base/text";
import type { Conversation } from "../../engine/conversation";
import { MODES } from "../../policy/modes";
import { EXIT, failure } from "../exit";
import type { Flags } from "../flags";
import { open, type OpenProject } from "../open";
import { Session } from "../session";
import { commandIn, commandsLike, type ChatControls } from "./commands";
import { recap, showMessage } from "./recap";
import { ChatScreen } from "./screen";

export async function chat(words: readonly string[], flags: Flags): Promise<void> {
  const plain = new Terminal();
  if (!plain.isInteractive) throw failure("A chat needs a terminal. Without one, use: assent run");
  const terminal = plain.canRedraw && !flags.json ? new ChatScreen() : plain;
  const opened = open(flags, { takesFollowUps: true, terminal });
  opened.project.preload();
  await new Chat(opened, await Session.start(opened, flags), flags).run(words.join(" "));
}

/** Reads messages and commands, also while the agent works. */
class Chat implements ChatControls {
  private readonly ended = new AbortController();
  private readonly terminal: Terminal;
  private turn: Promise<void> | undefined;
  private isInCommand = false;

  constructor(
    readonly opened: OpenProject,
    readonly session: Session,
    readonly flags: Flags,
  ) {
    const terminal = (this.terminal = opened.terminal);
    terminal.keyboard.takesMessages = true;
    session.onIdleInterrupt = () => void this.interruptIdle();
    session.onOpen = (conversation) => this.follow(conversation);
    if (terminal instanceof ChatScreen) {
      terminal.status = () => ({
        isWorking: this.turn !== undefined,
        queued: session.queued.map(({ text }) => text),
        hint: (typed) => commandsLike(typed) || this.hint(),
      });
    }
  }

  async run(first: string): Promise<void> {
    const { session, terminal, ended } = this;
    const next = (): Promise<string | undefined> => terminal.keyboard.message(() => this.prompt(), ended.signal);
    try {
      const earlier = await session.current();
      if (earlier && !this.flags.json) recap(terminal, earlier);
      if (!(terminal instanceof ChatScreen)) terminal.say(["dim", this.hint()]);
      for (let typed = first || (await next()); typed !== undefined; typed = await next()) {
        await this.take(typed).catch((error: unknown) => terminal.say(["red", messageOf(error)]));
      }
      this.end();
      await this.stop();
      process.exitCode ??= session.signalCode;
    } finally {
      await session.close();
    }
  }

  end(): void {
    this.ended.abort();
  }

  startTurn(turn: Promise<RunResult>): void {
    this.turn = turn
      .catch((error: unknown): RunResult => ({ status: "failed", error: messageOf(error) }))
      .then((result) => this.endTurn(result));
  }

  /** Stops the turn, or else the jobs that outlast it. */
  async stop(): Promise<void> {
    const { session } = this;
    session.stoppedJobs += session.jobs;
    (await session.current())?.stop();
    await this.turn;
    this.tellStoppedJobs();
  }

  private async take(typed: string): Promise<void> {
    const { session, terminal } = this;
    const command = commandIn(typed);
    if (command) {
      if (terminal instanceof ChatScreen) showMessage(terminal, typed);
      if (this.turn && !command.isAnyTime)
        return terminal.say(["yellow", "That command works only once the agent has finished. Ctrl-C stops it."]);
      this.isInCommand = true;
      await Promise.resolve(command.run(this)).finally(() => (this.isInCommand = false));
    } else if (typed.trim()) {
      const conversation = await session.open(typed);
      if (this.turn) void conversation.send({ text: typed });
      else this.startTurn(session.send(typed));
    }
  }

  private follow(conversation: Conversation): void {
    const { terminal } = this;
    conversation.on("returned", (tasks) => {
      for (const { text } of tasks) terminal.keyboard.putBack(text);
      const where = this.ended.signal.aborted ? "" : ", now back at the prompt";
      terminal.say(["dim", `The agent did not get ${plural(tasks.length, "message")}${where}.`]);
    });
    // The plain prompt leaves what was typed on the screen.
    if (terminal instanceof ChatScreen)
      conversation.on("event", (event) => void (event.type === "task" && showMessage(terminal, event.text)));
  }

  private endTurn({ status, error = "Stopped.", draft }: RunResult): void {
    const { session, terminal } = this;
    this.turn = undefined;
    if (status !== "done") terminal.say([status === "failed" ? "red" : "yellow", error]);
    if (draft?.status === "waiting" && !this.ended.signal.aborted)
      terminal.say(["dim", "The draft waits. A message goes on in it, and /review reviews it."]);
    if (session.stoppedJobs > 0) this.tellStoppedJobs();
    else if (session.jobs > 0)
      terminal.say(["dim", `${plural(session.jobs, "background job")} running, until Ctrl-C or the chat's end.`]);
    if (session.signal === "SIGINT") session.signal = undefined;
    if (session.signal) this.end();
  }

  private tellStoppedJobs(): void {
    const { session, terminal } = this;
    if (session.stoppedJobs > 0) terminal.say(["yellow", `Ended ${plural(session.stoppedJobs, "background job")}.`]);
    session.stoppedJobs = 0;
  }

  /** At a command's question, Ctrl-C only closes that. */
  private async interruptIdle(): Promise<void> {
    if (this.isInCommand) return;
    if (this.session.jobs > 0) return this.stop();
    process.exitCode = EXIT.interrupted;
    this.end();
  }

  private prompt(): string {
    if (!this.turn) return `${MODES[this.session.mode].label} > `;
    // A plain prompt would be written again after each line of the agent's.
    return this.terminal instanceof ChatScreen ? "> " : "";
  }

  private hint(): string {
    if (this.turn) return "Working… Enter queues a message · Ctrl-C stops";
    const { engine, jobs } = this.session;
    const running = jobs > 0 ? [`${plural(jobs, "job")} running`] : [];
    return ["/help lists the commands", ...running, typeof engine === "string" ? engine : engine.name].join(" · ");
  }
}
