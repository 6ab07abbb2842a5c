import assert from "node:assert/strict";
import { z } from "zod";
import type { Answer, ApprovalRequest, Approver } from "../../../src/gate/approver";
import type { Operation } from "../../../src/gate/action";
import type { AgentContext } from "../../../src/gate/context";
import type { ActionTool } from "../../../src/gate/tool";
import { Project } from "../project";
import { openGate } from "./open-gate";

export const ONCE = { choice: "once" } as const;
export const REJECT = { choice: "reject" } as const;
export const WRITE = { path: "a", content: "new\n" };

export type Reply = Answer | ((request: ApprovalRequest, opened: Scripted) => Answer | Promise<Answer>);

export interface Script {
  settings?: Record<string, unknown>;
  replies?: readonly Reply[];
  approver?: Partial<Approver>;
  options?: Partial<AgentContext>;
  hasSandbox?: boolean;
}

export interface Scripted extends ReturnType<typeof openGate> {
  project: Project;
  asked: ApprovalRequest[];
  edits: Map<string, string | null>;
  warnings: string[][];
  /** Each time that calls were concluded, the edits that took effect. */
  used: (string | null)[][];
  /** What the run, the log and the stand-in tools heard, in order. */
  trail: string[];
  /** Puts a tool of this name, which only notes that it ran, before the built-in ones. */
  standIn(name: string, prepared?: Partial<Operation>, more?: Partial<ActionTool>): void;
}

/** A gate whose requests get these replies in turn. */
export function scripted({ settings = {}, replies = [], approver, options, hasSandbox = false }: Script = {}) {
  const project = new Project();
  project.userSettings = settings;
  const asked: ApprovalRequest[] = [];
  const edits = new Map<string, string | null>();
  const warnings: string[][] = [];
  const used: Scripted["used"] = [];
  const trail: string[] = [];
  const person: Approver = {
    async ask(request) {
      const reply = replies[asked.push(request) - 1] ?? assert.fail("It asked too often.");
      return typeof reply === "function" ? reply(request, opened) : reply;
    },
    edits: () => edits,
    concluded: (_, taken) => void used.push([...(taken?.values() ?? [])]),
    warn: (message) => void warnings.push([message]),
    ...approver,
  };
  const listeners: Partial<AgentContext> = {
    progress: { waiting: (ids) => trail.push(`waiting ${ids}`), starting: (ids) => trail.push(`starting ${ids}`) },
    record: (each) => (opened.decided.push(each), trail.push(`${each.result} ${each.id}`)),
  };
  const opened: Scripted = {
    ...openGate(project, person, { hasSandbox }, { ...listeners, ...options }),
    project,
    asked,
    edits,
    warnings,
    used,
    trail,
    standIn(name, prepared, more) {
      const prepare = () => ({ apply: async () => (trail.push("ran"), "result"), ...prepared });
      opened.tools.unshift({ name, description: "", schema: z.looseObject({}), prepare, ...more });
    },
  };
  return opened;
}

/** A reply that does this and never answers. */
export function meanwhile(act: (opened: Scripted, request: ApprovalRequest) => unknown): Reply {
  return (request, opened) => (act(opened, request), new Promise(() => undefined));
}
