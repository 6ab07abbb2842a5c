import {
  WebAPIHTTPError,
  WebAPIPlatformError,
  WebAPIRateLimitedError,
  WebAPIRequestError,
  WebClient,
  LogLevel,
  type Logger,
} from "@slack/web-api";
import { messageOf } from "../../base/errors";
import { oneLine } from "../../base/text";
import { proxiedFetch } from "../../network/proxied-fetch";
import type { RetryRule } from "../channel";
import { Service, type Server } from "../chat/service";

const tier = (calls: number): { calls: number; ms: number } => ({ calls, ms: 60_000 });
const RATES = {
  post: { calls: 1, ms: 1000 },
  upload: tier(100),
  react: tier(50),
  reactions: tier(50),
  update: tier(50),
  history: tier(50),
  replies: tier(50),
  users: tier(100),
  setUp: tier(20),
};

const SERVER_FAULTS = ["internal_error", "fatal_error", "service_unavailable", "request_timeout", "ratelimited"];
const BAD_TOKEN = "Slack does not accept SLACK_BOT_TOKEN. Use the Bot User OAuth Token of an installed app.";
export const NOT_INVITED = "The bot is not in the channel. Invite it there with /invite.";
export const NO_CHANNEL = "Slack knows no such SLACK_CHANNEL. If it is private, invite the bot there with /invite.";
const CAUSES = new Map([
  ["invalid_auth", BAD_TOKEN],
  ["token_revoked", BAD_TOKEN],
  ["account_inactive", BAD_TOKEN],
  ["not_in_channel", NOT_INVITED],
  ["channel_not_found", NO_CHANNEL],
]);

// The client would write to the console, where a run's own output goes.
const nothing = (): void => undefined;
const SILENT: Logger = {
  ...{ debug: nothing, info: nothing, warn: nothing, error: nothing, setLevel: nothing, setName: nothing },
  getLevel: () => LogLevel.ERROR,
};

export function codeOf(error: unknown): string | undefined {
  return error instanceof WebAPIPlatformError ? String(error.data.error) : undefined;
}

export function lacksScope(...scopes: string[]): string {
  const [noun, pronoun] = scopes.length > 1 ? ["scopes", "them"] : ["scope", "it"];
  return `The Slack app lacks the ${noun} ${scopes.join(", ")}. Add ${pronoun} under OAuth & Permissions, and reinstall the app.`;
}

const retryRule: RetryRule = (error) => {
  if (error instanceof WebAPIRateLimitedError) return { waitMs: error.retryAfter * 1000 };
  if (error instanceof WebAPIHTTPError) return error.statusCode >= 500;
  return error instanceof WebAPIRequestError || SERVER_FAULTS.includes(codeOf(error) ?? "");
};

function explain(error: unknown): string {
  const code = codeOf(error);
  if (code === "missing_scope") return lacksScope(String((error as { data: { needed?: string } }).data.needed));
  return code === undefined ? messageOf(error) : (CAUSES.get(code) ?? `Slack answered: ${oneLine(code, 200)}`);
}

export class SlackApi extends Service<keyof typeof RATES> {
  constructor(
    private readonly token: string,
    private readonly server: Server,
  ) {
    super({ token, rates: RATES, retryRule, explain, speed: server.speed });
  }

  call<Result>(
    bucket: keyof typeof RATES,
    send: (client: WebClient) => Promise<Result>,
    wanted?: AbortSignal,
  ): Promise<Result> {
    return this.send(bucket, (cutOff) => send(this.clientUntil(cutOff)), wanted);
  }

  /** Follows the cursor to the last page. */
  async pages<Page extends { response_metadata?: { next_cursor?: string } }>(
    bucket: keyof typeof RATES,
    send: (client: WebClient, cursor: string | undefined) => Promise<Page>,
    wanted?: AbortSignal,
  ): Promise<Page[]> {
    const pages: Page[] = [];
    let cursor: string | undefined;
    do {
      pages.push(await this.call(bucket, (client) => send(client, cursor), wanted));
      cursor = pages.at(-1)!.response_metadata?.next_cursor;
    } while (cursor);
    return pages;
  }

  /** Its methods take no signal, so each try has a client of its own. */
  private clientUntil(signal: AbortSignal): WebClient {
    return new WebClient(this.token, {
      slackApiUrl: this.server.url,
      logger: SILENT,
      retryConfig: { retries: 0 },
      rejectRateLimitedCalls: true,
      fetch: (url, init) => proxiedFetch(url, { ...(init as RequestInit), signal }),
    });
  }
}
