// The Node build's node-fetch knows a signal by its class's name, which minifying changes.
import { Api, GrammyError, HttpError } from "grammy/web";
import { messageOf } from "../../base/errors";
import { proxiedFetch } from "../../network/proxied-fetch";
import type { RetryRule } from "../channel";
import { Service, type Server } from "../chat/service";

const RATES = {
  send: { calls: 1, ms: 1000 },
  edit: { calls: 1, ms: 1000 },
  groupSend: { calls: 1, ms: 3000 },
  groupEdit: { calls: 1, ms: 3000 },
  poll: { calls: 4, ms: 1000 },
  other: { calls: 20, ms: 1000 },
};

/** Node's fetch asks for this before it streams an upload. */
const STREAMED: object = { duplex: "half" };

/** grammy names a polyfill's type, and takes any signal. */
type Signal = Parameters<Api["getMe"]>[0];

export const WEBHOOK_ACTIVE =
  "The bot has an active webhook, so Telegram will not hand over its answers. Use a bot of its own for approvals.";

export function says(error: unknown, words: RegExp): boolean {
  return error instanceof GrammyError && words.test(error.description);
}

const retryRule: RetryRule = (error) => {
  if (!(error instanceof GrammyError)) return error instanceof HttpError;
  if (error.error_code === 429) return { waitMs: (error.parameters.retry_after ?? 1) * 1000 };
  // Two polls may overlap while one window takes over from another.
  return error.error_code >= 500 || (error.error_code === 409 && !says(error, /webhook/i));
};

function explain(error: unknown): string {
  if (!(error instanceof GrammyError)) return messageOf(error);
  const { error_code: code, description, parameters } = error;
  if (code === 401 || code === 404) return "Telegram does not accept TELEGRAM_BOT_TOKEN.";
  if (says(error, /webhook/i)) return WEBHOOK_ACTIVE;
  if (code === 409) return "Another program or machine polls with this bot's token. Give each a bot of its own.";
  if (parameters.migrate_to_chat_id)
    return `The group has moved. Set TELEGRAM_CHAT_ID to ${parameters.migrate_to_chat_id}.`;
  if (code === 403 || says(error, /chat not found/i))
    return `The bot cannot reach TELEGRAM_CHAT_ID (${description}). Send it /start, or invite it to the group.`;
  return `Telegram answered: ${description}`;
}

export class TelegramApi extends Service<keyof typeof RATES> {
  private readonly client: Api;

  constructor(token: string, { url, speed }: Server) {
    super({ token, rates: RATES, retryRule, explain, speed });
    this.client = new Api(token, { apiRoot: url, baseFetchConfig: STREAMED, fetch: proxiedFetch });
  }

  call<Result>(
    bucket: keyof typeof RATES,
    send: (client: Api, cutOff: Signal) => Promise<Result>,
    wanted?: AbortSignal,
  ): Promise<Result> {
    // A long poll that nobody needs any more is dropped at once.
    const until = (cutOff: AbortSignal): AbortSignal =>
      bucket === "poll" && wanted ? AbortSignal.any([cutOff, wanted]) : cutOff;
    return this.send(bucket, (cutOff) => send(this.client, until(cutOff) as Signal), wanted);
  }
}
