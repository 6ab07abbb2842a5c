import PQueue from "p-queue";
import { setMaxListeners } from "node:events";
import { withTimeout } from "../../base/waiting";
import { withRetries, type ChannelContext, type RetryRule } from "../channel";

/** At most `calls` in any `ms`. */
export interface Rate {
  readonly calls: number;
  readonly ms: number;
}

export interface ServiceSpec<Bucket extends string> {
  readonly token: string;
  /** One for each kind of call that the service counts apart. */
  readonly rates: Readonly<Record<Bucket, Rate>>;
  readonly retryRule: RetryRule;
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
export abstract class Service<Bucket extends string> {
  private readonly closing = new AbortController();
  private readonly queues = new Map<Bucket, PQueue>();
  private readonly pauses = new Map<Bucket, NodeJS.Timeout>();

  constructor(private readonly spec: ServiceSpec<Bucket>) {
    setMaxListeners(0, this.closing.signal);
  }

  /** `wanted` stops further tries, but not one under way: a post that arrives must get its ending later. */
  protected async send<Result>(
    bucket: Bucket,
    send: (cutOff: AbortSignal) => Promise<Result>,
    wanted?: AbortSignal,
  ): Promise<Result> {
    const signal = AbortSignal.any([this.closing.signal, ...(wanted ? [wanted] : [])]);
    let tries = 0;
    let latest: Promise<Result> | undefined;
    const attempt = async (): Promise<Result> => {
      await this.queueOf(bucket).add(() => undefined, { signal, priority: tries++ });
      return (latest = withTimeout(TIMEOUT_MS, NO_RESPONSE, this.closing.signal, send));
    };
    const retryRule: RetryRule = (error) => {
      const retry = !signal.aborted && (error === NO_RESPONSE || this.spec.retryRule(error));
      if (typeof retry === "object") this.pause(bucket, retry.waitMs);
      return retry;
    };
    try {
      signal.throwIfAborted();
      return await withRetries(attempt, retryRule, signal);
    } catch (error) {
      const landed = await latest?.then(
        (result) => ({ result }),
        () => undefined,
      );
      if (landed) return landed.result;
      // No `cause`: a client's own error may hold the token.
      throw new Error(this.spec.explain(error).replaceAll(this.spec.token, "***"));
    }
  }

  close(): void {
    this.closing.abort(new Error("The connection was closed."));
  }

  private queueOf(bucket: Bucket): PQueue {
    const { calls, ms } = this.spec.rates[bucket];
    const interval = Math.ceil((ms * MARGIN) / this.spec.speed);
    if (!this.queues.has(bucket)) this.queues.set(bucket, new PQueue({ intervalCap: calls, interval, strict: true }));
    return this.queues.get(bucket)!;
  }

  /** A rate limit that one call hits also holds back those queued behind it. */
  private pause(bucket: Bucket, ms: number): void {
    const queue = this.queueOf(bucket);
    queue.pause();
    clearTimeout(this.pauses.get(bucket));
    this.pauses.set(bucket, setTimeout(() => queue.start(), Math.min(ms, MAX_PAUSE_MS)).unref());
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
export function cached<Result>(find: () => Promise<Result>): () => Promise<Result> {
  let found: Promise<Result> | undefined;
  return () =>
    (found ??= find().catch((error: unknown) => {
      found = undefined;
      throw error;
    }));
}
