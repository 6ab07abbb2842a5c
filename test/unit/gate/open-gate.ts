import { rgPath } from "@vscode/ripgrep";
import { Journal } from "../../../src/workspace/journal";
import { utf8Documents } from "../../../src/workspace/utf8-documents";
import { RunPolicy } from "../../../src/config/run-policy";
import type { Approver } from "../../../src/gate/approver";
import { Gate, type GateOptions } from "../../../src/gate/gate";
import type { DecisionRecord } from "../../../src/gate/recorder";
import type { Outcome, Tool } from "../../../src/gate/tool";
import { builtInTools, type ToolEnvironment } from "../../../src/tools/built-in";
import type { Project } from "../project";

/** The real gate and built-in tools of a project, outside any run. `tools` may be added to. */
export function openGate(
  project: Project,
  approver: Approver,
  changes: Partial<ToolEnvironment> = {},
  options: Partial<GateOptions> = {},
) {
  const stop = new AbortController();
  const { signal } = stop;
  const environment = {
    roots: [project.root],
    home: project.home.root,
    store: project.home.path(".assent"),
    hasSandbox: false,
    documents: utf8Documents,
    ripgrep: rgPath,
    lifetime: signal,
    ...changes,
  };
  const { roots, documents } = environment;
  const policy = project.policy();
  const journal = new Journal({ folder: project.home.path(".assent/journal"), run: "run", roots, documents });
  const ledger = { waiting() {}, starting() {} };
  const runPolicy = new RunPolicy(policy);
  runPolicy.useSandbox(environment.hasSandbox);
  const decided: DecisionRecord[] = [];
  const record = (each: DecisionRecord) => void decided.push(each);
  const gate = new Gate({
    run: "run",
    policy: runPolicy,
    approver,
    ledger,
    signal,
    journal,
    documents,
    record,
    ...options,
  });
  const tools: Tool[] = builtInTools(environment);
  const live: string[] = [];
  let calls = 0;
  const call = async (name: string, input: unknown = {}): Promise<Outcome> => {
    const [id, tool] = [`${++calls}.0`, tools.find((each) => each.name === name)!];
    if ("stage" in tool) return (await gate.passChanges([{ id, tool, input }]))[0];
    return gate.pass({ id, tool, input }, (text) => live.push(text));
  };
  return { policy, gate, journal, tools, stop, live, decided, call };
}
