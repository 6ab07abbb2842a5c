import type { BackEnd } from "../policy/modes";

/** The files of a run that has a draft, as a decision must see them. Paths are real, and named as inside the sandbox. */
export interface DraftView {
  /** All that the run writes to the workspace stays in the draft until its review. Not so with `contain`. */
  readonly holdsAll: boolean;
  readonly backEnd: BackEnd;
  /** Where it is a plain copy: each folder of the workspace, and where commands find the copy of it. */
  readonly copies: readonly { readonly root: string; readonly base: string }[];
  /** Whether background jobs run in the sandbox, so that loopback addresses may mean one of them. */
  hasJobs(): boolean;
  /** Whether the run has a file or folder of its own at this path, directly in `/tmp`. */
  hasTemporary(path: string): boolean;
  /** Where this process can look at the path, without following a link at its end. The same path for the host's own. */
  reach(path: string): string;
}

/** What it takes to follow a path in a draft. */
export type DraftFiles = Pick<DraftView, "holdsAll" | "copies" | "reach">;
