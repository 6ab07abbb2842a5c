import { EventEmitter } from "node:events";
import { oneLine } from "../../base/text";
import type { Card } from "../card";
import type { Reply } from "../channel";

const MAX_HISTORY = 200;

export interface QueuedRequest {
  readonly card: Card;
  readonly at: number;
  /** Set while the request can be answered. */
  answer?: (reply: Reply) => void;
  ending?: string;
}

/** A request as the page lists it. */
export interface Row {
  readonly id: string;
  readonly title: string;
  readonly line: string;
  readonly at: number;
  readonly ending?: string;
}

export interface Summary {
  readonly version: number;
  readonly now: number;
  readonly requests: readonly Row[];
}

/** The waiting requests, and the last ones that ended. */
export class Queue extends EventEmitter<{ change: [] }> {
  version = 0;
  private readonly entries = new Map<string, QueuedRequest>();
  private readonly ended = new Set<string>();

  constructor() {
    super();
    // Each open page listens.
    this.setMaxListeners(0);
  }

  get waiting(): number {
    return [...this.entries.values()].filter(({ answer }) => answer).length;
  }

  get(id: string): QueuedRequest | undefined {
    return this.entries.get(id);
  }

  ask(card: Card, signal: AbortSignal): Promise<Reply> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const entry: QueuedRequest = { card, at: Date.now() };
      entry.answer = (reply) => {
        entry.answer = undefined;
        resolve(reply);
      };
      signal.addEventListener("abort", () => {
        entry.answer = undefined;
        reject(new Error("The request is over."));
      });
      // A run that goes on asks again under the same id, and the old ending must not count against it.
      this.ended.delete(card.id);
      this.entries.delete(card.id);
      this.entries.set(card.id, entry);
      this.changed();
    });
  }

  finish(id: string, ending: string): void {
    const entry = this.entries.get(id);
    if (!entry || entry.answer) return;
    entry.ending = ending;
    const [oldest] = this.ended.add(id);
    if (this.ended.size > MAX_HISTORY) for (const kept of [this.ended, this.entries]) kept.delete(oldest!);
    this.changed();
  }

  /** Oldest first, and without the diffs, which a page fetches one by one. */
  summary(): Summary {
    const requests = [...this.entries.values()].map(({ card, at, ending }) => ({
      id: card.id,
      title: card.title,
      line: card.hidesSubject ? "" : oneLine(card.subject, 120),
      at,
      ending,
    }));
    return { version: this.version, now: Date.now(), requests };
  }

  private changed(): void {
    this.version++;
    this.emit("change");
  }
}
