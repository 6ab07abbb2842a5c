import { createHash } from "node:crypto";
import type { Report } from "../present/outcome";
import type { CallPart } from "../models/model";
import { plural } from "../base/text";

export const MAX_STEPS = 200;
const MAX_REPEATS = 3;
const MAX_ALTERNATIONS = 2;

interface Seen {
  readonly call: string;
  readonly result: string;
}

const hash = (text: string): string => createHash("sha1").update(text).digest("base64");

function keyOf({ tool, input }: CallPart): string {
  const inOrder =
    typeof input === "object" && input ? Object.entries(input).sort(([a], [b]) => a.localeCompare(b)) : input;
  return hash(JSON.stringify([tool, inOrder]));
}

/** Notices an agent that gets nowhere. Each concern completes "The agent …". */
export class LoopGuard {
  private recent: Seen[] = [];
  private readonly rejected = new Set<string>();
  private steps = 0;

  constructor(
    private readonly budget: number | undefined,
    /** What the run had used when it last was allowed to go on. */
    private budgetFrom: number,
  ) {}

  /** A new message from the user may well ask for the same again. */
  reset(): void {
    [this.recent, this.steps] = [[], 0];
    this.rejected.clear();
  }

  /** Raising a concern also starts its count anew. */
  concernWithStep(tokens: number): string | undefined {
    if (this.budget && tokens - this.budgetFrom >= this.budget) {
      this.budgetFrom = tokens;
      return `has used ${plural(tokens, "token")}, and its budget is ${this.budget.toLocaleString("en-US")}`;
    }
    if (++this.steps <= MAX_STEPS) return undefined;
    this.steps = 1;
    return `has taken ${MAX_STEPS} steps`;
  }

  concernWith(part: CallPart): string | undefined {
    const call = keyOf(part);
    if (this.rejected.delete(call)) return `tries a call of ${part.tool} that you rejected`;
    const repeats = this.endsInCycle(call, 1, MAX_REPEATS);
    if (!repeats && !(this.recent.at(-1)?.call !== call && this.endsInCycle(call, 2, MAX_ALTERNATIONS)))
      return undefined;
    this.recent = [];
    return repeats
      ? `repeats a call of ${part.tool} that gave the same result ${MAX_REPEATS} times`
      : "alternates between two calls, with the same results";
  }

  record(part: CallPart, { status, text }: Report): void {
    const call = keyOf(part);
    if (status === "rejected") this.rejected.add(call);
    this.recent = [...this.recent.slice(-MAX_REPEATS), { call, result: hash(status + text) }];
  }

  /** Whether the last calls went round `times` times, and `next` would start another round. */
  private endsInCycle(next: string, period: number, times: number): boolean {
    const last = this.recent.slice(-period * times);
    const fits = ({ call, result }: Seen, at: number): boolean =>
      call === last[at % period]!.call && result === last[at % period]!.result;
    return last.length === period * times && last[0]!.call === next && last.every(fits);
  }
}
