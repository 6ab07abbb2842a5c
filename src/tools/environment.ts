import * as z from "zod";
import type { Documents } from "../workspace/documents";
import { nativePath } from "../paths/platform";

export interface ToolEnvironment {
  /** Relative paths start at the first. */
  readonly roots: readonly string[];
  readonly home: string;
  readonly documents: Documents;
  /** The path of `rg`. */
  readonly ripgrep: string;
  /** Assent's own stored data. */
  readonly store: string;
  /** Whether commands can be rehearsed. */
  readonly hasSandbox: boolean;
  /** How much one contained command may write to the workspace, if not the usual 8 GiB. */
  readonly maxWrittenBytes?: number;
  /** Aborts when the conversation is stopped or closed. What outlives a call ends then. */
  readonly lifetime: AbortSignal;
}

export function pathArgument(what: string): z.ZodString {
  return z.string().describe(`${what}: absolute, or relative to the first workspace folder.`);
}

/** The same path that the checker judged. */
export function locate({ roots: [base], home }: ToolEnvironment, spelled = "."): string {
  if (base === undefined) throw new Error("No folder is open.");
  return nativePath(spelled, base, home);
}
