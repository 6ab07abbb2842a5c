import { hunkLines } from "../workspace/unified-diff";
import type { ApprovalRequest, Approver } from "../gate/approver";
import { secretsIn } from "../policy/secret-text";
import { MAY_HIDE_CODE, mayBeCode } from "./masking";

/** Masks each text in plain data. */
export function maskedAll<Value>(value: Value, mask: (text: string) => string): Value {
  if (typeof value === "string") return mask(value) as Value;
  if (Array.isArray(value)) return value.map((item: unknown) => maskedAll(item, mask)) as Value;
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, maskedAll(item, mask)])) as Value;
}

export function askMasked(front: Approver, mask: (text: string) => string): Approver["ask"] {
  return async (request, settled) => {
    const answer = await front.ask(presented(request, mask), settled);
    if (answer.choice === "once" && answer.bring) {
      const named = new Set(answer.bring);
      const paths = request.changes?.files.map(({ path }) => path);
      return { ...answer, bring: paths?.filter((path) => named.has(path) || named.has(mask(path))) };
    }
    if (answer.choice !== "always" || !answer.grants) return answer;
    // The front end has only masked grants, so all that it can choose is where they hold.
    const { grants } = answer;
    return {
      ...answer,
      grants: request.verdict.grants.flatMap((own, at) => (grants[at] ? { ...own, scope: grants[at].scope } : [])),
    };
  };
}

/** Whether a mask covers changed lines that may be code. */
function masksCode({ changes }: ApprovalRequest): boolean {
  return (changes?.files ?? []).some((file) => {
    const hidden = secretsIn(file.after ?? "").filter(mayBeCode);
    const added = hidden.length > 0 ? hunkLines(file).filter((line) => /^\+\s*\S/.test(line)) : [];
    return added.some((line) => hidden.some((secret) => line.includes(secret) || secret.includes(line.slice(1))));
  });
}

/** A request that is fit for an audience. It cannot be edited, or the masks would be written. */
function presented(request: ApprovalRequest, mask: (text: string) => string): ApprovalRequest {
  const { changes, attachment, ...masked } = maskedAll(request, mask);
  const { policy = { name: "Presentation", hidesCode: false } } = masked;
  return {
    ...masked,
    ...(masksCode(request) && { policy: { ...policy, message: `${MAY_HIDE_CODE} ${policy.message ?? ""}`.trim() } }),
    id: request.id,
    changes: changes && { files: changes.files.map((file) => ({ ...file, editable: false })) },
    attachment: attachment && { ...attachment, editable: false },
    // A masked rule must not be saved. Approve always saves the verdict's own.
    otherOffers: [],
    offerFor: () => ({ problem: "Rules cannot be typed during a presentation." }),
  };
}
