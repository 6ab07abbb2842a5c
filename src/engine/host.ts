import type { Problems } from "../agent/agent";
import type { BackendHost } from "../approvers/backends";
import type { ProjectLocation } from "../config/files";
import type { SettingsHost } from "../config/layers";
import type { Approver } from "../gate/approver";
import type { Tool } from "../gate/tool";
import type { SignInStore } from "../tools/mcp/sign-in-store";
import type { Documents } from "../workspace/documents";

/** What a front end brings. */
export interface Host extends BackendHost {
  readonly roots: readonly string[];
  readonly settings: SettingsHost;
  readonly surface?: ProjectLocation["surface"];
  readonly documents: Documents;
  readonly approver: Approver;
  /** The path of the `rg` program. */
  readonly ripgrep: string;
  /** Tools of the front end's own, beside the built-in ones. */
  readonly tools?: readonly Tool[];
  /** A person can write the next message, so the agent may end a turn with a question. */
  readonly takesFollowUps?: boolean;
  /** Where sign-ins to MCP servers are kept, if not in a file of the store. */
  readonly signIns?: SignInStore;
  /** Only allowed reads run, and nothing is asked. */
  readonly dryRun?: boolean;
  watchProblems?(): Problems;
}
