import { stripVTControlCharacters } from "node:util";
import type { RunEvent } from "../agent/events";
import type { Terminal } from "../approvers/terminal-io";
import { displayOf } from "../gate/tool-display";
import { PLAIN_READS } from "../policy/decide";
import { exitCodeOf, jobText, type Report } from "../present/outcome";
import { oneLine, plural } from "../base/text";

const MAX_LINE = 300;
/** Of a call's output, this many lines show as they come, and as many of the last ones when it ends. */
const SHOWN_LINES = 8;
const TODO_MARKS = { pending: "[ ]", active: "[>]", done: "[x]" };
const COLOURS = { done: "green", failed: "red", denied: "red", rejected: "yellow", cancelled: "yellow" } as const;

interface OpenCall {
  readonly title: string;
  readonly isReview: boolean;
  readonly showsItself?: boolean;
  partial: string;
  count: number;
  readonly last: string[];
}

/** Shows a run to a person: the model's words on standard output, and its calls on standard error. */
export class Progress {
  private readonly calls = new Map<string, OpenCall>();
  /** The call that was named last, until any call ends. */
  private announced: string | undefined;
  private isThinking = false;

  /** `hidesCode` says whether a policy keeps such a call's code off the screen. */
  constructor(
    private readonly terminal: Terminal,
    private readonly hidesCode: () => boolean,
  ) {}

  show(event: RunEvent): void {
    const { terminal } = this;
    const wasThinking = this.isThinking;
    this.isThinking = event.type === "thinking";
    switch (event.type) {
      case "thinking":
        return wasThinking ? undefined : terminal.say(["dim", "Thinking…"]);
      case "todos":
        return event.todos.forEach(({ status, text }) =>
          terminal.say([status === "active" ? "cyan" : "dim", `  ${TODO_MARKS[status]} ${oneLine(text, MAX_LINE)}`]),
        );
      case "question":
        terminal.say(["cyan", event.text]);
        return event.choices.forEach((choice, at) => terminal.say(`  ${at + 1}. ${oneLine(choice, MAX_LINE)}`));
      case "text":
        return terminal.stream(event.text);
      case "notice":
        return terminal.say(["yellow", event.text]);
      case "call": {
        const { id, tool, agent, subject } = event;
        const who = agent === undefined ? "" : `[${oneLine(agent, 40)}] `;
        const { kind, showsItself } = displayOf(tool);
        const isCode = kind === "command" || kind === "code" || subject.startsWith("{");
        const what = subject === "{}" || (isCode && this.hidesCode()) ? "" : ` ${oneLine(subject, MAX_LINE)}`;
        this.announced = showsItself ? undefined : id;
        this.calls.set(id, {
          title: oneLine(tool, 80) + what,
          isReview: tool === "apply_draft",
          showsItself,
          partial: "",
          count: 0,
          last: [],
        });
        return showsItself ? undefined : terminal.say(["cyan", `• ${who}${oneLine(tool, 80)}`], what);
      }
      case "output":
        return this.addOutput(this.calls.get(event.id), event.text);
      case "outcome":
        return this.end(event.id, event.outcome);
      case "end":
        return terminal.endLine();
      default:
    }
  }

  private addOutput(call: OpenCall | undefined, text: string): void {
    if (!call) return;
    const lines = (call.partial + text).split(/\r?\n/);
    call.partial = lines.pop()!.slice(0, MAX_LINE * 4);
    for (const line of lines) {
      if (++call.count <= SHOWN_LINES) this.sayOutput(line);
      else if (call.last.push(line) > SHOWN_LINES) call.last.shift();
    }
  }

  private end(id: string, { status, why, text, command, job, needs = [] }: Report): void {
    const call = this.calls.get(id);
    if (!call) return;
    if (call.partial) this.addOutput(call, "\n");
    const skipped = call.count - SHOWN_LINES - call.last.length;
    if (skipped > 0) this.sayOutput(`… ${plural(skipped, "line")}`);
    for (const line of call.last) this.sayOutput(line);
    const followsItsCall = this.calls.size === 1 && this.announced === id;
    this.announced = undefined;
    this.calls.delete(id);
    if (call.showsItself && status === "done") return;
    const jobEnd =
      job && job.state.kind !== "running" && job.state.kind !== "exited" && `the job ${jobText(job.state)}`;
    const reason = status === "failed" ? text : !PLAIN_READS.includes(why) && why;
    const detail = [jobEnd, reason, needs.length > 0 && `needs ${needs.join(", ")}`];
    const exitCode = status === "done" && exitCodeOf(command?.ending ?? job?.state);
    const cancelled = (command ?? job) ? "stopped" : "not run";
    const label = exitCode ? `exit code ${oneLine(exitCode, 20)}` : status === "cancelled" ? cancelled : status;
    const said = detail.filter(Boolean).join("; ");
    // A review that applied nothing has its own words for that.
    if (call.isReview && status === "cancelled")
      return this.terminal.say(["yellow", `  ${oneLine(why ?? "not applied", MAX_LINE)}`]);
    this.terminal.say(
      [COLOURS[exitCode ? "failed" : status], `  ${label}`],
      ["dim", `${followsItsCall ? "" : ` (${call.title})`}${said && `: ${oneLine(said, MAX_LINE * 2)}`}`],
    );
  }

  private sayOutput(line: string): void {
    this.terminal.say(["dim", `    ${oneLine(stripVTControlCharacters(line), MAX_LINE)}`]);
  }
}
