import type { ConversationsHistoryResponse } from "@slack/web-api";
import { typedReply, type Reply } from "../channel";
import type { PostedRequest } from "../chat/chat-channel";
import { choicesOf } from "../chat/layout";
import type { SlackApi } from "./api";
import type { Conversation } from "./conversation";

type Message = NonNullable<ConversationsHistoryResponse["messages"]>[number];
type Said = Omit<Reply, "who"> & { readonly user: string | undefined };

export const REACTIONS = { once: "white_check_mark", always: "repeat", reject: "x" } as const;

const unescaped = (text: string): string =>
  text.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");

/** The channel's history holds every request's reactions, and says which threads have news. */
export class SlackAnswers {
  private readonly threadsRead = new WeakMap<PostedRequest, string>();
  /** No name for a bot. */
  private readonly names = new Map<string, string | undefined>();

  constructor(private readonly api: SlackApi) {}

  async readAnswers(conversation: Conversation, waiting: readonly PostedRequest[], busy: AbortSignal): Promise<void> {
    const oldest = waiting.map(({ message }) => message).sort()[0];
    const pages = await this.api.pages(
      "history",
      (client, cursor) =>
        client.conversations.history({ channel: conversation.channel, oldest, inclusive: true, limit: 999, cursor }),
      busy,
    );
    const messages = new Map(pages.flatMap((page) => page.messages ?? []).map((message) => [message.ts, message]));
    for (const request of waiting) {
      const message = messages.get(request.message);
      if (!message) continue;
      const said = [
        ...(await this.tapped(conversation.channel, request, message, busy)),
        ...(await this.typed(conversation.channel, request, message, busy)),
      ];
      const replies: Reply[] = [];
      for (const { user = "", ...reply } of said) {
        const who = user !== conversation.self && conversation.audience.has(user) && (await this.nameOf(user, busy));
        if (who) replies.push({ ...reply, who });
      }
      request.onReplies(replies);
    }
  }

  private async tapped(channel: string, request: PostedRequest, message: Message, busy: AbortSignal): Promise<Said[]> {
    const choices = choicesOf(request.card);
    let reactions = (message.reactions ?? []).filter(({ name }) => choices.some((each) => REACTIONS[each] === name));
    // History may name only some of those who reacted.
    if (reactions.some(({ count = 0, users = [] }) => count > users.length)) {
      const query = { channel, timestamp: request.message, full: true };
      reactions =
        (await this.api.call("reactions", (client) => client.reactions.get(query), busy)).message?.reactions ?? [];
    }
    return choices.flatMap((choice) =>
      (reactions.find(({ name }) => name === REACTIONS[choice])?.users ?? []).map((user) => ({ choice, user })),
    );
  }

  private async typed(channel: string, request: PostedRequest, message: Message, busy: AbortSignal): Promise<Said[]> {
    const latest = message.latest_reply;
    if (latest === undefined || latest === this.threadsRead.get(request)) return [];
    const pages = await this.api.pages(
      "replies",
      (client, cursor) => client.conversations.replies({ channel, ts: request.message, limit: 999, cursor }),
      busy,
    );
    const thread = pages.flatMap((page) => page.messages ?? []);
    if (thread.some(({ ts }) => ts === latest)) this.threadsRead.set(request, latest);
    return thread.flatMap(({ ts, user, bot_id, text = "" }) => {
      const reply = ts !== request.message && !bot_id && typedReply(unescaped(text), request.card);
      return reply ? [{ ...reply, user }] : [];
    });
  }

  private async nameOf(id: string, busy: AbortSignal): Promise<string | undefined> {
    if (!this.names.has(id)) {
      const { user } = await this.api.call("users", (client) => client.users.info({ user: id }), busy);
      this.names.set(id, !user || user.is_bot ? undefined : user.real_name || user.name || id);
    }
    return this.names.get(id);
  }
}
