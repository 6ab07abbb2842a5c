import * as z from "zod";
import { oneLine } from "../../base/text";
import type { Card } from "../card";
import type { CardDraft } from "../card-draft";
import type { ChannelContext, Reply } from "../channel";
import { orUndefined } from "../../base/errors";

const APPROVING = ["approved", "approve", "yes"];
const DENYING = ["denied", "deny", "rejected", "no"];

const REPLY = z.object({
  request_id: z.string().nullish(),
  status: z.string().nullish(),
  status_url: z.string().nullish(),
  approved: z.boolean().nullish(),
  approver: z.union([z.string(), z.int().transform(String)]).nullish(),
  reason: z.string().nullish(),
  feedback: z.string().nullish(),
  scope: z.enum(["once", "session", "always"]).nullish(),
  modified_args: z.record(z.string(), z.unknown()).nullish(),
});

/** With neither an answer nor a problem, the request is still waiting. */
export interface ParsedReply {
  readonly answer?: Reply;
  /** Why the reply does not count. */
  readonly problem?: string;
  readonly statusUrl?: string;
}

export function requestOf(card: Card): object {
  const { kind, title, workspace, subject, message, output, reasons, effects, diff, always, deadline } = card;
  return {
    request_id: card.id,
    tool_name: card.tool,
    arguments: card.arguments,
    risk_level: card.risk,
    agent_name: card.agent ?? "assent",
    session_id: card.run,
    context: {
      ...{ kind, title, workspace, subject, message, output, reasons, effects, diff, always },
      draft: card.draft && draftOf(card.draft),
      hide_subject: card.hidesSubject,
      deadline: deadline && { at: new Date(deadline.at).toISOString(), approves: deadline.choice === "once" },
    },
  };
}

function draftOf({ id, commits, checks, conflicts, notes, ignored, bytes, changedSinceLastLook }: CardDraft): object {
  return {
    ...{ id, commits, conflicts, notes, bytes },
    checks: checks.map(({ command, exitCode = null, isMasked, isOutdated }) => ({
      command,
      exit_code: isMasked ? null : exitCode,
      outdated: isOutdated,
    })),
    ignored_output: ignored,
    changed_since_last_look: changedSinceLastLook,
  };
}

export function readReply(text: string, id: string, { approvers, listedOnly }: ChannelContext): ParsedReply {
  if (text.trim() === "") return {};
  const json = orUndefined((): unknown => JSON.parse(text.trim()));
  if (json === undefined) return { problem: "it is not JSON" };
  const { data, error } = REPLY.safeParse(json);
  if (!data) return { problem: `${error.issues[0]!.path.join(".") || "it"} is of the wrong type` };
  if ((data.request_id ?? id) !== id) return { problem: "it names another request" };
  const status = data.status?.toLowerCase() ?? "";
  const byStatus = APPROVING.includes(status) ? true : DENYING.includes(status) ? false : undefined;
  const approved = data.approved ?? byStatus;
  if (status === "pending" || approved === undefined) return { statusUrl: data.status_url ?? undefined };
  const who = data.approver ?? undefined;
  if ((approvers.length > 0 || listedOnly) && !approvers.some((each) => each === who))
    return { problem: who ? `“${oneLine(who, 60)}” is not a listed approver` : "it names no approver" };
  if (!approved) return { answer: { choice: "reject", who, feedback: data.feedback || data.reason || undefined } };
  if (status !== "" && !byStatus) return { problem: "its status and its approved disagree" };
  if (Object.keys(data.modified_args ?? {}).length > 0)
    return { problem: "it approves modified_args, and not the call as it was sent" };
  return { answer: { choice: data.scope === "always" ? "always" : "once", who } };
}
