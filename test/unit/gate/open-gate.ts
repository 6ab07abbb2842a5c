import { rgPath } from "@vscode/ripgrep";
import type { LiveConfig } from "../../../src/config/live-config";
import { RunPolicy } from "../../../src/config/run-policy";
import type { Approver } from "../../../src/gate/approver";
import type { AgentContext } from "../../../src/gate/context";
import { Gate } from "../../../src/gate/gate";
import type { DecisionRecord } from "../../../src/gate/recorder";
import { Secrets } from "../../../src/gate/secrets";
import { SecretFiles } from "../../../src/gate/secrets/files";
import type { Tool } from "../../../src/gate/tool";
import { reportOf } from "../../../src/present/outcome";
import { builtInTools } from "../../../src/tools/built-in";
import type { ToolEnvironment } from "../../../src/tools/define";
import { Jobs } from "../../../src/tools/shell/jobs";
import { useTools, type ToolUse } from "../../../src/tools/use-tools";
import { utf8Documents, type Documents } from "../../../src/workspace/documents";
import { Workspace } from "../../../src/workspace/workspace";
import type { Project } from "../project";

export type Surroundings = Partial<ToolEnvironment> & {
  config?: LiveConfig;
  roots?: string[];
  documents?: Documents;
};

/** The real gate and built-in tools of a project, outside any conversation. `tools` may be added to. */
export function openGate(
  project: Project,
  approver: Approver,
  changes: Surroundings = {},
  options: Partial<AgentContext> = {},
) {
  const stop = new AbortController();
  const {
    hasSandbox = false,
    config: policy = project.policy(),
    documents = utf8Documents,
    roots = [project.root],
  } = changes;
  const place = { roots, home: project.home.root, store: project.home.path(".assent"), documents };
  const jobs = new Jobs();
  stop.signal.addEventListener("abort", () => (jobs.killAll(), workspace.close(false)));
  const runPolicy = options.policy ?? new RunPolicy(policy);
  runPolicy.useBackEnd(hasSandbox ? "overlay" : undefined);
  const workspace = new Workspace({ ...place, folder: project.home.path(".assent/journal"), run: "run" });
  const { journal } = workspace;
  const decided: DecisionRecord[] = [];
  const gate = new Gate<AgentContext>({
    run: "run",
    policy: runPolicy,
    approver,
    signal: stop.signal,
    progress: { waiting() {}, starting() {} },
    workspace,
    probeSandbox: async () => ({ backEnd: "overlay" as const }),
    secrets: new Secrets(runPolicy, "run", new SecretFiles(policy.location)),
    record: (each) => void decided.push(each),
    ...options,
  });
  const tools: Tool[] = builtInTools({ workspace, store: place.store, ripgrep: rgPath, jobs, ...changes });
  const live: string[] = [];
  /** Calls that are reviewed together. */
  const use = async (uses: ToolUse[], base?: string) =>
    (await useTools(gate, uses, { base, onOutput: (text) => live.push(text) })).map(reportOf);
  let calls = 0;
  const call = async (name: string, input: unknown = {}) =>
    (await use([{ id: `${++calls}.0`, tool: tools.find((each) => each.name === name)!, input }]))[0]!;
  return { policy, runPolicy, gate, workspace, journal, jobs, tools, stop, live, decided, use, call };
}
