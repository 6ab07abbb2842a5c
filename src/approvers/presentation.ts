import type { ApprovalRequest } from "../gate/approver";

/** Masks each text in plain data. */
export function maskedAll<Value>(value: Value, mask: (text: string) => string): Value {
  if (typeof value === "string") return mask(value) as Value;
  if (Array.isArray(value)) return value.map((item: unknown) => maskedAll(item, mask)) as Value;
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, maskedAll(item, mask)])) as Value;
}

/** A request that is fit for an audience. It cannot be edited, or the masks would be written. */
export function presented(request: ApprovalRequest, mask: (text: string) => string): ApprovalRequest {
  const { changes, attachment, ...masked } = maskedAll(request, mask);
  return {
    ...masked,
    id: request.id,
    changes: changes && { files: changes.files.map((file) => ({ ...file, editable: false })) },
    attachment: attachment && { ...attachment, editable: false },
    // A masked rule must not be saved. Approve always saves the verdict's own.
    otherOffers: [],
    offerFor: () => ({ problem: "Rules cannot be typed during a presentation." }),
  };
}
