import type { Answer, Approver } from "../gate/approver";

/**
 * Once the reviewer has passed a request on, all that can answer before the person does is its denial's timer.
 * A held clock stops that too. `overseenBy` puts the backends around the front end's approver.
 */
export function withHeldDenial<Overseen extends { approver: Approver }>(
  local: Approver,
  overseenBy: (local: Approver) => Overseen,
  hasReviewer: () => boolean,
): Overseen {
  const answers = new WeakMap<AbortSignal, Promise<Answer>>();
  const overseen = overseenBy(
    askingWith(local, (request, settled) => {
      const answer = local.ask(request, settled);
      answers.set(settled, answer);
      return answer;
    }),
  );
  const approver = askingWith(overseen.approver, async (request, settled) => {
    const isReviewed = hasReviewer();
    const answer = await overseen.approver.ask(request, settled);
    return isReviewed && request.clock?.wasHeld() ? (answers.get(settled) ?? answer) : answer;
  });
  return { ...overseen, approver };
}

function askingWith(approver: Approver, ask: Approver["ask"]): Approver {
  return {
    get isAbsent() {
      return approver.isAbsent;
    },
    ask,
    drafts: approver.drafts?.bind(approver),
    warn: approver.warn?.bind(approver),
  };
}
