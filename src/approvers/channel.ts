import pRetry, { AbortError } from "p-retry";
import { setTimeout } from "node:timers/promises";
import type { Card } from "./card";

export interface Reply {
  readonly choice: "once" | "always" | "reject";
  readonly feedback?: string;
  /** Who answered, as people know them there. */
  readonly who?: string;
}

/** A service that shows requests to people elsewhere. */
export interface Channel {
  /**
   * Shows the card and waits for the first valid answer to it. Rejects, with a message for the user that holds no token,
   * where the service cannot be used; and as soon as `signal` aborts.
   */
  ask(card: Card, signal: AbortSignal): Promise<Reply>;
  /** Called once after `ask` has ended in any way. Takes the buttons away, and shows `ending`: "Approved by …". */
  finish(card: Card, ending: string): Promise<void>;
  /** What is missing in its set-up, such as a scope or a permission, where `ask` alone would not say. */
  diagnose?(signal: AbortSignal): Promise<string[]>;
  /** The page on which requests are answered, where Assent serves it. It holds the token. */
  readonly link?: string;
  close?(): Promise<void>;
}

export interface ChannelContext {
  /** From the environment, `~/.assent/.env` or the editor's secret storage. */
  readonly variable: (name: string) => Promise<string | undefined>;
  /** The ids whose answers count, from `approval.approvers`. A service's own variable may add more. */
  readonly approvers: readonly string[];
  /** Only listed approvers count, not even a private chat's owner. */
  readonly listedOnly: boolean;
  /** A private folder that all of this user's windows and runs share. */
  readonly sharedFolder: string;
  /** Tells the person at this front end, such as where the dashboard is. */
  readonly notify: (message: string, link?: string) => void;
  /** Where the user's browser finds an address of this machine, if the front end knows better. */
  readonly reach?: (address: string) => Promise<string>;
  /** Keeps the agent's own tools from a host, such as `127.0.0.1:8899`. */
  readonly forbid: (host: string) => void;
}

/** What each backend's module exports as `open`. */
export type OpenChannel = (context: ChannelContext) => Promise<Channel>;

export async function required({ variable }: ChannelContext, name: string): Promise<string> {
  const value = (await variable(name))?.trim();
  if (!value) throw new Error(`${name} is not set. Put it in the environment or in ~/.assent/.env.`);
  return value;
}

/** Whether another try may help, and how long the service asked to wait. */
export type RetryRule = (error: unknown) => boolean | { readonly waitMs: number };

const RETRIES = { retries: 5, minTimeout: 500, maxTimeout: 8000, randomize: true };
const MAX_WAIT_MS = 300_000;
const MAX_LIMITED = 20;

/** The one way to try a service again: after a rate limit, a server's fault or a lost connection. */
export async function withRetries<Result>(
  attempt: () => Promise<Result>,
  retryRule: RetryRule,
  signal: AbortSignal,
): Promise<Result> {
  let limited = 0;
  const attemptAfterLimits = async (): Promise<Result> => {
    try {
      return await attempt();
    } catch (error) {
      const retry = retryRule(error);
      if (retry === true) throw error;
      if (!retry || retry.waitMs > MAX_WAIT_MS || ++limited > MAX_LIMITED) throw new AbortError(error as Error);
      // Being told to wait is no fault, and uses up no try.
      await setTimeout(retry.waitMs, undefined, { signal });
      return attemptAfterLimits();
    }
  };
  return pRetry(attemptAfterLimits, { ...RETRIES, signal });
}

const YES = /^(yes|y|approve|approved|ok|allow|go|proceed|confirm)$/;
const NO = /^(?:no|n|deny|denied|reject|block|stop|cancel|refuse)(?:$|\s*[:,.-]\s*(.*)|\s+(.*))/is;

/** Only a whole message approves. A rejection may go on with feedback. Any other text is no answer. */
export function typedReply(text: string, card: Card): Omit<Reply, "who"> | undefined {
  const words = text.trim();
  if (YES.test(words.toLowerCase())) return { choice: "once" };
  if (card.always !== undefined && /^(approve )?always$/i.test(words)) return { choice: "always" };
  const [refusal, after, spaced] = NO.exec(words) ?? [];
  return refusal === undefined ? undefined : { choice: "reject", feedback: after || spaced };
}

/** For a hint that would else come with every request. */
export function onceEach(notify: (message: string) => void): (message: string) => void {
  const told = new Set<string>();
  return (message) => {
    if (!told.has(message)) notify(message);
    told.add(message);
  };
}
