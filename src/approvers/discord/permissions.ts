import {
  ApplicationFlags,
  ChannelType,
  PermissionFlagsBits,
  type APIApplication,
  type APIGuildMember,
  type APIOverwrite,
  type APIRole,
  type APIUser,
} from "discord-api-types/v10";
import type { DiscordApi } from "./api";

/** What is read of any kind of channel. */
export interface ChannelInfo {
  readonly type: ChannelType;
  readonly guild_id?: string;
  readonly parent_id?: string;
  readonly recipients?: readonly APIUser[];
  readonly permission_overwrites?: readonly APIOverwrite[];
}

const THREADS = [ChannelType.PublicThread, ChannelType.PrivateThread, ChannelType.AnnouncementThread];
const NEEDED = ["ViewChannel", "EmbedLinks", "AttachFiles", "AddReactions", "ReadMessageHistory"] as const;
const CONTENT_INTENT = ApplicationFlags.GatewayMessageContent | ApplicationFlags.GatewayMessageContentLimited;

export const NO_INTENT =
  "Without the Message Content intent, the bot can read only the replies that ping it. Turn the intent on in the Developer Portal.";

/** Overwrites apply in Discord's order: everyone's, then the roles' together, then the member's. */
function overwritten(base: bigint, overwrites: readonly APIOverwrite[], steps: readonly string[][]): bigint {
  return steps.reduce((bits, ids) => {
    const union = (side: "allow" | "deny"): bigint =>
      overwrites.filter(({ id }) => ids.includes(id)).reduce((all, each) => all | BigInt(each[side]), 0n);
    return (bits & ~union("deny")) | union("allow");
  }, base);
}

export async function missingPermissions(api: DiscordApi, place: ChannelInfo, signal: AbortSignal): Promise<string[]> {
  const { guild_id: guild } = place;
  if (guild === undefined) return [];
  const get = <Result>(route: string): Promise<Result> => api.call<Result>("read", `GET /${route}`, {}, signal);
  const self = await get<APIUser>("users/@me");
  const member = await get<APIGuildMember>(`guilds/${guild}/members/${self.id}`);
  const base = (await get<APIRole[]>(`guilds/${guild}/roles`))
    .filter(({ id }) => id === guild || member.roles.includes(id))
    .reduce((all, role) => all | BigInt(role.permissions), 0n);
  const isThread = THREADS.includes(place.type);
  const { permission_overwrites: overwrites = [] } = isThread
    ? await get<ChannelInfo>(`channels/${place.parent_id}`)
    : place;
  const granted = overwritten(base, overwrites, [[guild], member.roles, [self.id]]);
  const missing = [...NEEDED, isThread ? ("SendMessagesInThreads" as const) : ("SendMessages" as const)]
    .filter((name) => !(base & PermissionFlagsBits.Administrator) && !(granted & PermissionFlagsBits[name]))
    .map((name) => `The bot lacks the permission ${name.replace(/\B[A-Z]/g, " $&")} in the channel.`);
  const { flags } = await get<APIApplication>("applications/@me");
  return flags & CONTENT_INTENT ? missing : [...missing, NO_INTENT];
}
