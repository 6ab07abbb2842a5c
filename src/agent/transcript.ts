import type { Progress } from "../gate/context";
import type { Mode } from "../policy/modes";
import type { Report } from "../present/outcome";
import type { CallPart, Message } from "../models/model";
import type { RunEvent, Task, Todo } from "./events";

/** The agent's own thread. A subagent's is named by the call that started it. */
export const MAIN = "";

/** How full the model's context is, in tokens. `fixed` is the part that the system prompt and the tools take. */
export interface ContextUse {
  readonly used: number;
  readonly size?: number;
  readonly fixed: number;
}

/** One step of a run, as it is saved. A run's whole state follows from its entries. */
export type TranscriptEntry =
  | { readonly type: "event"; readonly event: RunEvent }
  /** One that `isHeld` came while the agent worked. It shows once it is delivered, and can be withdrawn until then. */
  | { readonly type: "task"; readonly task: Task; readonly isHeld?: boolean }
  /** These name a held task by its place in the queue. */
  | { readonly type: "delivered" | "withdrawn"; readonly at: number }
  /** Back to before the task that was shown with this number. The model need not hear of the `undos`. */
  | { readonly type: "rewound"; readonly task: number; readonly undos: readonly string[] }
  /** With `taken`, it is the oldest queued task, and gets that one's images. */
  | {
      readonly type: "message";
      readonly thread: string;
      readonly message: Message;
      readonly taken?: boolean;
      readonly context?: ContextUse;
    }
  /** The model is told of these undos. */
  | { readonly type: "undone"; readonly ids: readonly string[]; readonly message: Message }
  /** What the model is to hear with the next task, and the message that tells it so. */
  | { readonly type: "news"; readonly text: string }
  | { readonly type: "told"; readonly message: Message }
  /** The thread's first goes into the system prompt, and each later one into a note. */
  | { readonly type: "situation"; readonly thread: string; readonly text: string }
  | { readonly type: "waiting"; readonly ids: readonly string[]; readonly base?: string }
  /** The run's mode from here on. */
  | { readonly type: "mode"; readonly mode: Mode }
  | { readonly type: "started"; readonly ids: readonly string[] }
  /** All calls of the thread's last reply have their outcomes. */
  | { readonly type: "answered"; readonly thread: string }
  /** Another vendor's agent does this run, and knows it as `session`. That was opened in `copy`, or in the workspace. */
  | { readonly type: "outside"; readonly agent: string; readonly session?: string; readonly copy?: string }
  | {
      readonly type: "compacted";
      readonly thread: string;
      readonly summary: Message;
      readonly kept: number;
      readonly context?: ContextUse;
    };

export interface OpenCall extends CallState {
  readonly id: string;
  readonly part: CallPart;
}

interface CallState {
  base?: string;
  started?: boolean;
  outcome?: Report;
}

interface Thread {
  messages: Message[];
  replies: number;
  situation?: Situation;
  context?: ContextUse;
}

interface Situation {
  readonly opening: string;
  readonly now: string;
}

/** How things stood when a task was shown. A list of messages only grows or is replaced, so its length marks the place. */
interface Checkpoint
  extends Omit<Thread, "replies">, Pick<Transcript, "queue" | "todos" | "plan" | "isAsking" | "news"> {
  readonly task: Task;
  readonly length: number;
}

/** What has happened in a run. Each change is saved before it takes effect, so a saved run replays to the same state. */
export class Transcript implements Progress {
  readonly queue: Task[] = [];
  /** There is no cost once a reply had none, as the sum would be too low. */
  readonly usage: { input: number; output: number; cached: number; cost?: number } = {
    input: 0,
    output: 0,
    cached: 0,
    cost: 0,
  };
  todos: readonly Todo[] = [];
  /** The last one that was approved. */
  plan: string | undefined;
  /** Whether the agent's question waits for the user's next message. */
  isAsking = false;
  readonly toldUndos = new Set<string>();
  readonly news: string[] = [];
  /** The background jobs that were running when a call last told of them. */
  readonly jobsLastRunning = new Set<string>();
  /** How many tasks the agent has taken. */
  tasks = 0;
  /** Whether it has a task that has not come to an end, and whether it was last waiting for an answer. */
  isOpen = false;
  isWaiting = false;
  /** The last mode that it worked in. */
  mode: Mode | undefined;
  outside: Extract<TranscriptEntry, { type: "outside" }> | undefined;
  /** The calls that were announced and have no outcome yet. */
  readonly unanswered = new Set<string>();
  private readonly held = new Set<Task>();
  private readonly checkpoints: Checkpoint[] = [];
  private readonly threads = new Map<string, Thread>();
  private readonly calls = new Map<string, CallState>();

