import { setTimeout } from "node:timers/promises";
import { messageOf } from "../../base/errors";
import type { Card } from "../card";
import type { Channel, Reply } from "../channel";

/** A request whose message is there, and has no answer yet. */
export interface PostedRequest {
  readonly card: Card;
  /** The service's id of the message. */
  readonly message: string;
  /** Takes all the valid answers that one poll found. */
  readonly onReplies: (replies: readonly Reply[]) => void;
}

/** What differs between chat services. */
export interface Chat {
  readonly pollMs: number;
  /** Attaches what must be attached, then posts. Returns the message's id. */
  post(card: Card, signal: AbortSignal): Promise<string>;
  /** Adds the buttons or reactions. */
  offer(card: Card, message: string, signal: AbortSignal): Promise<void>;
  /** One poll for answers to all of `waiting`. `busy` aborts once no request waits. */
  readAnswers(waiting: readonly PostedRequest[], busy: AbortSignal): Promise<void>;
  end(card: Card, message: string, ending: string): Promise<void>;
  diagnose(signal: AbortSignal): Promise<string[]>;
  close(): Promise<void> | void;
}

/** Of answers seen together, the one that allows least. */
function strictest(replies: readonly Reply[]): Reply | undefined {
  const rank = ({ choice, feedback }: Reply): number => ({ reject: feedback ? 0 : 1, once: 2, always: 3 })[choice];
  return [...replies].sort((a, b) => rank(a) - rank(b))[0];
}

/** Posts each request, and watches all that wait with one loop. */
export class ChatChannel implements Channel {
  private readonly posted = new Map<string, Promise<string | undefined>>();
  private readonly waiting = new Map<PostedRequest, AbortController>();
  private readonly asking = new Set<AbortController>();
  private busy?: AbortController;

  constructor(private readonly chat: Chat) {}

  async ask(card: Card, signal: AbortSignal): Promise<Reply> {
    signal.throwIfAborted();
    const over = new AbortController();
    const ended = AbortSignal.any([signal, over.signal]);
    this.asking.add(over);
    try {
      return await new Promise<Reply>((resolve, reject) => {
        ended.addEventListener("abort", () => reject(ended.reason as Error));
        const onReplies = (replies: readonly Reply[]): void => {
          const reply = strictest(replies);
          if (reply) resolve(reply);
        };
        const posting = this.chat.post(card, ended);
        const offering = posting.then((message) => {
          ended.throwIfAborted();
          this.watch({ card, message, onReplies }, over, ended);
          return this.chat.offer(card, message, ended);
        });
        // The ending comes after the buttons, or they would come back.
        const quiet = offering.catch(reject).then(() => posting.catch(() => undefined));
        this.posted.set(card.id, quiet);
      });
    } finally {
      this.asking.delete(over);
      over.abort();
    }
  }

  async finish(card: Card, ending: string): Promise<void> {
    const posted = this.posted.get(card.id);
    this.posted.delete(card.id);
    const message = await posted;
    if (message !== undefined) await this.chat.end(card, message, ending);
  }

  diagnose(signal: AbortSignal): Promise<string[]> {
    return this.chat.diagnose(signal).catch((error: unknown) => [messageOf(error)]);
  }

  async close(): Promise<void> {
    for (const over of this.asking) over.abort(new Error("The connection was closed."));
    await this.chat.close();
  }

  private watch(request: PostedRequest, over: AbortController, ended: AbortSignal): void {
    this.waiting.set(request, over);
    ended.addEventListener("abort", () => {
      this.waiting.delete(request);
      if (this.waiting.size > 0) return;
      this.busy?.abort();
      this.busy = undefined;
    });
    if (this.busy) return;
    this.busy = new AbortController();
    void this.poll(this.busy.signal);
  }

  private async poll(busy: AbortSignal): Promise<void> {
    while (!busy.aborted) {
      try {
        await setTimeout(this.chat.pollMs, undefined, { signal: busy });
        await this.chat.readAnswers([...this.waiting.keys()], busy);
      } catch (error) {
        if (!busy.aborted) for (const over of [...this.waiting.values()]) over.abort(error);
      }
    }
  }
}
