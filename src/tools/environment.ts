import * as z from "zod";
import type { Documents } from "../workspace/documents";
import { nativePath } from "../paths/platform";
import type { Jobs } from "./shell/jobs";
import type { RunSandbox } from "./shell/run-sandbox";

export interface ToolEnvironment {
  /** Relative paths start at the first. */
  readonly roots: readonly string[];
  readonly home: string;
  readonly documents: Documents;
  /** The path of `rg`. */
  readonly ripgrep: string;
  /** Assent's own stored data. */
  readonly store: string;
  readonly jobs: Jobs;
  /** Where commands can run contained. */
  readonly sandbox?: RunSandbox;
}

export function pathArgument(what: string): z.ZodString {
  return z.string().describe(`${what}: absolute, or relative to the first workspace folder.`);
}

/** The same path that the checker judged. */
export function locate({ roots: [base], home }: ToolEnvironment, spelled = "."): string {
  if (base === undefined) throw new Error("No folder is open.");
  return nativePath(spelled, base, home);
}
