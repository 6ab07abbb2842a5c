import { oneLine } from "../base/text";
import type { Answer, ApprovalRequest, Approver, Detour, Offer } from "../gate/approver";
import { allowanceOf, ruleInBrief, savingOf } from "../present/grants";
import type { ReviewerEdits } from "../workspace/change-set";
import type { DraftReport } from "../workspace/draft/report";
import { DraftPrompt, type DraftPromptOptions } from "./terminal-draft";
import type { Terminal } from "./terminal-io";
import type { Ask } from "./terminal-keyboard";
import { Pages } from "./terminal-pages";
import { choiceLine, countdown, feedbackIn, NO, terminalRequest, YES, type Line } from "./terminal-request";

const REJECT: Answer = { choice: "reject" };

const DETOURS = {
  preview: { words: ["p", "preview"], label: "preview: run it in the sandbox, and see what it would change" },
  back: { words: ["d", "discard"], label: "discard this preview, and go back to the command" },
};

interface Choice {
  /** Its key, and the words that mean the same. */
  readonly words: readonly string[];
  readonly label: string;
  readonly answer: Answer;
  readonly detour?: Detour;
}

/** Asks in the terminal, one request at a time. A countdown runs only while it is in sight and no key was pressed. */
export class TerminalApprover implements Approver {
  private unanswered = 0;
  private last: Promise<unknown> = Promise.resolve();
  /** The last review of a draft. */
  private review: { readonly id: string; readonly prompt: DraftPrompt } | undefined;

  constructor(
    private readonly terminal: Terminal,
    private readonly root: string,
    private readonly draftOptions: DraftPromptOptions = {},
  ) {}

  ask(request: ApprovalRequest, settled: AbortSignal): Promise<Answer> {
    const isQueued = this.unanswered++ > 0;
    if (isQueued) request.clock?.hold();
    const answer = this.last
      .then(() => (settled.aborted ? REJECT : this.showInTurn(request, settled, isQueued)))
      .finally(() => this.unanswered--);
    this.last = answer.catch(() => undefined);
    return answer;
  }

  edits({ id }: ApprovalRequest): ReviewerEdits {
    return this.review?.id === id ? this.review.prompt.edits : new Map();
  }

  warn(message: string): void {
    this.terminal.say(["yellow", message]);
  }

  /** A chat's prompt or a confirmation may have the keyboard. */
  private async showInTurn(request: ApprovalRequest, settled: AbortSignal, wasQueued: boolean): Promise<Answer> {
    const { keyboard } = this.terminal;
    const waits = wasQueued || keyboard.isBusy;
    if (waits) request.clock?.hold();
    return (await keyboard.claim((ask) => this.show(ask, request, settled, waits), settled)) ?? REJECT;
  }

  private async show(ask: Ask, request: ApprovalRequest, settled: AbortSignal, wasQueued: boolean): Promise<Answer> {
    const shown = { ...request, deadline: wasQueued ? request.clock?.restart() : request.deadline };
    const hold = (): void => {
      request.clock?.hold();
      shown.deadline = undefined;
    };
    process.stdin.on("data", hold);
    try {
      return await (shown.draft
        ? this.reviewDraft(ask, shown, shown.draft, settled)
        : this.prompt(ask, shown, settled));
    } finally {
      process.stdin.off("data", hold);
    }
  }

  private reviewDraft(ask: Ask, request: ApprovalRequest, draft: DraftReport, signal: AbortSignal): Promise<Answer> {
    // An Apply that met conflicts asks again, and what was to be brought along still is.
    const earlier = draft.conflicts.length > 0 && this.review && { bring: [...this.review.prompt.bring] };
    const prompt = new DraftPrompt(this.terminal, this.root, request, draft, { ...this.draftOptions, ...earlier });
    this.review = { id: request.id, prompt };
    return prompt.ask(ask, signal);
  }

  private async prompt(ask: Ask, request: ApprovalRequest, signal: AbortSignal): Promise<Answer> {
    const { rows, columns } = this.terminal.size;
    const { heading, body, files, reasons } = terminalRequest(request, this.root, columns);
    const pages = new Pages(body(), rows);
    const choices = choicesOf(request);
    const footer = (listed: readonly Line[], all = false): Line[] => [
      ...pages.note(),
      ...listed,
      ...reasons(all),
      ...choices.map(({ words, label }) => choiceLine([words[0]!, label])),
    ];
    let lines: Line[] = [[], heading, ...(request.policy?.hidesCode ? [] : pages.next()), ...footer(files)];
    const keys = choices.map(({ words }) => words[0]!.replace("n", "N")).join("/");
    const prompt = (): string =>
      `${countdown(request)}${request.kind === "question" ? "Go on" : "Approve"}? [${keys}] `;
    for (;;) {
      const typed = (await ask({ lines, prompt, signal }))?.trim();
      if (!typed) return REJECT;
      const word = typed.toLowerCase();
      const feedback = feedbackIn(typed);
      if (feedback) return { choice: "reject", feedback };
      const chosen = choices.find(({ words }) => words.includes(word));
      if (chosen?.detour?.kind === "preview") this.terminal.say(["dim", "  Previewing in the sandbox…"]);
      chosen?.detour?.take();
      if (chosen) return chosen.answer;
      if (word === "m" || word === "v") lines = [...pages.next(word === "v"), ...footer([], word === "v")];
      else {
        this.terminal.keyboard.giveBack(typed);
        lines = [[["yellow", `That is none of ${keys}. To reject with a message, write n and the message.`]]];
      }
    }
  }
}

const INTO_DRAFT: Choice = {
  words: ["d", "draft"],
  label: "approve, and review its work once, as a draft",
  answer: { choice: "once", mode: "draft" },
};

function choicesOf({ kind, always, otherOffers, detour }: ApprovalRequest): Choice[] {
  const yes = (label: string): Choice => ({ words: YES, label, answer: { choice: "once" } });
  const no = (label: string, message: string): Choice => ({
    words: NO,
    label: `${label} (Enter); “n MESSAGE” ${message}`,
    answer: REJECT,
  });
  if (kind === "question") return [yes("go on"), no("stop", "redirects the agent")];
  if (kind === "plan") {
    return [
      yes("approve, and review each edit"),
      { words: ["a"], label: "approve, and accept its edits", answer: { choice: "once", mode: "accept_edits" } },
      INTO_DRAFT,
      no("keep planning", "says what to change"),
    ];
  }
  const reject = no("reject", "tells the agent why");
  // The request is over before this answer arrives.
  const detours = detour ? [{ ...DETOURS[detour.kind], answer: REJECT, detour }] : [];
  if (!always) return [yes("approve once"), ...detours, reject];
  const grants = always.grants.map((grant) => ({ ...grant, scope: "run" as const }));
  const personal = otherOffers.find(({ isPersonalCopy }) => isPersonalCopy);
  const allowance = oneLine(allowanceOf(always), 1000);
  return [
    yes("approve once"),
    {
      words: ["s", "session"],
      label: `for this run: allows ${allowance}`,
      answer: { choice: "always", grants },
    },
    {
      words: ["a", "always"],
      label: `always: allows the same, and saves ${savingOf(always, ruleInBrief)}`,
      answer: { choice: "always" },
    },
    ...(personal ? [onlyForMe(personal)] : []),
    ...detours,
    reject,
  ];
}

function onlyForMe({ grants }: Offer): Choice {
  const label = "always, but only for me: saves the same outside the repository";
  return { words: ["i", "personal"], label, answer: { choice: "always", grants } };
}
