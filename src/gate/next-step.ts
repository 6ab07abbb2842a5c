import { onlyLooks } from "../policy/effects";
import type { Mode } from "../policy/modes";
import type { Verdict } from "../policy/verdict";
import type { Uncovered } from "../workspace/journal";
import type { Answer } from "./approver";
import { withUncovered } from "./beyond-undo";
import { deadlineFor, type Deadline } from "./deadlines";
import { asksNoMore, combined, deferred, insisted, onlyReads, sameFiles, tightened } from "./verdicts";

const LOSS = "text that was meant to stay may be lost";
const LOSS_UNATTENDED = "only a person may approve that; give the whole text, or edit only the lines that change";

/** What is known so far of calls on their way to one decision. Each list of verdicts has one for each call. */
export interface Facts {
  /** The verdicts from which the changes were prepared, if there are changes. */
  readonly preparedFrom?: readonly Verdict[];
  /** It is reviewed even where rules allow it. */
  readonly isAlwaysAsked?: boolean;
  /** It is a draft's review, which the reviewer model may answer too. */
  readonly isDraft?: boolean;
  /** Why the git that it may start on the host could be misled by a draft. */
  readonly gitRisk?: string;
  /** It can run in the sandbox, which asks about each use of the host when it happens. */
  readonly mayDefer?: boolean;
  /** How an edit seems to leave text out. */
  readonly omission?: string;
  /** The latest verdicts of policy, and whether nothing was waited for since. */
  readonly checked: readonly Verdict[];
  readonly isFresh: boolean;
  /** Set once the guardrails were checked. */
  readonly screened?: { readonly objection?: string };
  /** Set once undo has looked at the files for this verdict, until the next question. */
  readonly surveyed?: Verdict;
  /** What undo could not take back, and the person must agree to. */
  readonly uncovered?: readonly Uncovered[];
  /** The verdicts that were last shown, and what was said to them. */
  readonly asked?: { readonly verdicts: readonly Verdict[]; readonly answer?: Answer };
  readonly hasNotedScripts?: boolean;
}

/** How the run stands now. */
export interface Situation {
  readonly mode: Mode;
  readonly nobodyAnswers: boolean;
  readonly isDryRun: boolean;
  readonly areSettingsBroken: boolean;
  /** Seconds until a request is rejected, or 0. */
  readonly timeout: number;
  readonly mayCountDown: boolean;
}

export type Step =
  | { readonly kind: "check" | "awaitSettings" | "screen" | "survey" }
  | { readonly kind: "noteScripts"; readonly reviewed: Verdict | undefined }
  | { readonly kind: "ask"; readonly deadline: Deadline | undefined }
  | Conclusion;

export interface Conclusion {
  readonly kind: "allowed" | "approved" | "contained" | "denied" | "rejected" | "unanswered" | "dryRun" | "pathMoved";
}

/** Files, rules and the mode may change during each wait, so nothing is asked or concluded on an old verdict. */
export function nextStep(facts: Facts, situation: Situation): Step {
  if (facts.asked?.answer?.choice === "reject") return { kind: facts.asked.answer.isFault ? "unanswered" : "rejected" };
  const step = stepByVerdict(facts, situation);
  const isPreparation = step.kind === "screen" || step.kind === "survey" || step.kind === "noteScripts";
  return facts.isFresh || isPreparation ? step : { kind: "check" };
}

function stepByVerdict(facts: Facts, situation: Situation): Step {
  const { preparedFrom, screened, surveyed, asked, hasNotedScripts } = facts;
  const verdict = combined(verdictsOf(facts, situation));
  // Failing now would lose the review, for what is most often a slip in typing a rule.
  if (situation.areSettingsBroken && !situation.nobodyAnswers) return { kind: "awaitSettings" };
  if (verdict.decision === "deny") return { kind: "denied" };
  if (situation.isDryRun && !(verdict.decision === "allow" && verdict.effects.every(onlyLooks)))
    return { kind: "dryRun" };
  if (preparedFrom && !sameFiles(combined(preparedFrom), verdict)) return { kind: "pathMoved" };
  if (!screened && !verdict.effects.every(onlyReads)) return { kind: "screen" };
  if (verdict.decision === "contain") return { kind: "contained" };
  if (!surveyed || !sameFiles(surveyed, verdict)) return { kind: "survey" };

  const approved = asked?.answer && combined(asked.verdicts);
  if (verdict.decision === "allow" || (approved && asksNoMore(verdict, approved, asked.answer?.unseen))) {
    // What a countdown or a model approved, no person has seen.
    if (!hasNotedScripts) return { kind: "noteScripts", reviewed: asked?.answer?.unseen ? undefined : approved };
    return { kind: approved ? "approved" : "allowed" };
  }
  const deadline = deadlineFor(verdict, situation.timeout, situation.mayCountDown);
  return situation.nobodyAnswers && deadline?.choice !== "once" ? { kind: "unanswered" } : { kind: "ask", deadline };
}

export function mayAsk({ mode, nobodyAnswers }: Situation): boolean {
  return mode !== "dont_ask" && mode !== "bypass_permissions" && !nobodyAnswers;
}

/** Policy's verdicts, made stricter by what policy cannot know. Of these, only a guardrail holds in bypass mode. */
export function verdictsOf(facts: Facts, situation: Situation): Verdict[] {
  const { isAlwaysAsked, isDraft, gitRisk, omission, uncovered = [], screened: { objection } = {} } = facts;
  const byMode = situation.mode === "dont_ask" ? "deny" : "ask";
  const byPresence = mayAsk(situation) ? "ask" : "deny";
  return facts.checked.map((checked) => {
    let verdict = checked.asksLater && mayAsk(situation) && facts.mayDefer && !objection ? deferred(checked) : checked;
    if (situation.mode !== "bypass_permissions") {
      if (isAlwaysAsked) verdict = insisted(verdict, byMode, isDraft);
      if (gitRisk) verdict = tightened(verdict, gitRisk, byMode, "may run git outside the sandbox");
      verdict = withUncovered(verdict, uncovered, byMode);
      if (omission) verdict = tightened(verdict, mayAsk(situation) ? LOSS : LOSS_UNATTENDED, byPresence, omission);
    }
    return objection === undefined ? verdict : tightened(verdict, objection, byPresence);
  });
}
