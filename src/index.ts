import type { Assent, AssentOptions } from "./library/api";

export { createChecker, type Checker, type CheckerOptions } from "./check/checker";
export type * from "./library/api";
export type { Config, Policy } from "./library/config";
export type { Answer, ApprovalRequest } from "./gate/approver";
export type { ChangeSet, FileChange } from "./workspace/change-set";
export type { DraftCheck, DraftCommit, DraftReport, DraftResult, DraftSummary } from "./workspace/draft/report";
export type { Effect, FilePath, ToolCall } from "./policy/effects";
export type { Mode } from "./policy/modes";
export type { Risk } from "./policy/risk";
export type { RuleEntry } from "./policy/rule";
export type { Decision, Grant, Reason, Verdict } from "./policy/verdict";

/** Gates a program's own tools and runs agents. Rejects where an option or the configuration is wrong. */
export async function createAssent(options?: AssentOptions): Promise<Assent> {
  return (await import("./library/library")).openLibrary(options);
}
