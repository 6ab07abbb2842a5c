import {
  DiscordAPIError,
  HTTPError,
  RateLimitError,
  REST,
  type RequestData,
  type RequestMethod,
} from "@discordjs/rest";
import { messageOf, networkFailure } from "../../base/errors";
import { proxiedFetch } from "../../network/proxied-fetch";
import type { RetryRule } from "../channel";
import { Service, type Server } from "../chat/service";

// Discord publishes only the global limit, 50 a second. The client also heeds the limits that each response names.
const RATES = {
  post: { calls: 5, ms: 5000 },
  edit: { calls: 5, ms: 5000 },
  react: { calls: 1, ms: 250 },
  list: { calls: 5, ms: 5000 },
  read: { calls: 5, ms: 1000 },
};

const CAUSES = new Map<number | string, string>([
  [10003, "Discord knows no such DISCORD_CHANNEL_ID."],
  [50001, "The bot cannot see the channel. Invite it to the server, and give it the permission View Channel."],
  [
    50013,
    "The bot lacks a permission. It needs Send Messages, Embed Links, Attach Files, Add Reactions and Read Message History.",
  ],
]);

const retryRule: RetryRule = (error) => {
  if (error instanceof RateLimitError) return { waitMs: Math.max(error.retryAfter, error.timeToReset) };
  // Fetch gives a connection's fault as the cause.
  return error instanceof HTTPError || (error instanceof TypeError && error.cause !== undefined);
};

function explain(error: unknown): string {
  if (error instanceof RateLimitError) return "Discord's rate limit did not lift in time.";
  if (error instanceof HTTPError) return `Discord answered with HTTP ${error.status}.`;
  if (!(error instanceof DiscordAPIError)) return networkFailure(error) ?? messageOf(error);
  if (error.status === 401) return "Discord does not accept DISCORD_BOT_TOKEN.";
  return CAUSES.get(error.code) ?? `Discord answered: ${error.message}`;
}

export class DiscordApi extends Service<keyof typeof RATES> {
  private readonly client: REST;

  constructor(
    private readonly token: string,
    { url, speed }: Server,
  ) {
    super({ token, rates: RATES, retryRule, explain, speed });
    this.client = new REST({
      ...(url && { api: url }),
      // The editor applies its proxy to the global fetch, which the client's own requests bypass.
      makeRequest: proxiedFetch,
      retries: 0,
      rejectOnRateLimit: () => true,
      globalRequestsPerSecond: 50 * speed,
      offset: 50 / speed,
      // Its own timeout would end a slow upload with an error that looks like an abort.
      timeout: 60_000,
    });
  }

  call<Result>(
    bucket: keyof typeof RATES,
    request: `${RequestMethod} /${string}`,
    data: RequestData = {},
    wanted?: AbortSignal,
  ): Promise<Result> {
    const [method, fullRoute] = request.split(" ") as [RequestMethod, `/${string}`];
    // The client forgets its token after a 401.
    const send = (signal: AbortSignal): Promise<unknown> =>
      this.client.setToken(this.token).request({ ...data, method, fullRoute, signal });
    return this.send(bucket, send, wanted) as Promise<Result>;
  }

  override close(): void {
    super.close();
    this.client.clearHashSweeper();
    this.client.clearHandlerSweeper();
  }
}
