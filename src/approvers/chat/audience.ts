import type { ChannelContext } from "../channel";

/**
 * The ids whose answers count. `owner` is the other side of a private chat. `approval.approvers` may also hold the ids
 * of other services, so only those of this `shape` are taken from it.
 */
export async function audienceOf(
  context: ChannelContext,
  variable: string,
  shape: RegExp,
  owner: string | undefined,
): Promise<ReadonlySet<string>> {
  const own = ((await context.variable(variable)) ?? "").split(/[\s,;]+/).filter(Boolean);
  const wrong = own.findIndex((id) => !shape.test(id));
  if (wrong >= 0) throw new Error(`Item ${wrong + 1} of ${variable} is not a user id. List ids, not names.`);
  const ids = new Set([...own, ...context.approvers.filter((id) => shape.test(id))]);
  if (owner !== undefined && !context.listedOnly) ids.add(owner);
  if (ids.size > 0) return ids;
  const why = owner === undefined ? "This chat is not private" : "Only listed approvers count";
  throw new Error(`${why}, and no approver is listed. Put their user ids in ${variable} or approval.approvers.`);
}