  constructor(
    private readonly save: (entry: TranscriptEntry) => void,
    /** Also takes what is not saved: streaming text and live output. */
    readonly show: (event: RunEvent) => void,
  ) {}

  /** The tasks that came while the agent worked, and that it has not begun to read. */
  get heldTasks(): Task[] {
    return [...this.held];
  }

  /** The oldest task in the queue, which is shown now if it was held. */
  nextTask(): Task | undefined {
    const [task] = this.queue;
    if (task && this.held.has(task)) this.add({ type: "delivered", at: 0 });
    return task;
  }

  /** False where it is too late. */
  withdraw(task: Task): boolean {
    const isHeld = this.held.has(task);
    if (isHeld) this.add({ type: "withdrawn", at: this.queue.indexOf(task) });
    return isHeld;
  }

  /** By their order, from 0. */
  shownTask(number: number): Task | undefined {
    return this.checkpoints[number]?.task;
  }

  add(entry: TranscriptEntry): void {
    this.save(entry);
    this.apply(entry);
  }

  emit(event: RunEvent): void {
    this.add({ type: "event", event });
  }

  replay(entry: TranscriptEntry): void {
    if (entry.type === "message" && entry.thread === MAIN && entry.message.role === "assistant") {
      for (const part of entry.message.parts)
        if (part.type !== "call" && part.text)
          this.show({ type: part.type === "text" ? "text" : "thinking", text: part.text });
    }
    this.apply(entry);
  }

  waiting(ids: readonly string[], base: string | undefined): void {
    this.add({ type: "waiting", ids, base });
  }

  starting(ids: readonly string[]): void {
    this.add({ type: "started", ids });
  }

  messagesOf(thread: string): readonly Message[] {
    return this.thread(thread).messages;
  }

  situationIn(thread: string): Situation | undefined {
    return this.thread(thread).situation;
  }

  contextOf(thread: string): ContextUse | undefined {
    return this.thread(thread).context;
  }

  repliesIn(thread: string): number {
    return this.thread(thread).replies;
  }

  /** The calls of the thread's last reply, until they are answered. The ids are ours, since some servers repeat theirs. */
  openCalls(name: string): OpenCall[] {
    const { messages, replies } = this.thread(name);
    const last = messages.at(-1);
    const parts = last?.role === "assistant" ? last.parts.filter((part) => part.type === "call") : [];
    return parts.map((part, index) => {
      const id = `${name && `${name}/`}${replies}.${index}`;
      return { ...this.calls.get(id), id, part };
    });
  }

