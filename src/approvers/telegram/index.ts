import { InputFile } from "grammy/web";
import type { InlineKeyboardButton, MessageEntity } from "grammy/types";
import { createHash } from "node:crypto";
import path from "node:path";
import { messageOf } from "../../base/errors";
import type { Card } from "../card";
import { required, typedReply, type Channel, type ChannelContext, type Reply } from "../channel";
import { audienceOf } from "../chat/audience";
import { ChatChannel, type Chat, type PostedRequest } from "../chat/chat-channel";
import { choicesOf, guideOf, labelOf, layoutOf } from "../chat/layout";
import { cached, serverOf } from "../chat/service";
import { says, TelegramApi, WEBHOOK_ACTIVE } from "./api";
import { Inbox, type IncomingAnswer } from "./inbox";

interface ChatInfo {
  readonly id: number;
  readonly isPrivate: boolean;
  readonly audience: ReadonlySet<string>;
}

/** Of 4,096, with room for the heading and the guide. */
const BODY_LIMIT = 3600;
const READ_MS = 250;
const NO_PREVIEW = { link_preview_options: { is_disabled: true } };

/** With no parse mode there is no markup, and within `code` and `pre` Telegram finds no mentions or links. */
function contentOf(card: Card, ending?: string, guide = ""): { text: string; entities: MessageEntity[] } {
  const heading = ending ?? "Approval needed";
  // Telegram trims the text, and an entity may not reach past its end.
  const body = layoutOf(card, BODY_LIMIT).body.trimEnd();
  return {
    text: `${heading}\n${body}\n${guide}`,
    entities: [
      { type: ending ? "code" : "bold", offset: 0, length: heading.length },
      { type: "pre", offset: heading.length + 1, length: body.length },
    ],
  };
}

function replyIn({ tap, text, who }: IncomingAnswer, card: Card): Reply[] {
  const choice = choicesOf(card).find((each) => tap === `${card.id}:${each}`);
  const reply = choice ? { choice } : typedReply(text ?? "", card);
  return reply ? [{ ...reply, who }] : [];
}

class TelegramChat implements Chat {
  private readonly chat = cached(() => this.findChat());

  constructor(
    private readonly api: TelegramApi,
    private readonly inbox: Inbox,
    private readonly target: string,
    private readonly context: ChannelContext,
    readonly pollMs: number,
  ) {}

  /** Without buttons: a post whose response is lost cannot be found again, and must not look like a request to tap. */
  async post(card: Card, signal: AbortSignal): Promise<string> {
    const { id, isPrivate } = await this.chat();
    const bucket = isPrivate ? "send" : "groupSend";
    const { file } = layoutOf(card, BODY_LIMIT);
    const document = file && new InputFile(Buffer.from(file.text), file.name);
    const attached =
      document &&
      (await this.api.call(bucket, (client, cutOff) => client.sendDocument(id, document, {}, cutOff), signal));
    const { text, entities } = contentOf(card);
    const options = { entities, reply_parameters: attached && { message_id: attached.message_id }, ...NO_PREVIEW };
    const sent = await this.api.call(bucket, (client, cutOff) => client.sendMessage(id, text, options, cutOff), signal);
    return String(sent.message_id);
  }

  offer(card: Card, message: string, signal: AbortSignal): Promise<void> {
    const buttons = choicesOf(card).map((choice) => ({
      text: labelOf(card, choice),
      callback_data: `${card.id}:${choice}`,
    }));
    return this.edit(message, contentOf(card, undefined, guideOf(card)), [buttons], signal);
  }

  async readAnswers(waiting: readonly PostedRequest[], busy: AbortSignal): Promise<void> {
    const { id, audience } = await this.chat();
    const heard = (await this.inbox.read(busy)).filter(({ chat, user }) => chat === id && audience.has(user));
    for (const { card, message, onReplies } of waiting)
      onReplies(heard.filter((each) => each.message === message).flatMap((each) => replyIn(each, card)));
  }

  end(card: Card, message: string, ending: string): Promise<void> {
    return this.edit(message, contentOf(card, ending), []);
  }

  async diagnose(signal: AbortSignal): Promise<string[]> {
    const { api } = this;
    const me = await api.call("other", (client, cutOff) => client.getMe(cutOff), signal);
    const { url } = await api.call("other", (client, cutOff) => client.getWebhookInfo(cutOff), signal);
    const faults = await this.missingRights(me.id, signal).catch((error: unknown) => [messageOf(error)]);
    return url ? [WEBHOOK_ACTIVE, ...faults] : faults;
  }

  async close(): Promise<void> {
    this.api.close();
    await this.inbox.stopped();
  }

  private async missingRights(self: number, signal: AbortSignal): Promise<string[]> {
    const { id, isPrivate } = await this.findChat();
    if (isPrivate) return [];
    const member = await this.api.call("other", (client, cutOff) => client.getChatMember(id, self, cutOff), signal);
    if (member.status === "left" || member.status === "kicked") return ["The bot is not in the group. Invite it."];
    if (member.status === "administrator" || member.status === "creator") return [];
    const { permissions } = await this.api.call("other", (client, cutOff) => client.getChat(id, cutOff), signal);
    const rights = member.status === "restricted" ? member : permissions;
    return (["messages", "documents"] as const)
      .filter((kind) => rights?.[`can_send_${kind}`] === false)
      .map((kind) => `The bot lacks the permission to send ${kind} in the group.`);
  }

  private async findChat(): Promise<ChatInfo> {
    const { id, type } = await this.api.call("other", (client, cutOff) => client.getChat(this.target, cutOff));
    const isPrivate = type === "private";
    const audience = await audienceOf(this.context, "TELEGRAM_APPROVERS", /^\d+$/, isPrivate ? String(id) : undefined);
    return { id, isPrivate, audience };
  }

  private async edit(
    message: string,
    { text, entities }: ReturnType<typeof contentOf>,
    buttons: InlineKeyboardButton[][],
    signal?: AbortSignal,
  ): Promise<void> {
    const { id, isPrivate } = await this.chat();
    const options = { entities, reply_markup: { inline_keyboard: buttons }, ...NO_PREVIEW };
    // An earlier try has landed.
    const unlessDone = (error: unknown): void => {
      if (!says(error, /not modified/)) throw error;
    };
    await this.api.call(
      isPrivate ? "edit" : "groupEdit",
      (client, cutOff) => client.editMessageText(id, Number(message), text, options, cutOff).catch(unlessDone),
      signal,
    );
  }
}

export async function open(context: ChannelContext): Promise<Channel> {
  const token = await required(context, "TELEGRAM_BOT_TOKEN");
  const target = await required(context, "TELEGRAM_CHAT_ID");
  const server = await serverOf(context, "TELEGRAM_API_URL");
  const api = new TelegramApi(token, server);
  const bot = createHash("sha256").update(`${server.url} ${token}`).digest("hex").slice(0, 16);
  const inbox = new Inbox(api, path.join(context.sharedFolder, `telegram-${bot}`));
  return new ChatChannel(new TelegramChat(api, inbox, target, context, READ_MS / server.speed));
}
