import type { RunResult, Task } from "../agent/events";
import { runAgent } from "../agent/loop";
import type { LivePolicy } from "../config/live-policy";
import { RunPolicy } from "../config/run-policy";
import { Gate } from "../gate/gate";
import type { Tool } from "../gate/tool";
import { parseRule } from "../policy/rule";
import { fitsWildcards } from "../policy/words";
import { builtInTools } from "../tools/built-in";
import type { Host, RunOptions } from "./assent";

export function run(task: Task, host: Host, live: LivePolicy, options: RunOptions): Promise<RunResult> {
  const policy = new RunPolicy(live);
  const { roots, documents, ripgrep, approver } = host;
  const tools = builtInTools({ roots, home: policy.live.workspace.home, documents, ripgrep });
  for (const warning of idleRestrictions(policy, tools)) approver.warn?.(warning);
  return runAgent({
    ...options,
    task: withReadableContext(task, policy, options),
    roots,
    tools,
    gate: new Gate(policy, approver, options.signal),
  }).finally(() => policy.dispose());
}

/** A bare word is a tool's name, which is easy to take for a program's or a folder's. */
function idleRestrictions({ live }: RunPolicy, tools: readonly Tool[]): string[] {
  return live.entries.flatMap(({ setting, value, source }) => {
    const rule = setting === "ask" || setting === "deny" ? parseRule(value) : undefined;
    if (rule?.kind !== "tool" || tools.some(({ name }) => fitsWildcards(rule.name, name.toLowerCase(), "*"))) return [];
    const hint = `For a program write run(${value} *), and for a path read(${value}).`;
    return `The ${setting} rule "${value}" in ${source} names no tool of this run, so it stops nothing. ${hint}`;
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