  private apply(entry: TranscriptEntry): void {
    if (
      !/^(task|withdrawn|mode)$/.test(entry.type) &&
      !(entry.type === "event" && /^(notice|call)$/.test(entry.event.type))
    ) {
      this.isWaiting = entry.type === "waiting";
    }
    switch (entry.type) {
      case "event":
        return this.applyEvent(entry.event);
      case "task": {
        // A copy, so that the same task sent twice is two.
        const task = { ...entry.task };
        this.queue.push(task);
        this.isOpen = true;
        return entry.isHeld ? void this.held.add(task) : this.showTask(task);
      }
      case "delivered":
        this.held.delete(this.queue[entry.at]!);
        return this.showTask(this.queue[entry.at]!);
      case "withdrawn":
        return void this.held.delete(this.queue.splice(entry.at, 1)[0]!);
      case "rewound":
        for (const id of entry.undos) this.toldUndos.add(id);
        return this.rewind(entry.task);
      case "message": {
        const thread = this.thread(entry.thread);
        const task = entry.taken ? this.queue.shift() : undefined;
        const { message } = entry;
        const hasImages = message.role === "user" && task?.images?.length;
        thread.messages.push(hasImages ? { ...message, images: [...task.images, ...(message.images ?? [])] } : message);
        if (message.role === "assistant") thread.replies++;
        thread.context = entry.context ?? thread.context;
        if (task) this.tasks++;
        this.isOpen = true;
        // A review's feedback also takes the place of an answer.
        if (entry.thread === MAIN) this.isAsking = false;
        return;
      }
      case "mode":
        return void (this.mode = entry.mode);
      case "outside":
        return void (this.outside = entry);
      case "undone":
        for (const id of entry.ids) this.toldUndos.add(id);
        return void this.thread(MAIN).messages.push(entry.message);
      case "news":
        return void this.news.push(entry.text);
      case "told":
        this.news.length = 0;
        return void this.thread(MAIN).messages.push(entry.message);
      case "situation": {
        const [thread, { text }] = [this.thread(entry.thread), entry];
        if (thread.situation) thread.messages.push({ role: "user", text, note: true });
        return void (thread.situation = { opening: thread.situation?.opening ?? text, now: text });
      }
      case "waiting":
        return entry.ids.forEach((id) => (this.call(id).base ??= entry.base));
      case "started":
        return entry.ids.forEach((id) => (this.call(id).started = true));
      case "answered": {
        const calls = this.openCalls(entry.thread);
        const results = calls.map(({ part: { id, tool }, outcome }) => {
          const { status, text, images } = outcome!;
          return { id, tool, status, text, ...(images && { images }) };
        });
        this.thread(entry.thread).messages.push({ role: "tool", results });
        for (const { id } of calls) [this.calls, this.threads].forEach((map) => map.delete(id));
        return;
      }
      case "compacted": {
        const thread = this.thread(entry.thread);
        thread.messages = [entry.summary, ...thread.messages.slice(thread.messages.length - entry.kept)];
        thread.context = entry.context;
        // The summary may have lost a note of a change.
        thread.situation &&= { ...thread.situation, opening: thread.situation.now };
      }
    }
  }

  private showTask(task: Task): void {
    const { messages, situation, context } = this.thread(MAIN);
    const { todos, plan, isAsking } = this;
    const [queue, news] = [this.queue.slice(0, this.queue.indexOf(task)), [...this.news]];
    this.checkpoints.push({
      task,
      messages,
      length: messages.length,
      situation,
      context,
      queue,
      todos,
      plan,
      isAsking,
      news,
    });
    this.isAsking = false;
    const { text, images } = task;
    this.show({ type: "task", text, ...(images?.length && { images }) });
  }

  /** The counts of replies and tasks go on, since the undo journal knows calls by ids that are made from them. */
  private rewind(number: number): void {
    const { messages, length, situation, context, queue, todos, plan, isAsking, news } =
      this.checkpoints.splice(number)[0]!;
    const { replies } = this.thread(MAIN);
    for (const each of [this.threads, this.calls, this.unanswered, this.held]) each.clear();
    this.threads.set(MAIN, { messages: messages.slice(0, length), replies, situation, context });
    this.queue.splice(0, Infinity, ...queue);
    this.news.splice(0, Infinity, ...news);
    [this.todos, this.plan, this.isAsking, this.isOpen] = [todos, plan, isAsking, false];
    this.show({ type: "rewound", task: number });
  }

  private applyEvent(event: RunEvent): void {
    if (event.type === "call") this.unanswered.add(event.id);
    if (event.type === "outcome") {
      this.unanswered.delete(event.id);
      this.call(event.id).outcome = event.outcome;
      this.plan = event.outcome.plan ?? this.plan;
      const { job } = event.outcome;
      if (job) this.jobsLastRunning[job.state.kind === "running" ? "add" : "delete"](job.id);
    }
    if (event.type === "end") this.isOpen = false;
    if (event.type === "todos") this.todos = event.todos;
    if (event.type === "question") this.isAsking = true;
    if (event.type === "usage") {
      const { cost } = this.usage;
      this.usage.cost = cost === undefined || event.cost === undefined ? undefined : cost + event.cost;
      this.usage.cached += event.cached ?? 0;
      this.usage.input += event.input;
      this.usage.output += event.output;
    }
    this.show(event);
  }

  private thread(name: string): Thread {
    if (!this.threads.has(name)) this.threads.set(name, { messages: [], replies: 0 });
    return this.threads.get(name)!;
  }

  private call(id: string): CallState {
    if (!this.calls.has(id)) this.calls.set(id, {});
    return this.calls.get(id)!;
  }
}
