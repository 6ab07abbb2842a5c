import type { ChangeSet } from "../change-set";

/** What a reviewer should know of a draft, beside its changes to files. */
export interface DraftReport {
  /** That of its run. */
  readonly id: string;
  /** Oldest first. */
  readonly commits: readonly DraftCommit[];
  /** The last run of each test, build, lint or type check, oldest first. */
  readonly checks: readonly DraftCheck[];
  /** The files whose changes overlap with what the person did meanwhile. */
  readonly conflicts: readonly string[];
  /** The files that the reviewer unticked in the review before this one. */
  readonly leftOut: readonly string[];
  /** Whole sentences, such as that dependencies need installing. */
  readonly notes: readonly string[];
  /** Its disk use. */
  readonly bytes: number;
  /** From the second review on: how the files have changed since the one before. */
  readonly sinceLastLook?: ChangeSet;
}

export interface DraftCommit {
  /** The top folder of its repository. */
  readonly repository: string;
  readonly hash: string;
  readonly subject: string;
}

export interface DraftCheck {
  readonly command: string;
  /** Left out where it was stopped or timed out. */
  readonly exitCode?: number | string;
  /** The line went on after the check, as into `| tail`, so the exit code may be another command's. */
  readonly isMasked?: boolean;
  /** Files of the draft were changed after it. */
  readonly isOutdated: boolean;
}

/** A stored draft that has something to review. */
export interface DraftSummary {
  readonly id: string;
  /** Its run's task. */
  readonly title: string;
  /** When it was last worked on. */
  readonly at: number;
  /** How many project files it changes, and how many git-ignored files or folders. */
  readonly files: number;
  readonly outputs: number;
  readonly hasCommits?: boolean;
  /** The agent stashed work, which comes along only once the agent has restored it. */
  readonly hasStash?: boolean;
  readonly bytes: number;
  /** Another process has it open, so it can be read here but not applied or discarded. */
  readonly isInUse: boolean;
}

/** How a draft stands when its run's turn is over. */
export interface DraftResult {
  readonly id: string;
  readonly status: "applied" | "waiting" | "discarded";
  /** Why it still waits, where an Apply met conflicts. */
  readonly conflicts?: readonly string[];
}
