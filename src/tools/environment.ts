import * as z from "zod";
import type { Workspace } from "../workspace/workspace";
import type { Jobs } from "./shell/jobs";
import type { RunSandbox } from "./shell/run-sandbox";

export interface ToolEnvironment {
  readonly workspace: Workspace;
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
