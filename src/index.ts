export { createChecker, type Checker, type CheckerOptions } from "./check/checker";
export type { Effect, FilePath, ToolCall } from "./policy/effects";
export type { Mode } from "./policy/modes";
export type { Risk } from "./policy/risk";
export type { RuleEntry } from "./policy/rule";
export type { Decision, Grant, Reason, Verdict } from "./policy/verdict";
