import { prettifyError, safeParse } from "zod";
import type { Action, Admitted, ProposedEdits, Submission } from "../gate/action";
import { isFile, type Effect } from "../policy/effects";
import { TextNotFound } from "../workspace/near-miss";
import { messageOf } from "../base/errors";
import type { FailedEdit } from "../gate/approver";
import type { Gate } from "../gate/gate";
import { failure, type Outcome } from "../gate/outcome";
import { callOf, type FileTool, type Tool } from "../gate/tool";

export interface ToolUse {
  readonly id: string;
  readonly tool: Tool;
  readonly input: unknown;
}

interface Options extends Pick<Action, "onOutput" | "onDropped" | "failedEdits"> {
  /** What these edits were made from, where they were first proposed before a restart. */
  readonly base?: string;
}

/** Takes one call of a tool through the gate, or the calls of file tools that are to be reviewed together. */
export async function useTools(gate: Gate, uses: readonly ToolUse[], options: Options = {}): Promise<Outcome[]> {
  const invalid = new Map<string, Outcome>();
  const submissions = uses.flatMap(({ id, tool, input }): Submission[] => {
    const parsed = safeParse(tool.schema, input);
    if (parsed.success) return [{ id, call: callOf(tool, parsed.data) }];
    invalid.set(id, failure(`Invalid arguments:\n${prettifyError(parsed.error)}`));
    return [];
  });
  const stageAll = async (admitted: readonly Admitted[]): Promise<ProposedEdits> => {
    const effects = admitted.flatMap(({ verdict }) => verdict.effects);
    const stage = gate.workspace.stage(gate.secrets.restore, effects);
    const failures = new Map<string, unknown>();
    for (const { id, call } of admitted) {
      const tool = uses.find((use) => use.id === id)!.tool as FileTool;
      await stage
        .attempt(id, () => tool.stage(call.args, stage))
        .catch((error: unknown) => failures.set(id, withNearest(error, gate, effects)));
    }
    return { proposal: stage, failures, isStale: options.base !== undefined && options.base !== stage.base };
  };
  const { tool } = uses[0]!;
  const prepare: Action["prepare"] = "stage" in tool ? stageAll : ([only]) => tool.prepare(only!.call.args);
  const unusable = uses
    .filter(({ id }) => invalid.has(id))
    .map(({ tool, input }) => unmadeEdit(tool.name, input, "failed"));
  const failedEdits = [...(options.failedEdits ?? []), ...unusable];
  const { onOutput, onDropped } = options;
  for (const [id, outcome] of invalid) onDropped?.(id, outcome);
  const outcomes = await gate.pass({ submissions, failedEdits, prepare, onOutput, onDropped });
  return uses.map(({ id }) => invalid.get(id) ?? outcomes.get(id)!);
}

export function unmadeEdit(tool: string, input: unknown, status: FailedEdit["status"]): FailedEdit {
  const { path } = (input ?? {}) as { path?: unknown };
  return { tool, paths: typeof path === "string" ? [path] : [], status };
}

/** An edit fails before anyone has approved it, so it quotes only where the agent may read all of its turn's files unasked. */
function withNearest(error: unknown, gate: Gate, effects: readonly Effect[]): unknown {
  const nearest = [error, (error as Error).cause].find((each) => each instanceof TextNotFound)?.nearest;
  if (!nearest || !effects.filter(isFile).every(({ path }) => gate.mayRead(path.spelled))) return error;
  return new Error(`${messageOf(error)}\n${nearest}`, { cause: error });
}
