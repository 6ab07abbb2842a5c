// Parts of a request's description. This file imports nothing, so that the pages can use it.

export interface LineCounts {
  readonly added: number;
  readonly removed: number;
}

export interface CodePart {
  readonly text: string;
  /** It needs consent. */
  readonly isMarked: boolean;
}

/** What will happen, said once. All its text is untrusted. */
export interface Headline {
  /** Such as "Edit cart.js" or "Run a command". */
  readonly title: string;
  readonly counts?: LineCounts;
  /** The command, path or address, where the title does not name it. Whole, and so of any length. */
  readonly code: readonly CodePart[];
}

export interface Consequence {
  readonly topic: "undo" | "network";
  /** `unknown` promises nothing either way. */
  readonly level: "safe" | "unknown" | "caution";
  /** A sentence without its full stop. A host in it is untrusted. */
  readonly text: string;
}
