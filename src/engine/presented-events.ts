import type { RunEvent } from "../agent/events";
import { maskedAll } from "../approvers/presentation";

/** Masks a run's events for an audience. A secret may arrive in pieces, so text is held back until its line ends. */
export class PresentedEvents {
  private held = "";

  constructor(private readonly mask: (text: string) => string) {}

  take(event: RunEvent): RunEvent[] {
    // The outcome has all of it.
    if (event.type === "output") return [];
    if (event.type === "thinking") return [];
    const text = this.held + (event.type === "text" ? event.text : "");
    const isInKey = /-----BEGIN (?!.*-----END )/s.test(text);
    const end = event.type !== "text" ? text.length : isInKey ? 0 : text.lastIndexOf("\n") + 1;
    this.held = text.slice(end);
    const released: RunEvent[] = end > 0 ? [{ type: "text", text: this.mask(text.slice(0, end)) }] : [];
    return event.type === "text" ? released : [...released, maskedAll(withoutImages(event), this.mask)];
  }
}

/** An image cannot be masked. */
function withoutImages(event: RunEvent): RunEvent {
  if (event.type === "task") return { type: "task", text: event.text };
  return event.type === "outcome" ? { ...event, outcome: { ...event.outcome, images: undefined } } : event;
}
