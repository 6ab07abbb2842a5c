import type { Answer } from "../../gate/approver";
import { filesOfSet } from "../../gate/gravity";
import { moreOptions, rejectWithMessage } from "./more-options";
import type { Answerable } from "./answerable";

const DETOURS = { preview: "Preview", back: "Discard preview" } as const;

export interface Choice {
  readonly label: string;
  run(): unknown;
}

/** A request's buttons, wherever it is shown. The first is the main one. */
export function choicesOf(waiting: Answerable): Choice[] {
  const { kind, detour } = waiting.request;
  const answering = (label: string, answer: Answer): Choice => ({ label, run: () => waiting.answer(answer) });
  const withMessage = (label: string): Choice => ({ label, run: () => rejectWithMessage(waiting) });
  if (kind === "question") {
    return [
      answering("Continue", { choice: "once" }),
      withMessage("Redirect…"),
      answering("Stop", { choice: "reject" }),
    ];
  }
  if (kind === "plan") {
    return [
      answering("Auto-accept", { choice: "once", mode: "accept_edits" }),
      answering("Draft", { choice: "once", mode: "draft" }),
      answering("Review each", { choice: "once" }),
      withMessage("Keep planning…"),
    ];
  }
  const isSet = filesOfSet(waiting.request).length > 0;
  return [
    answering("Approve once", { choice: "once" }),
    ...(waiting.offersAlways ? [answering("Approve always", { choice: "always" })] : []),
    answering("Reject", { choice: "reject" }),
    ...(detour ? [{ label: DETOURS[detour.kind], run: () => waiting.takeDetour(detour.kind) }] : []),
    // A notification has little room. The Pending view and the palette still offer the other options.
    isSet ? reviewAll(waiting) : { label: "More…", run: () => moreOptions(waiting) },
  ];
}

export function reviewAll(waiting: Answerable): Choice {
  return { label: "Review all", run: () => (waiting.hold(), waiting.showAll()) };
}
