import type { RunResult, Task } from "../agent/events";
import { runAgent } from "../agent/loop";
import type { RunPolicy } from "../config/run-policy";
import { Gate } from "../gate/gate";
import { builtInTools } from "../tools/built-in";
import type { Host, RunOptions } from "./assent";

export function run(task: Task, host: Host, policy: RunPolicy, options: RunOptions): Promise<RunResult> {
  const { roots, documents, ripgrep, approver } = host;
  return runAgent({
    ...options,
    task: withReadableContext(task, policy, options),
    roots,
    tools: builtInTools({ roots, home: policy.live.workspace.home, documents, ripgrep }),
    gate: new Gate(policy, approver, options.signal),
  });
}

/** A selection reaches the model only where the agent could read that file unasked. */
function withReadableContext(task: Task, policy: RunPolicy, { onEvent }: RunOptions): Task {
  if (!task.activeFile?.selection) return task;
  const { path } = task.activeFile;
  const { decision, reasons } = policy.check({ tool: "read_file", args: { path } });
  if (decision === "allow") return task;
  onEvent({ type: "notice", text: `The selection was not sent to the model: ${reasons[0]?.because}.` });
  return { ...task, activeFile: { path } };
}
