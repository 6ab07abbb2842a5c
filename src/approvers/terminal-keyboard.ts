import { once } from "node:events";
import { stripVTControlCharacters } from "node:util";
import { visible } from "../base/text";
import type { Span } from "./terminal-text";

/** Input has stopped once none came for this long. */
const QUIET_MS = 40;
/** A person has stopped typing once no key came for this long. */
export const PAUSE_MS = 1000;
/** Text up to this length at a request's prompt is an answer or a slip, and no message. */
const MAX_SLIP = 3;
export const WAITS = "(a request waits: Tab shows it) ";

export interface Question {
  /** Shown above the prompt. */
  readonly lines?: readonly (readonly Span[])[];
  /** Asked for again and again, so that it can count down. */
  readonly prompt: () => string;
  readonly signal?: AbortSignal;
}

/** A line that was typed after the question appeared. Undefined at the end of input, on Ctrl-C, or once `signal` aborts. */
export type Ask = (question: Question) => Promise<string | undefined>;

export interface Typed {
  readonly text: string;
  readonly cursor: number;
}

export interface LineRequest extends Question {
  readonly begun?: Typed;
  /** Only a chat's message has it. While it holds, the line is set aside on Tab, or once it is empty and the person has paused. */
  readonly isAwaited?: () => boolean;
}

export interface LineResult extends Typed {
  readonly end: "entered" | "set aside" | "closed";
}

interface LineSource {
  read(request: LineRequest): Promise<LineResult>;
  /** What comes until no key did for that long. Undefined on Ctrl-C, or at the end of input. */
  drain(quietMs: number): Promise<string | undefined>;
}

const NOTHING: Typed = { text: "", cursor: 0 };

/** Gives the keys to one reader at a time, and keeps a chat's message apart from every answer. */
export class Keyboard {
  /** Set in a chat, where keys that no question asked for belong to the next message. */
  takesMessages = false;
  /** The reader and those that wait, in order. Each resolves at its end. */
  private readonly claims = new Set<Promise<unknown>>();
  private unsent = NOTHING;
  private readonly returned: string[] = [];
  /** Closes the message's prompt, so that it opens again with more text. */
  private reopening: AbortController | undefined;
  /** The last question ended in the middle of its answer, whose rest may still come. */
  private wasCutOff = false;

  constructor(private readonly source: LineSource) {}

  get isBusy(): boolean {
    return this.claims.size > 0;
  }

  /** Runs `work` once earlier readers are done. Undefined where `signal` aborts before that. */
  async claim<T>(work: (ask: Ask) => Promise<T>, signal?: AbortSignal): Promise<T | undefined> {
    if (signal?.aborted) return undefined;
    const earlier = Promise.all(this.claims);
    const over = new AbortController();
    const claim = once(over.signal, "abort");
    this.claims.add(claim);
    try {
      await (signal ? Promise.race([earlier, once(signal, "abort", { signal: over.signal })]) : earlier);
      return signal?.aborted ? undefined : await work((question) => this.ask(question));
    } finally {
      this.claims.delete(claim);
      over.abort();
    }
  }

  /**
   * A chat's next message. Its prompt makes way for questions, and comes back with its text. Undefined at the end of
   * input, or once `ended` aborts.
   */
  async message(prompt: () => string, ended: AbortSignal): Promise<string | undefined> {
    const isAwaited = (): boolean => this.claims.size > 1;
    for (;;) {
      while (this.isBusy && !ended.aborted) {
        await Promise.all(this.claims);
        // A request that was queued behind the last one goes first too.
        await new Promise(setImmediate);
      }
      const line = await this.claim(async (): Promise<LineResult> => {
        await this.takeTypedAhead(QUIET_MS);
        const reopened = (this.reopening = new AbortController()).signal;
        const text = [...this.returned.splice(0), this.unsent.text].filter(Boolean).join("\n\n");
        const begun = text === this.unsent.text ? this.unsent : { text, cursor: text.length };
        const read = await this.source.read({ prompt, isAwaited, begun, signal: AbortSignal.any([ended, reopened]) });
        return read.end === "closed" && reopened.aborted ? { ...read, end: "set aside" } : read;
      }, ended);
      this.wasCutOff = false;
      this.unsent = line?.end === "set aside" ? line : NOTHING;
      if (line?.end !== "set aside") return line?.end === "entered" ? line.text : undefined;
    }
  }

  /** Puts a message back at the chat's prompt, before what is being written there. */
  putBack(text: string): void {
    this.returned.push(visible(text));
    this.reopening?.abort();
  }

  /** Text that answered nothing was probably meant for the chat's prompt, whose place the question took. */
  giveBack(text: string): void {
    if (this.takesMessages && text.trim().length > MAX_SLIP) this.addToMessage(text);
  }

  private async ask(question: Question): Promise<string | undefined> {
    const { signal } = question;
    if (signal?.aborted || !(await this.awaitEndOfTyping(signal))) return undefined;
    const { end, text } = await this.source.read(question);
    if (end === "entered") return text;
    this.wasCutOff = text !== "";
    this.giveBack(text);
    return undefined;
  }

  /** The rest of a line that was begun before a question must not answer it. False where input ended. */
  private async awaitEndOfTyping(signal: AbortSignal | undefined): Promise<boolean> {
    const ahead = await this.takeTypedAhead(this.wasCutOff ? PAUSE_MS : QUIET_MS);
    this.wasCutOff = false;
    if (ahead === undefined) return false;
    if (!/[^\r\n]$/.test(ahead)) return true;
    if (!this.takesMessages) return (await this.source.drain(PAUSE_MS)) !== undefined;
    const prompt = (): string => "Next message > ";
    const { end, text } = await this.source.read({ prompt, signal, begun: this.unsent, isAwaited: () => true });
    this.unsent = NOTHING;
    this.addToMessage(end === "entered" ? `${text}\n` : text);
    return end !== "closed";
  }

  private async takeTypedAhead(quietMs: number): Promise<string | undefined> {
    const keys = await this.source.drain(quietMs);
    if (keys === undefined) return undefined;
    const text = stripVTControlCharacters(keys).replace(/[^\P{Cc}\t\r\n]/gu, "");
    if (this.takesMessages && text.trim()) this.addToMessage(text);
    return text.trim() && text;
  }

  private addToMessage(added: string): void {
    const text = this.unsent.text + added.replace(/[\r\n]+$/, " ").replace(/\r\n?/g, "\n");
    this.unsent = { text, cursor: text.length };
  }
}

/** Anything but yes is no. Undefined where there was no answer. */
export async function confirm(ask: Ask, question: string, signal?: AbortSignal): Promise<boolean | undefined> {
  const answer = await ask({ prompt: () => `${question} [y/N] `, signal });
  return answer === undefined ? undefined : /^y(es)?$/i.test(answer.trim());
}
