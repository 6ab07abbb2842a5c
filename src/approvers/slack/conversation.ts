import type { ChannelContext } from "../channel";
import { audienceOf } from "../chat/audience";
import { lacksScope, NO_CHANNEL, NOT_INVITED, type SlackApi } from "./api";

export interface Conversation {
  readonly channel: string;
  /** The bot's own user id. */
  readonly self: string;
  readonly audience: ReadonlySet<string>;
}

const USER_ID = /^[UW][A-Z0-9]+$/;
const SCOPES = ["chat:write", "files:write", "reactions:read", "reactions:write", "users:read"];

async function idOf(api: SlackApi, target: string): Promise<string> {
  if (/^[CDG][A-Z0-9]+$/.test(target)) return target;
  if (USER_ID.test(target))
    return (await api.call("setUp", (client) => client.conversations.open({ users: target }))).channel!.id!;
  const pages = await api.pages("setUp", (client, cursor) =>
    client.conversations.list({ exclude_archived: true, limit: 999, cursor }),
  );
  const name = target.replace(/^#/, "").toLowerCase();
  const id = pages.flatMap((page) => page.channels ?? []).find((channel) => channel.name === name)?.id;
  if (id === undefined) throw new Error(`${NO_CHANNEL} Only a public channel can be given by name.`);
  return id;
}

/** `user` is the other side of a direct message, which the client's type leaves out. */
async function infoOf(
  api: SlackApi,
  channel: string,
): Promise<{ is_im?: boolean; is_mpim?: boolean; is_private?: boolean; is_member?: boolean; user?: string }> {
  return (await api.call("setUp", (client) => client.conversations.info({ channel }))).channel ?? {};
}

export async function conversationOf(api: SlackApi, target: string, context: ChannelContext): Promise<Conversation> {
  const { user_id: self = "" } = await api.call("setUp", (client) => client.auth.test());
  const channel = await idOf(api, target);
  const info = await infoOf(api, channel);
  if (info.is_member === false && !info.is_im) throw new Error(NOT_INVITED);
  const audience = await audienceOf(context, "SLACK_APPROVERS", USER_ID, info.is_im ? info.user : undefined);
  return { channel, self, audience };
}

export async function missingScopes(
  api: SlackApi,
  conversation: Conversation | undefined,
  signal: AbortSignal,
): Promise<string[]> {
  const granted = (await api.call("setUp", (client) => client.auth.test(), signal)).response_metadata?.scopes;
  const info = conversation && (await infoOf(api, conversation.channel));
  const kind = info && (info.is_im ? "im" : info.is_mpim ? "mpim" : info.is_private ? "groups" : "channels");
  const needed = kind ? [...SCOPES, `${kind}:history`] : SCOPES;
  const missing = needed.filter((scope) => granted?.includes(scope) === false);
  return missing.length > 0 ? [lacksScope(...missing)] : [];
}
