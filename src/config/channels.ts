/** A backend that sends requests to a service. `approvers/backends.ts` loads its client. */
interface ChannelSpec {
  /** A chat knows who answers, so `secure` can ask there. */
  readonly isChat: boolean;
  /** How a sentence names it, where its name would not do. */
  readonly label?: string;
  readonly description?: string;
  /** The variables that setting it up asks for, each with a hint. */
  readonly variables: Readonly<Record<string, string>>;
}

const SPECS = {
  slack: {
    isChat: true,
    variables: {
      SLACK_BOT_TOKEN: "The bot's token, starting with xoxb-",
      SLACK_CHANNEL: "The id of a channel that the bot is in, or of a direct message",
      SLACK_APPROVERS: "The member ids whose answers count, separated by commas",
    },
  },
  telegram: {
    isChat: true,
    variables: {
      TELEGRAM_BOT_TOKEN: "The token from BotFather",
      TELEGRAM_CHAT_ID: "The chat's id",
      TELEGRAM_APPROVERS: "The user ids whose answers count, separated by commas. Your private chat needs no list",
    },
  },
  discord: {
    isChat: true,
    variables: {
      DISCORD_BOT_TOKEN: "The bot's token",
      DISCORD_CHANNEL_ID: "The channel's id",
      DISCORD_APPROVERS: "The user ids whose answers count, separated by commas. A direct message needs no list",
    },
  },
  webhook: {
    isChat: false,
    description: "a service of your own",
    variables: {
      APPROVAL_WEBHOOK_URL: "Where requests are posted",
      APPROVAL_WEBHOOK_SECRET: "The signing secret, starting with whsec_",
    },
  },
  http: { isChat: false, label: "the dashboard", description: "a dashboard in your browser", variables: {} },
} satisfies Record<string, ChannelSpec>;

export type ChannelName = keyof typeof SPECS;

export const CHANNELS: Readonly<Record<ChannelName, ChannelSpec>> = SPECS;
export const CHANNEL_NAMES = Object.keys(CHANNELS) as ChannelName[];
export const CHAT_NAMES = CHANNEL_NAMES.filter((name) => CHANNELS[name].isChat);
/** Such as "slack, telegram or http". */
export const ANY_CHANNEL = `${CHANNEL_NAMES.slice(0, -1).join(", ")} or ${CHANNEL_NAMES.at(-1)}`;
