import { headOf, wholeText, type Card } from "../card";
import type { Reply } from "../channel";

export interface Layout {
  /** Untrusted: to be shown as preformatted text. */
  readonly body: string;
  /** All of the request, where `body` is not. */
  readonly file?: { readonly name: string; readonly text: string };
}

const LABELS = { once: "Approve", always: "Approve always", reject: "Reject" } as const;
export const MARKS = { once: "✅", always: "🔁", reject: "❌" } as const;

export function labelOf({ draft }: Card, choice: Reply["choice"]): string {
  return draft ? (choice === "reject" ? "Keep for later" : draft.approve) : LABELS[choice];
}

export function choicesOf(card: Card): Reply["choice"][] {
  return card.always === undefined ? ["once", "reject"] : ["once", "always", "reject"];
}

/** `limit` counts UTF-16 units after `escape`, which no service counts more strictly. */
export function layoutOf(card: Card, limit: number, escape = (text: string): string => text): Layout {
  const text = wholeText(card);
  if (!card.hidesSubject && text.length <= limit && escape(text).length <= limit) return { body: escape(text) };
  const name = `request-${card.id}.txt`;
  const notice = `\n…\n\nThis is not all of it. Read ${name} before you answer.`;
  // Reasons, effects and the grant may all quote the subject.
  const shown = card.hidesSubject ? headOf(card) : text;
  const start = escape(shown.slice(0, limit)).slice(0, limit - notice.length);
  return { body: start.replace(/[\uD800-\uDBFF]$/, "") + notice, file: { name, text } };
}

/** How to answer, and what silence does. `marks` are the reactions, where there are no buttons. */
export function guideOf(card: Card, marks?: Readonly<Record<Reply["choice"], string>>): string {
  const taps = choicesOf(card).map((choice) => `${marks?.[choice]} ${labelOf(card, choice)}`);
  const { choice, at = 0 } = card.deadline ?? {};
  const when = `${new Date(at).toISOString().slice(0, 19).replace("T", " ")} UTC`;
  return [
    marks && taps.join("   "),
    `Or reply to this message: yes${card.always === undefined ? "" : ", always"} or no. Feedback may follow a no.`,
    choice && `With no answer it is ${choice === "once" ? "approved" : "rejected"} at ${when}.`,
  ]
    .filter(Boolean)
    .join("\n");
}
