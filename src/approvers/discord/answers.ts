import { MessageType, type APIMessage, type APIUser } from "discord-api-types/v10";
import { typedReply, type Reply } from "../channel";
import type { PostedRequest } from "../chat/chat-channel";
import { choicesOf, MARKS } from "../chat/layout";
import type { DiscordApi } from "./api";
import { NO_INTENT } from "./permissions";

const PAGE = 100;

const byAge = (a: string, b: string): number => Number(BigInt(a) - BigInt(b));

/** The channel's messages hold every request's replies, and say which requests someone reacted to. */
export class DiscordAnswers {
  constructor(
    private readonly api: DiscordApi,
    private readonly channel: string,
    private readonly hint: (message: string) => void,
  ) {}

  async readAnswers(
    audience: ReadonlySet<string>,
    waiting: readonly PostedRequest[],
    busy: AbortSignal,
  ): Promise<void> {
    const oldest = waiting.map(({ message }) => message).sort(byAge)[0]!;
    const messages = await this.all<APIMessage>("list", "messages", { after: String(BigInt(oldest) - 1n) }, busy);
    if (messages.length === 0)
      throw new Error("The request was deleted, or the bot lacks the permission Read Message History.");
    const counts = ({ id, bot }: APIUser): boolean => !bot && audience.has(id);
    const replies = messages.filter(
      (each) => each.type === MessageType.Reply && !each.webhook_id && counts(each.author),
    );
    for (const { card, message, onReplies } of waiting) {
      const heard: Reply[] = [];
      for (const { content, author, message_reference: target } of replies) {
        if (target?.message_id !== message) continue;
        if (content === "") this.hint(NO_INTENT);
        const reply = typedReply(content, card);
        if (reply) heard.push({ ...reply, who: author.username });
      }
      const posted = messages.find(({ id }) => id === message);
      for (const choice of choicesOf(card)) {
        const users = posted ? await this.reactors(posted, MARKS[choice], busy) : [];
        heard.push(...users.filter(counts).map(({ username }) => ({ choice, who: username })));
      }
      onReplies(heard);
    }
  }

  /** Costs no call while there is only the bot's own. Super reactions are listed apart, as type 1. */
  private async reactors({ id, reactions }: APIMessage, mark: string, busy: AbortSignal): Promise<APIUser[]> {
    const reaction = reactions?.find(({ emoji }) => emoji.name === mark && !emoji.id);
    if (!reaction) return [];
    const { normal, burst } = reaction.count_details;
    const route = `messages/${id}/reactions/${encodeURIComponent(mark)}`;
    return [
      ...(normal > Number(reaction.me) ? await this.all<APIUser>("read", route, { type: "0" }, busy) : []),
      ...(burst > 0 ? await this.all<APIUser>("read", route, { type: "1" }, busy) : []),
    ];
  }

  private async all<Item extends { id: string }>(
    bucket: "list" | "read",
    route: string,
    filter: Record<string, string>,
    busy: AbortSignal,
  ): Promise<Item[]> {
    const query = new URLSearchParams({ ...filter, limit: String(PAGE) });
    const items: Item[] = [];
    for (;;) {
      const page = await this.api.call<Item[]>(bucket, `GET /channels/${this.channel}/${route}`, { query }, busy);
      if (!Array.isArray(page)) throw new Error("Discord's answer could not be read.");
      items.push(...page.sort((a, b) => byAge(a.id, b.id)));
      if (page.length < PAGE) return items;
      query.set("after", items.at(-1)!.id);
    }
  }
}
