/** One line of a draft's report. This file imports nothing, so that the conversation's page can use it. */
export interface Fact {
  /** A codicon's name. */
  readonly icon: string;
  readonly tone?: "good" | "warning" | "bad";
  /** Assent's own words, which lead. */
  readonly label?: string;
  /** Untrusted. */
  readonly text: string;
}
