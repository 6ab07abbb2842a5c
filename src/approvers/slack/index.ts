import type { KnownBlock } from "@slack/web-api";
import { messageOf } from "../../base/errors";
import type { Card } from "../card";
import { required, type Channel, type ChannelContext, onceEach } from "../channel";
import { ChatChannel } from "../chat/chat-channel";
import { choicesOf, guideOf, layoutOf, MARKS } from "../chat/layout";
import { cached, serverOf } from "../chat/service";
import { REACTIONS, SlackAnswers } from "./answers";
import { codeOf, SlackApi } from "./api";
import { missingScopes, conversationOf, type Conversation } from "./conversation";

const BODY_LIMIT = 3000;
const POLL_MS = 3000;

const escaped = (text: string): string => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

/** Slack parses nothing in a rich text element. `text` is what a notification shows, and is parsed. */
function contentOf(card: Card, ending?: string): { text: string; blocks: KnownBlock[]; parse: "none" } {
  const heading = ending ?? `Approval needed: ${card.title}`;
  const elements = [
    { type: "rich_text_section", elements: [{ type: "text", text: heading, style: { bold: true } }] },
    { type: "rich_text_preformatted", elements: [{ type: "text", text: layoutOf(card, BODY_LIMIT).body }] },
    ...(ending ? [] : [{ type: "rich_text_section", elements: [{ type: "text", text: guideOf(card, MARKS) }] }]),
  ];
  const blocks = [{ type: "rich_text", block_id: card.id, elements }] as KnownBlock[];
  return { text: escaped(heading), blocks, parse: "none" };
}

async function post(api: SlackApi, { channel, self }: Conversation, card: Card, signal: AbortSignal): Promise<string> {
  const { file } = layoutOf(card, BODY_LIMIT);
  if (file) {
    const upload = { channel_id: channel, filename: file.name, file: Buffer.from(file.text) };
    await api.call("upload", (client) => client.filesUploadV2(upload), signal);
  }
  const message = { channel, ...contentOf(card), mrkdwn: false, unfurl_links: false, unfurl_media: false };
  let mayHaveLanded = false;
  return api.call(
    "post",
    async (client) => {
      // Slack has no key that makes a post happen once, so a further try first looks for the last one.
      const { messages = [] } = mayHaveLanded ? await client.conversations.history({ channel, limit: 200 }) : {};
      const landed = messages.find(({ user, blocks }) => user === self && blocks?.[0]?.block_id === card.id);
      mayHaveLanded = true;
      const { ts } = landed ?? (await client.chat.postMessage(message));
      if (!ts) throw new Error("Slack's answer to the post could not be read.");
      return ts;
    },
    signal,
  );
}

async function addReactions(
  api: SlackApi,
  channel: string,
  card: Card,
  timestamp: string,
  signal: AbortSignal,
): Promise<void> {
  const unlessThere = (error: unknown): void => {
    if (codeOf(error) !== "already_reacted") throw error;
  };
  for (const choice of choicesOf(card)) {
    const reaction = { channel, timestamp, name: REACTIONS[choice] };
    await api.call("react", (client) => client.reactions.add(reaction).then(() => undefined, unlessThere), signal);
  }
}

export async function open(context: ChannelContext): Promise<Channel> {
  const token = await required(context, "SLACK_BOT_TOKEN");
  const target = await required(context, "SLACK_CHANNEL");
  const server = await serverOf(context, "SLACK_API_URL");
  const api = new SlackApi(token, server);
  const conversation = cached(() => conversationOf(api, target, context));
  const answers = new SlackAnswers(api);
  const hint = onceEach(context.notify);
  return new ChatChannel({
    pollMs: POLL_MS / server.speed,
    post: async (card, signal) => post(api, await conversation(), card, signal),
    offer: async (card, message, signal) =>
      addReactions(api, (await conversation()).channel, card, message, signal).catch((error: unknown) => {
        if (!signal.aborted) hint(`On Slack, add the reaction yourself or reply. ${messageOf(error)}`);
      }),
    readAnswers: async (waiting, busy) => answers.readAnswers(await conversation(), waiting, busy),
    async end(card, ts, ending) {
      const { channel } = await conversation();
      await api.call("update", (client) => client.chat.update({ channel, ts, ...contentOf(card, ending) }));
    },
    async diagnose(signal) {
      const faults: string[] = [];
      const found = await conversationOf(api, target, context).catch(
        (error: unknown) => void faults.push(messageOf(error)),
      );
      return [...new Set([...faults, ...(await missingScopes(api, found, signal))])];
    },
    close: () => api.close(),
  });
}
