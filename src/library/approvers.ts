import type { Answer, ApprovalRequest, Approver } from "../gate/approver";
import { messageOf } from "../base/errors";
import { nobody } from "../approvers/combinations";
import type { ApprovalCallback, Approver as GivenApprover, Reply } from "./api";

export const BY = "the program's approver";

export const warnProcess = (message: string): void => process.emitWarning(message, "AssentWarning");

export const NOBODY = nobody(warnProcess);

/** A program's callback or approver, made safe for the gate: it never throws, and cannot change the call. */
export function approverOf(given: GivenApprover | ApprovalCallback): Approver {
  if (typeof given !== "function" && typeof (given as Partial<Approver> | null)?.ask !== "function")
    throw new TypeError("An approver is a function, or an object with an ask method.");
  const own: Omit<GivenApprover, "ask"> & { ask: ApprovalCallback } =
    typeof given === "function" ? { ask: given } : given;
  return {
    isAbsent: own.isAbsent,
    edits: own.drafts?.bind(own),
    concluded: own.concluded?.bind(own),
    warn: own.warn?.bind(own),
    async ask(request, settled) {
      try {
        const calls = request.calls.map((call) => ({ ...call, args: structuredClone(call.args) }));
        const reply = await own.ask({ ...request, calls, call: calls[0]! }, settled);
        return { ...answerOf(reply, request), ownsEdits: own.drafts !== undefined };
      } catch (error) {
        return { choice: "reject", by: `${BY}, which failed with “${messageOf(error)}”`, unseen: true };
      }
    },
  };
}

/** The gate rejects whatever has no known choice. */
function answerOf(reply: Reply, { kind }: ApprovalRequest): Answer {
  const answer = typeof reply === "boolean" ? ({ choice: reply ? "once" : "reject" } as const) : reply;
  // Unless told otherwise, a script definition that a program approved is one that no person has reviewed.
  return { by: BY, unseen: kind === "call", ...answer };
}

/**
 * Another extension's approver may reject anything. Its approval counts where `mayApprove` says so, and only once;
 * elsewhere it passes the request on to the user.
 */
export function beforeUser(
  extension: Approver,
  user: Approver,
  mayApprove: (request: ApprovalRequest) => boolean,
): Approver {
  return {
    edits: user.edits?.bind(user),
    concluded: user.concluded?.bind(user),
    warn: user.warn?.bind(user),
    async ask(request, settled) {
      // A countdown must not run out where the user cannot see it.
      const shown = request.deadline?.choice === "once" ? user.ask(request, settled) : undefined;
      const own = extension.isAbsent ? NOBODY.ask(request, settled) : extension.ask(request, settled);
      if (shown) return Promise.race([shown, own.then((answer) => (approves(answer) ? shown : answer))]);
      const answer = await own;
      if (!approves(answer)) return answer;
      settled.throwIfAborted();
      if (mayApprove(request)) return { choice: "once", by: "an extension", unseen: true };
      return user.ask(request, settled);
    },
  };
}

function approves({ choice }: Answer): boolean {
  return choice === "once" || choice === "always";
}
