import type { RunEvent, Task } from "../../../src/agent/events";
import { runAgent } from "../../../src/agent/loop";
import { utf8Documents } from "../../../src/changes/utf8-documents";
import { RunPolicy } from "../../../src/config/run-policy";
import type { Approver } from "../../../src/gate/approver";
import { Gate } from "../../../src/gate/gate";
import type { Message, Model } from "../../../src/models/model";
import { builtInTools } from "../../../src/tools/built-in";
import { Project } from "../project";

interface Options extends Partial<Approver> {
  project?: Project;
  task?: Task;
  messages?: Message[];
}

/** Runs the loop with the real gate and tools. Every request is approved, unless `ask` is given. */
export function startAgent(model: Model, options: Options = {}) {
  const { project = new Project(), task = { text: "Do it." }, messages = [], drafts } = options;
  const { ask = async () => ({ choice: "once" as const }) } = options;
  const roots = [project.root];
  const events: RunEvent[] = [];
  const stop = new AbortController();
  const result = runAgent({
    task,
    roots,
    model,
    messages,
    tools: builtInTools({ roots, home: project.home.root, documents: utf8Documents, ripgrep: "rg" }),
    gate: new Gate(new RunPolicy(project.policy()), { ask, drafts }, stop.signal),
    signal: stop.signal,
    onEvent: (event) => events.push(event),
  });
  const statuses = () => events.flatMap((event) => (event.type === "outcome" ? [event.outcome.status] : []));
  const texts = () => events.flatMap((event) => (event.type === "text" ? [event.text] : []));
  return { result, project, events, messages, stop, statuses, texts };
}
