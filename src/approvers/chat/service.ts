import PQueue from "p-queue";
import { setMaxListeners } from "node:events";
import { withTimeout } from "../../base/waiting";
import { withRetries, type ChannelContext, type Passing } from "../channel";

/** At most `calls` in any `ms`. */
export interface Rate {
  readonly calls: number;
  readonly ms: number;
}

export interface Manners<Lane extends string> {
  readonly token: string;
  /** One for each kind of call that the service counts apart. */
  readonly rates: Readonly<Record<Lane, Rate>>;
  readonly isPassing: Passing;
  /** What the user should read, and do. */
  readonly explain: (error: unknown) => string;
  /** Divides every interval, for a server whose limits are scaled alike. */
  readonly speed: number;
}

const TIMEOUT_MS = 30_000;
const NO_RESPONSE = new Error(`No response came in ${TIMEOUT_MS / 1000} seconds.`);
/** Calls do not arrive as evenly as they leave. */
const MARGIN = 1.1;
const MAX_PAUSE_MS = 60_000;

/** Every call to a chat service: paced, timed out, tried again, and explained without its token. */
export abstract class Service<Lane extends string> {
  private readonly closing = new AbortController();
  private readonly queues = new Map<Lane, PQueue>();
  private readonly pauses = new Map<Lane, NodeJS.Timeout>();

  constructor(private readonly manners: Manners<Lane>) {
    setMaxListeners(0, this.closing.signal);
  }

  /** `wanted` stops further tries, but not one under way: a post that may land must be heard out, to be ended later. */
  protected async send<Result>(
    lane: Lane,
    send: (cutOff: AbortSignal) => Promise<Result>,
    wanted?: AbortSignal,
  ): Promise<Result> {
    const signal = AbortSignal.any([this.closing.signal, ...(wanted ? [wanted] : [])]);
    let tries = 0;
    let latest: Promise<Result> | undefined;
    const attempt = async (): Promise<Result> => {
      await this.queueOf(lane).add(() => undefined, { signal, priority: tries++ });
      return (latest = withTimeout(TIMEOUT_MS, NO_RESPONSE, this.closing.signal, send));
    };
    const isPassing: Passing = (error) => {
      const passing = !signal.aborted && (error === NO_RESPONSE || this.manners.isPassing(error));
      if (typeof passing === "object") this.pause(lane, passing.waitMs);
      return passing;
    };
    try {
      signal.throwIfAborted();
      return await withRetries(attempt, isPassing, signal);
    } catch (error) {
      const landed = await latest?.then(
        (result) => ({ result }),
        () => undefined,
      );
      if (landed) return landed.result;
      // No `cause`: a client's own error may hold the token.
      throw new Error(this.manners.explain(error).replaceAll(this.manners.token, "***"));
    }
  }

  close(): void {
    this.closing.abort(new Error("The connection was closed."));
  }

  private queueOf(lane: Lane): PQueue {
    const { calls, ms } = this.manners.rates[lane];
    const interval = Math.ceil((ms * MARGIN) / this.manners.speed);
    if (!this.queues.has(lane)) this.queues.set(lane, new PQueue({ intervalCap: calls, interval, strict: true }));
    return this.queues.get(lane)!;
  }

  /** What one call is told holds for those behind it. */
  private pause(lane: Lane, ms: number): void {
    const queue = this.queueOf(lane);
    queue.pause();
    clearTimeout(this.pauses.get(lane));
    this.pauses.set(lane, setTimeout(() => queue.start(), Math.min(ms, MAX_PAUSE_MS)).unref());
  }
}

export interface Server {
  /** Undefined for the service's own. */
  readonly url: string | undefined;
  readonly speed: number;
}

/** Only another server may be called faster than the service allows. */
export async function serverOf(context: ChannelContext, variable: string): Promise<Server> {
  const url = (await context.variable(variable))?.trim().replace(/\/+$/, "");
  if (!url) return { url: undefined, speed: 1 };
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) throw new Error(`${variable} is not an http or https address.`);
  const speed = Number((await context.variable("ASSENT_CHAT_SPEED")) || 1);
  if (!(speed > 0 && speed <= 1000)) throw new Error("ASSENT_CHAT_SPEED must be a number above 0, up to 1000.");
  return { url, speed };
}

/** Asks once, and again only after a failure. */
export function remembered<Result>(find: () => Promise<Result>): () => Promise<Result> {
  let found: Promise<Result> | undefined;
  return () =>
    (found ??= find().catch((error: unknown) => {
      found = undefined;
      throw error;
    }));
}
