import { randomBytes } from "node:crypto";
import { MAIN, type Transcript } from "../agent/transcript";
import type { AgentContext } from "../gate/context";
import { Gate } from "../gate/gate";
import { APPLY_DRAFT } from "../gate/read-draft";
import { reportOf } from "../present/outcome";
import type { DraftResult } from "../workspace/draft/report";

const CALL = "draft.";

export interface Round {
  /** Left out where the draft held nothing. */
  readonly result?: DraftResult;
  /** The agent has more to do in the draft. */
  readonly goesOn: boolean;
}

/** Has a run's draft reviewed, as a call of its own in the transcript. With `isFinal`, no agent takes it up again. */
export async function reviewRound(transcript: Transcript, context: AgentContext, isFinal: boolean): Promise<Round> {
  const gate = new Gate(context);
  await gate.followMode();
  for (;;) {
    // After a restart, the request is the same one.
    const id = openReviewIn(transcript) ?? CALL + randomBytes(4).toString("hex");
    const announce = (subject: string): void => transcript.emit({ type: "call", id, tool: APPLY_DRAFT, subject });
    const review = await gate.reviewDraft(id, announce, !isFinal);
    if (!review) return { goesOn: false };
    const { outcome, next, news, conflicts, landed = [] } = review;
    const goesOn = !isFinal && (next === "revise" || next === "resolve");
    const text = context.secrets.mask(news.join("\n\n"));
    // Another vendor's agent hears all news with its next prompt.
    if (text)
      transcript.add(
        goesOn && !transcript.outside
          ? { type: "message", thread: MAIN, message: { role: "user", text } }
          : { type: "news", text },
      );
    transcript.emit({ type: "outcome", id, outcome: reportOf(outcome) });
    for (const line of landed) transcript.emit({ type: "notice", text: line });
    if (next === "conflict") continue;
    const status = next === "applied" || next === "discarded" ? next : "waiting";
    return { result: { id: context.run, status, ...(conflicts && { conflicts }) }, goesOn };
  }
}

/** The review that was announced and has no outcome, as a restart leaves one. */
export function openReviewIn(transcript: Transcript): string | undefined {
  return [...transcript.unanswered].find((id) => id.startsWith(CALL));
}
