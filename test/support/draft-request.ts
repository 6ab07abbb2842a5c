import path from "node:path";
import type { ApprovalRequest } from "../../src/gate/approver";
import type { FileChange } from "../../src/workspace/change-set";
import type { DraftReport } from "../../src/workspace/draft/report";

export const ROOT = path.resolve("/project");

const FILES: FileChange[] = [
  { path: path.join(ROOT, "a.ts"), before: "one\ntwo\nthree\n", after: "one\n2\nthree\n", editable: true },
  { path: path.join(ROOT, "b.ts"), before: undefined, after: "fresh\n", editable: true },
  {
    path: path.join(ROOT, "dist"),
    before: undefined,
    after: "12 files\n",
    note: "12 files",
    editable: false,
    isOptional: true,
  },
];

/** A draft's review, for tests of how one is shown. */
export function draftRequest(report: Partial<DraftReport> = {}, files = FILES): ApprovalRequest {
  const call = { tool: "apply_draft", args: {} };
  return {
    id: "request",
    run: "run",
    kind: "call",
    callIds: ["call"],
    calls: [call],
    call,
    verdict: { decision: "ask", risk: "high", effects: [], reasons: [], always: [], grants: [] },
    changes: { files },
    draft: {
      id: "run",
      commits: [{ repository: ROOT, hash: "1a2b3c4d5e6f", subject: "Add a parser" }],
      checks: [{ command: "npm test", exitCode: 0, isOutdated: false }],
      conflicts: [],
      leftOut: [],
      notes: [],
      bytes: 12e6,
      ...report,
    },
    otherOffers: [],
    offerFor: () => ({ problem: "No rule covers a draft." }),
  };
}
