import { randomUUID } from "node:crypto";
import path from "node:path";
import type { SessionUpdate, ToolCallUpdate } from "@agentclientprotocol/sdk";
import { MAX_SUBJECT } from "../../agent/calls";
import type { RunEvent } from "../../agent/events";
import { MAIN, type Transcript } from "../../agent/transcript";
import { isBelow } from "../../base/files";
import { outcomeOf, textContent, type Basis, type Outcome } from "../../gate/outcome";
import type { Secrets } from "../../gate/secrets";
import { reportOf, textOf as textOfContent } from "../../present/outcome";
import { subjectOf } from "../../gate/tool-display";
import type { ToolCall } from "../../policy/effects";
import type { Profile } from "./presets";
import { reduce, type Files } from "./reduce";
import { merged, textOf } from "./reports";

const MAX_RESULT = 30_000;
const MARKS = { pending: "[ ]", in_progress: "[>]", completed: "[x]" };
export const UNFINISHED: Outcome = {
  status: "cancelled",
  content: textContent("The agent did not report how this call ended."),
};

/** One of the agent's tool calls. */
export interface TrackedCall {
  /** Ours, since an agent's ids may repeat. */
  readonly id: string;
  report: ToolCallUpdate;
  /** What its row shows, once it has one. */
  shown?: ToolCall;
  /** Why the gate let it through. */
  basis?: Basis;
  /** Hears of its end in place of the log, while the gate waits for that. */
  onEnd?: (outcome: Outcome) => void;
  /** The agent has said that it is running, which `onStart` hears of. */
  hasStarted?: boolean;
  onStart?: () => void;
  isOver?: boolean;
}

/** Turns what an agent reports in one turn into the run's events. */
export class TurnLog {
  private readonly calls = new Map<string, TrackedCall>();
  private unsaved = "";

  constructor(
    private readonly transcript: Transcript,
    private readonly profile: Profile,
    private readonly files: Files,
    private readonly secrets: Secrets,
  ) {}

  get open(): TrackedCall[] {
    return [...this.calls.values()].filter(({ isOver }) => !isOver);
  }

  take(update: SessionUpdate): void {
    switch (update.sessionUpdate) {
      case "agent_message_chunk":
        if (update.content.type !== "text" || update.content.text === "") return;
        this.unsaved += update.content.text;
        return this.transcript.show({ type: "text", text: update.content.text });
      case "tool_call": {
        const isNamed = this.profile.reportsLate && update.status === "pending";
        return this.follow(this.track(isNamed ? { name: update.title, ...update } : update, true));
      }
      case "tool_call_update":
        return this.follow(this.track(update, false));
      case "plan": {
        const now = update.entries.find(({ status }) => status !== "completed")?.content ?? "All steps are done";
        const text = update.entries.map(({ status, content }) => `${MARKS[status]} ${content}`).join("\n");
        const id = this.announce({ tool: "present_plan", args: { plan: now } });
        return this.finish(id, outcomeOf(text, undefined));
      }
      default:
        return;
    }
  }

  /** With `mayBeNew`, an id whose call is over starts another. */
  track(update: ToolCallUpdate, mayBeNew: boolean): TrackedCall {
    const known = this.calls.get(update.toolCallId);
    if (known && !(known.isOver && mayBeNew)) return Object.assign(known, { report: merged(known.report, update) });
    const call = { id: randomUUID(), report: merged(undefined, update) };
    this.calls.set(update.toolCallId, call);
    return call;
  }

  show(call: TrackedCall, shown = call.shown ?? reduce(call.report, this.profile, this.files).calls[0]!): void {
    if (!call.shown) this.announce((call.shown = shown), call.id);
  }

  announce({ tool, args }: ToolCall, id: string = randomUUID()): string {
    const whole = typeof args.title === "string" ? args.title : subjectOf({ tool, args });
    const { root } = this.files;
    const subject = whole === args.path && isBelow(whole, root) ? path.relative(root, whole) : whole;
    this.emit({ type: "call", id, tool, subject: subject.slice(0, MAX_SUBJECT) });
    return id;
  }

  finish(id: string, outcome: Outcome): void {
    if (this.transcript.unanswered.has(id)) this.emit({ type: "outcome", id, outcome: reportOf(outcome) });
  }

  emit(event: RunEvent): void {
    this.save();
    this.transcript.emit(event);
  }

  /** Saves the text that has streamed since the last event. */
  save(): void {
    if (!this.unsaved) return;
    const message = { role: "assistant", parts: [{ type: "text", text: this.unsaved }] } as const;
    this.unsaved = "";
    this.transcript.add({ type: "message", thread: MAIN, message });
  }

  end(call: TrackedCall, outcome: Outcome): void {
    call.isOver = true;
    if (call.onEnd) return call.onEnd(outcome);
    const content = textContent(this.secrets.mask(textOfContent(outcome.content)));
    this.finish(call.id, { ...outcome, content, basis: call.basis ?? { kind: "unasked" } });
  }

  /** A call gets its row only once it runs or asks: until then, its input may still be streaming. */
  private follow(call: TrackedCall): void {
    const { status } = call.report;
    if (call.isOver || !status || status === "pending") return;
    this.show(call);
    call.hasStarted = true;
    call.onStart?.();
    const text = textOf(call.report).slice(-MAX_RESULT);
    if (status !== "in_progress")
      this.end(call, { status: status === "completed" ? "done" : "failed", content: textContent(text) });
  }
}
