import assert from "node:assert/strict";
import { Project } from "../../../src/engine/project";
import { serveHooks } from "../../../src/engine/hook-window";
import type { Listener } from "../../../src/bridges/hooks/listener";
import { utf8Documents } from "../../../src/workspace/documents";
import type { Answer, ApprovalRequest, Approver } from "../../../src/gate/approver";
import { DecisionLog } from "../../../src/log";
import { eventually } from "../../support/eventually";
import type { Folder } from "../../support/folder";

export function claudeEvent(cwd: string, tool_name: string, tool_input: object, more: object = {}) {
  const common = { session_id: "s1", cwd, permission_mode: "default", tool_use_id: "toolu_1" };
  return { ...common, hook_event_name: "PreToolUse", tool_name, tool_input, ...more };
}

export function geminiEvent(cwd: string, tool_name: string, tool_input: object, more: object = {}) {
  const common = { session_id: "s1", cwd, timestamp: "2026-01-01T00:00:00.000Z" };
  return { ...common, hook_event_name: "BeforeTool", tool_name, tool_input, ...more };
}

export interface Asked {
  readonly request: ApprovalRequest;
  readonly settled: AbortSignal;
  answer(answer: Answer, draft?: string): void;
}

/** What a window runs for hooks, with the test in the person's place. */
export class HookWindow implements Approver {
  readonly asked: Asked[] = [];
  readonly assent: Project;
  listener!: Listener;
  private readonly typed = new Map<string, string>();
  private taken = 0;

  private constructor(home: Folder, roots: string[], store: string) {
    const host = { roots, settings: { layers: () => [] }, documents: utf8Documents, approver: this, ripgrep: "rg" };
    const model = () => Promise.reject(new Error("There is no model."));
    this.assent = new Project({ ...host, surface: "editor", model }, { home: home.root, store, environment: {} });
  }

  static async open(home: Folder, folders = ["project"], store = ".assent") {
    const roots = folders.map((folder) => home.path(folder));
    const window = new HookWindow(home, roots, home.path(store));
    window.listener = await serveHooks(window.assent);
    return window;
  }

  ask(request: ApprovalRequest, settled: AbortSignal) {
    return new Promise<Answer>((resolve) => {
      const answer = (given: Answer, draft?: string) => {
        this.typed.clear();
        if (draft !== undefined) this.typed.set(request.changes!.files[0]!.path, draft);
        resolve(given);
      };
      this.asked.push({ request, settled, answer });
    });
  }

  edits() {
    return new Map(this.typed);
  }

  async next() {
    await eventually(() => assert.ok(this.asked[this.taken], "Nothing was asked."));
    return this.asked[this.taken++]!;
  }

  get log() {
    return new DecisionLog(this.assent.storeFolder).read();
  }

  close() {
    this.listener.close();
    return this.assent.dispose();
  }
}
