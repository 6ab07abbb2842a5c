import { isFile, type ToolCall } from "../policy/effects";
import { plural } from "../base/text";
import type { Verdict } from "../policy/verdict";
import type { Desk, Passage } from "./desk";
import type { Outcome, PreparedCall, Rehearsal } from "./tool";
import { onlyReads } from "./verdicts";
import { subjectOf } from "../present/wording";

/** `preview`: a person asked to see it. `output`: held output is to be written. Both are always reviewed. */
export type Occasion = "contain" | "preview" | "output";

export interface Rehearsed {
  readonly id: string;
  readonly call: ToolCall;
  readonly occasion: Occasion;
  readonly rehearsal: Rehearsal;
}

/** Why a call that was cleared runs in the sandbox, if it does. */
export function occasionFor(verdict: Verdict, prepared: PreparedCall): Occasion | undefined {
  if (prepared.isOnlyRehearsed) return "output";
  if (verdict.decision === "contain") return "contain";
  // `cat dist/app.js` means what the last build made.
  const readsOutput =
    verdict.decision === "allow" &&
    verdict.containable &&
    verdict.effects.every(onlyReads) &&
    verdict.effects.some((effect) => isFile(effect) && prepared.hasOutputAt?.(effect.path.real));
  return readsOutput ? "contain" : undefined;
}

/** What a contained call changed, as the edit that policy judges. */
export function passageFor({ id, call, occasion, rehearsal }: Rehearsed, desk: Desk): Passage {
  const { changes, changed, text } = rehearsal;
  const command = occasion === "output" ? call.tool : subjectOf(call.args);
  const calls = [{ tool: "apply_patch", args: { command }, changed }];
  return {
    ids: [id],
    calls,
    first: desk.check(calls),
    changes: changes.files.length > 0 ? changes : undefined,
    attachment: occasion === "output" ? undefined : { name: "Output.txt", text, editable: false },
    isAlwaysAsked: occasion !== "contain",
    detour: occasion === "preview" ? "back" : undefined,
    drafts: new Map(),
  };
}

/** The model hears what a contained call printed even where its changes were not written, but for a preview that was refused. */
export function unapplied({ occasion, rehearsal }: Rehearsed, refusal: Outcome): Outcome {
  if (occasion === "output" || (occasion === "preview" && refusal.status !== "failed")) return refusal;
  const discarded = `Its changes to ${plural(rehearsal.changed.length, "path")} were discarded.`;
  return { ...refusal, text: `${rehearsal.text}\n${discarded} ${refusal.text}` };
}
