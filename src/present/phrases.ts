import type { ApprovalRequest } from "../gate/approver";
import { outputOf } from "./wording";

const FILE_VERB = /^(?:reads|edits|creates|writes|overwrites|deletes|moves)(?= )/;
/** The last such line is Assent's own. Notes for the model may follow it. */
const EXIT_CODE = /^(.*)\n\[Exit code (\S+)\](?=\n|$)/s;

/** Says each verb once: "edits a", "edits b" and "edits c" become "edits a, b and c". */
export function grouped(actions: readonly string[]): string[] {
  const groups = new Map<string, string[]>();
  for (const action of actions) {
    const verb = FILE_VERB.exec(action)?.[0] ?? action;
    const group = groups.get(verb);
    if (group) group.push(verb === action ? action : action.slice(verb.length + 1));
    else groups.set(verb, [action]);
  }
  return [...groups.values()].map((group) =>
    group.length === 1 ? group[0]! : `${group.slice(0, -1).join(", ")} and ${group.at(-1)}`,
  );
}

export interface CommandResult {
  readonly printed: string;
  /** Only where the command failed. */
  readonly exitCode?: string;
  readonly notes: string;
}

/** Takes apart what the model is told of a command. */
export function commandResult(text: string): CommandResult {
  const [whole, printed = text, code] = EXIT_CODE.exec(text) ?? [text];
  return {
    printed: printed === "[No output.]" ? "" : printed.trimEnd(),
    exitCode: code === "0" ? undefined : code,
    notes: text.slice(whole.length),
  };
}

/** Where a request is about what a contained command did. */
export function rehearsalOf(request: ApprovalRequest): CommandResult | undefined {
  const output = outputOf(request);
  return output === undefined ? undefined : commandResult(output);
}
