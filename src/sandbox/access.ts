import type { Effect, ToolCall } from "../policy/effects";

/** Text for the reviewer of a request, such as the commits of a push. */
export interface Evidence {
  readonly name: string;
  readonly text: string;
}

/** How the programs of one command have each use of the host decided, as it happens. The gate gives it. */
export interface Access {
  /** What the command was judged to do beforehand. */
  readonly effects: readonly Effect[];
  /** The ports of the host's loopback that rules name, each with its host as the rule has it. */
  readonly hostPorts: ReadonlyMap<number, string>;
  /** Whether the call would go ahead unasked. Nothing is logged. */
  allows(call: ToolCall): boolean;
  /** Decides the call, which may wait for a person. Gives why it must not go ahead, worded for the model. Never throws.
   * `withdrawn` aborts when the program that asked has gone. */
  request(call: ToolCall, evidence?: Evidence, withdrawn?: AbortSignal): Promise<string | undefined>;
}

const MAX_REFUSALS = 10;
const MAX_WAITING = 200;

/** The access of a whole sandbox. Its programs can pass for each other, so what one command may do, all may meanwhile. */
export class SharedAccess implements Access {
  /** How many requests wait. A command's time does not run out meanwhile. */
  waiting = 0;
  /** How many commands have ended. An answer that is kept must not outlast its command. */
  ended = 0;
  private readonly running: Access[] = [];
  /** For a daemon that outlives its command. */
  private last: Access | undefined;
  private readonly refusals = new Set<string>();

  get effects(): Effect[] {
    return this.running.flatMap(({ effects }) => effects);
  }

  get hostPorts(): Access["hostPorts"] {
    return new Map([...this.running, this.last].flatMap((each) => [...(each?.hostPorts ?? [])]));
  }

  /** `afterwards` decides once no command runs. */
  async during<T>(access: Access, afterwards: Access, command: () => Promise<T>): Promise<T> {
    this.running.push(access);
    this.last = afterwards;
    try {
      return await command();
    } finally {
      this.running.splice(this.running.indexOf(access), 1);
      this.ended++;
    }
  }

  allows(call: ToolCall): boolean {
    return this.deciderOf(call)?.allows(call) ?? false;
  }

  async request(call: ToolCall, evidence?: Evidence, withdrawn?: AbortSignal): Promise<string | undefined> {
    const decider = this.deciderOf(call);
    if (!decider) return this.report("No command is running.");
    if (this.waiting >= MAX_WAITING) return this.report(`More than ${MAX_WAITING} connections waited at once.`);
    const wasRunning = this.running.includes(decider);
    this.waiting++;
    const refusal = await decider.request(call, evidence, withdrawn).finally(() => this.waiting--);
    // Its request ended with the newest command, but the program may be that of a job which still runs.
    const asksAgain = this.running.length > 0 && !this.running.includes(decider) && wasRunning && !withdrawn?.aborted;
    return refusal && (asksAgain ? this.request(call, evidence, withdrawn) : this.report(refusal));
  }

  /** Has the model hear of something that did not get out, whatever the program makes of it. */
  report(refusal: string): string {
    if (this.refusals.size < MAX_REFUSALS) this.refusals.add(refusal);
    return refusal;
  }

  takeRefusals(): string[] {
    const taken = [...this.refusals];
    this.refusals.clear();
    return taken;
  }

  private deciderOf(call: ToolCall): Access | undefined {
    const newest = this.running.at(-1) ?? this.last;
    return this.running.length > 1 ? (this.running.findLast((each) => each.allows(call)) ?? newest) : newest;
  }
}
