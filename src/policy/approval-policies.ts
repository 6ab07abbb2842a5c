import type { Effect } from "./effects";
import { toolsMeant } from "./near-names";
import { toolName } from "./rule";
import { WRITING_TOOLS } from "./tool-names";
import { fitsWildcards } from "./words";

export interface ApprovalPolicy {
  readonly name: string;
  readonly required_tools?: readonly string[];
  readonly required_apps?: readonly string[];
  readonly approval_message?: string;
  readonly show_code_preview?: boolean;
  /** Seconds. */
  readonly auto_approve_after?: number;
  readonly priority?: number;
  /** The file or setting that holds it. */
  readonly source?: string;
}

/** The tools whose work an effect does, whichever tool has it. */
function toolsLike(effect: Effect): readonly string[] {
  switch (effect.kind) {
    case "read":
      return effect.label
        ? []
        : effect.namesOnly
          ? ["list_files", "glob"]
          : effect.tree
            ? ["read_file", "grep"]
            : ["read_file"];
    case "write":
      return WRITING_TOOLS;
    case "delete":
      return ["delete_file"];
    case "fetch":
    case "send":
      return ["web_fetch"];
    case "run":
      return /^(mv|move-item)$/.test(effect.bareWords[0]!)
        ? ["move_file"]
        : /^(cp|copy-item)$/.test(effect.bareWords[0]!)
          ? ["copy_file"]
          : [];
    default:
      return [];
  }
}

/** The policy that wins comes first: the highest priority, and on a tie the stricter. */
export function byRank(a: ApprovalPolicy, b: ApprovalPolicy): number {
  const patience = ({ auto_approve_after: wait = Number.MAX_SAFE_INTEGER }: ApprovalPolicy): number => wait;
  const hides = ({ show_code_preview: shows }: ApprovalPolicy): number => Number(shows === false);
  return (
    (b.priority ?? 0) - (a.priority ?? 0) ||
    patience(b) - patience(a) ||
    hides(a) - hides(b) ||
    a.name.localeCompare(b.name)
  );
}

export class ApprovalPolicies {
  private readonly ranked: readonly (ApprovalPolicy & { tools: string[] })[];

  constructor(policies: readonly ApprovalPolicy[]) {
    this.ranked = policies
      .map((policy) => ({
        ...policy,
        tools: [
          ...(policy.required_tools ?? []).map(toolName).flatMap((name) => [name, ...toolsMeant(name)]),
          ...(policy.required_apps ?? []).map((app) => `${app.toLowerCase()}_*`),
        ],
      }))
      .sort(byRank);
  }

  /** A policy on a file tool also catches the same effect where a command, or a patch, has it. */
  matching(tool: string, effect: Effect, builtIn = tool): ApprovalPolicy | undefined {
    if (this.ranked.length === 0) return undefined;
    const like =
      builtIn === "execute_command" || (builtIn === "apply_patch" && effect.kind !== "read") ? toolsLike(effect) : [];
    const names = [tool.toLowerCase(), builtIn.toLowerCase(), ...like];
    const app = effect.kind === "tool" ? effect.app?.toLowerCase() : undefined;
    return this.ranked.find(
      ({ tools, required_apps: apps = [] }) =>
        tools.some((pattern) => names.some((name) => fitsWildcards(pattern, name, "*"))) ||
        (app !== undefined && apps.some((pattern) => fitsWildcards(pattern.toLowerCase(), app, "*"))),
    );
  }
}
