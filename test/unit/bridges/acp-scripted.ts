import path from "node:path";
import { scratchFolder } from "../../../scripts/project";
import type { CallRow } from "../../../src/engine/call-row";
import type { Model } from "../../../src/models/model";
import type { BackEnd } from "../../../src/policy/modes";
import { workspaceStore } from "../../../src/store/locations";
import { draftFolder } from "../../../src/workspace/needs-recovery";
import { Folder } from "../../support/folder";
import type { Options } from "../agent/agent";
import type { Project } from "../project";

/** The agent of acp-agent.mjs. */
export class ScriptedAgent extends Folder {
  readonly entry = {
    command: process.execPath,
    args: [path.join(__dirname, "acp-agent.mjs")],
    env: { SCRIPTED: this.root },
  };

  constructor() {
    super(path.join(scratchFolder(), "agent"));
  }

  script(prompts: Record<string, object[]>, traits: object = {}): void {
    this.write({ "script.json": JSON.stringify({ ...traits, prompts }), "heard.jsonl": "" });
  }

  heard(kind: string) {
    const lines = this.read("heard.jsonl").split("\n").filter(Boolean);
    return lines.map((line) => JSON.parse(line)).flatMap(([each, value]) => (each === kind ? [value] : []));
  }
}

export const folderOfDraft = ({ root, home }: Project, run: string) =>
  draftFolder(workspaceStore(home.path(".assent"), root), run);

/** The workspace, as an agent in this run's draft finds it. */
export function folderInDraft(backEnd: BackEnd, project: Project, run: string) {
  const [{ root }, draft] = [project, folderOfDraft(project, run)];
  return backEnd === "overlay" ? root : path.join(draft, "files", "0", path.basename(root));
}

export interface Scene extends Options {
  name?: string;
  settings?: object;
  entry?: object;
  traits?: object;
}

export const NO_MODEL = undefined as unknown as Model;
export const callsIn = (rows: readonly { kind: string }[]) => rows.filter((row): row is CallRow => row.kind === "call");
export const command = (command: string) => ({ kind: "execute", rawInput: { command } });
export const diff = (path: string, oldText: string | null, newText: string) => ({
  kind: "edit",
  content: [{ type: "diff", path, oldText, newText }],
});
