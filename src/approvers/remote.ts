import type { Answer, ApprovalRequest, Approver, Lapse } from "../gate/approver";
import { messageOf } from "../base/errors";
import { oneLine, plural } from "../base/text";
import { shortPath } from "../present/actions";
import { cardOf, type Card, type CardContext } from "./card";
import type { Channel } from "./channel";
import { CHANNELS, type ChannelName } from "../config/channels";

const MAX_FEEDBACK = 4000;
const LAPSES: Record<Lapse["lapse"], string> = {
  stopped: "Withdrawn: the run stopped",
  interrupted: "Paused: the run was interrupted, and asks again when it goes on",
  detoured: "Replaced: the user at their desk changed how it runs, and a new request may follow",
  redecided: "Superseded: the rules or the mode changed, and it is asked again if they do not decide it",
};

/** Any channel as an approver. It rejects, with the cause, where the channel fails. */
export class RemoteApprover implements Approver {
  private readonly finishing = new Set<Promise<void>>();

  constructor(
    readonly name: ChannelName,
    private readonly channel: () => Promise<Channel>,
    private readonly cardContext: CardContext,
    readonly warn: (message: string) => void,
  ) {}

  async ask(request: ApprovalRequest, settled: AbortSignal): Promise<Answer> {
    const channel = await this.channel();
    settled.throwIfAborted();
    const card = cardOf(request, this.cardContext);
    const asking = channel.ask(card, settled);
    const over = new Promise((resolve) => settled.addEventListener("abort", resolve));
    const finished = Promise.allSettled([asking, over]).then(() => this.finish(channel, card, settled.reason));
    this.finishing.add(finished);
    void finished.then(() => this.finishing.delete(finished));
    const { choice, feedback, who } = await asking;
    const place = CHANNELS[this.name].label ?? this.name;
    const by = who ? `${oneLine(who, 60)} (${place})` : place;
    if (choice === "reject") return { choice, by, feedback: feedback?.trim().slice(0, MAX_FEEDBACK) };
    if (choice !== "once" && choice !== "always") throw new Error("its answer could not be read");
    return { choice: choice === "always" && request.always ? choice : "once", by };
  }

  /** So that a process does not end with live buttons on a request that is over. */
  async drained(): Promise<void> {
    await Promise.all(this.finishing);
  }

  private async finish(channel: Channel, card: Card, reason: unknown): Promise<void> {
    const {
      choice,
      by = "the user at their desk",
      leftOut = [],
      lapse = "stopped",
    } = (reason ?? {}) as Partial<Answer & Lapse>;
    const verb = choice && verbFor(reason as Answer, card);
    const names = oneLine(
      this.cardContext.mask(leftOut.map((file) => shortPath(file, this.cardContext.root)).join(", ")),
      200,
    );
    const without =
      names && choice !== "reject"
        ? `, without ${plural(leftOut.length, "file")} unticked in the editor: ${names}`
        : "";
    await channel.finish(card, verb ? `${verb} by ${by}${without}` : LAPSES[lapse]).catch((error: unknown) => {
      this.warn(
        `${this.name} may still show a request that is over, though no answer to it counts: ${this.cardContext.mask(messageOf(error))}`,
      );
    });
  }
}

function verbFor(answer: Answer, { draft }: Card): string {
  if (answer.choice !== "reject") return answer.choice === "once" ? "Approved" : "Approved always";
  if (!draft) return "Rejected";
  return answer.discard ? "Discarded" : answer.feedback ? "Sent back" : "Kept for later";
}
