import { ChannelType, type APIEmbed, type APIMessage } from "discord-api-types/v10";
import { messageOf } from "../../base/errors";
import type { Card } from "../card";
import { required, type Channel, type ChannelContext, onceEach } from "../channel";
import { audienceOf } from "../chat/audience";
import { ChatChannel } from "../chat/chat-channel";
import { choicesOf, guideOf, layoutOf, MARKS, type Layout } from "../chat/layout";
import { cached, serverOf } from "../chat/service";
import { DiscordAnswers } from "./answers";
import { DiscordApi } from "./api";
import { missingPermissions, type ChannelInfo } from "./permissions";

/** Of a description's 4,096, with room for the fence. */
const BODY_LIMIT = 4000;
const POLL_MS = 2000;
const ID = /^\d+$/;

/** Nothing escapes a fence within a code block, so a zero-width space parts its backticks. */
const layout = (card: Card): Layout => layoutOf(card, BODY_LIMIT, (text) => text.replace(/`(?=`)/g, "`\u200b"));

/** An embed's author and footer take no markup. */
function contentOf(card: Card, ending?: string): { embeds: APIEmbed[]; allowed_mentions: { parse: [] } } {
  const embed = {
    author: { name: ending ?? `Approval needed: ${card.title}` },
    description: `\`\`\`diff\n${layout(card).body}\n\`\`\``,
    footer: ending ? undefined : { text: guideOf(card, MARKS) },
  };
  return { embeds: [embed], allowed_mentions: { parse: [] } };
}

export async function open(context: ChannelContext): Promise<Channel> {
  const token = await required(context, "DISCORD_BOT_TOKEN");
  const channel = await required(context, "DISCORD_CHANNEL_ID");
  if (!ID.test(channel)) throw new Error("DISCORD_CHANNEL_ID must be a number. Use Copy Channel ID in Discord.");
  const server = await serverOf(context, "DISCORD_API_URL");
  const api = new DiscordApi(token, server);
  const hint = onceEach(context.notify);
  const answers = new DiscordAnswers(api, channel, hint);
  const messages = `/channels/${channel}/messages` as const;
  const findPlace = (): Promise<ChannelInfo> => api.call("read", `GET /channels/${channel}`);
  const audienceIn = ({ type, recipients }: ChannelInfo): Promise<ReadonlySet<string>> =>
    audienceOf(context, "DISCORD_APPROVERS", ID, type === ChannelType.DM ? recipients?.[0]?.id : undefined);
  const audience = cached(async () => audienceIn(await findPlace()));
  return new ChatChannel({
    pollMs: POLL_MS / server.speed,
    async post(card, signal) {
      await audience();
      const { file } = layout(card);
      // The file comes in the same call, so there is no request without it. The nonce makes a retry post nothing new.
      const files = file && [
        { name: file.name, data: Buffer.from(file.text), contentType: "text/plain; charset=utf-8" },
      ];
      const body = { ...contentOf(card), nonce: card.id, enforce_nonce: true };
      const posted = await api.call<Partial<APIMessage>>("post", `POST ${messages}`, { body, files }, signal);
      if (!posted.id || !posted.embeds?.length || (file && !posted.attachments?.length))
        throw new Error("Discord did not show all of the request. The bot needs Embed Links and Attach Files.");
      return posted.id;
    },
    async offer(card, message, signal) {
      try {
        for (const choice of choicesOf(card)) {
          const mark = encodeURIComponent(MARKS[choice]);
          await api.call("react", `PUT ${messages}/${message}/reactions/${mark}/@me`, {}, signal);
        }
      } catch (error) {
        if (!signal.aborted) hint(`On Discord, add the reaction yourself or reply. ${messageOf(error)}`);
      }
    },
    readAnswers: async (waiting, busy) => answers.readAnswers(await audience(), waiting, busy),
    end: (card, message, ending) => api.call("edit", `PATCH ${messages}/${message}`, { body: contentOf(card, ending) }),
    async diagnose(signal) {
      const place = await findPlace();
      const faults = await missingPermissions(api, place, signal);
      await audienceIn(place).catch((error: unknown) => faults.push(messageOf(error)));
      return faults;
    },
    close: () => api.close(),
  });
}
