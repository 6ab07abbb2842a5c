import assert from "node:assert/strict";
import { rgPath } from "@vscode/ripgrep";
import type { RunEvent, Task } from "../../../src/agent/events";
import { Project as Engine } from "../../../src/engine/project";
import type { Host } from "../../../src/engine/host";
import { utf8Documents } from "../../../src/workspace/documents";
import type { Answer, ApprovalRequest, Approver } from "../../../src/gate/approver";
import { endpointOf } from "../../../src/models/endpoint";
import { connect } from "../../../src/models/connect";
import type { Model } from "../../../src/models/model";
import { eventually } from "../../support/eventually";
import { ModelServer, type Turn } from "../../support/model-server";
import { Project } from "../project";

export interface Options
  extends Partial<Approver>, Partial<Pick<Host, "watchProblems" | "surface" | "takesFollowUps" | "tools">> {
  project?: Project;
  task?: Task;
  roots?: string[];
}

export const DONE = { text: "Done." };
export const NEVER = () => new Promise<Answer>(() => {});

/** Gives the enclosing `describe` a model server. `playing` scripts it, and returns its model. */
export function useModel() {
  let server: ModelServer;
  before(async () => (server = await ModelServer.start()));
  after(() => server.close());
  return {
    get server() {
      return server;
    },
    playing(...turns: Turn[]) {
      server.script(...turns);
      return connect(endpointOf("openai-compatible/scripted", server.url), undefined);
    },
    /** The text of all messages in a request, by default the last. */
    sent: (index = -1): string =>
      server.requests
        .at(index)!
        .body.messages.map(({ content }: { content: unknown }) =>
          typeof content === "string" ? content : JSON.stringify(content),
        )
        .join("\n"),
  };
}

/** A newly opened window on a project, with the real engine. Every request is approved, unless `ask` is given. */
export function openWindow(
  model: Model,
  {
    project = new Project(),
    ask = async () => ({ choice: "once" }),
    edits,
    isAbsent,
    watchProblems,
    surface,
    takesFollowUps,
    tools,
    roots: folders,
  }: Options = {},
) {
  const { roots, home, store, settings } = project.policy(folders).location;
  const asked: ApprovalRequest[] = [];
  const warnings: string[] = [];
  const named: (string | undefined)[] = [];
  const approver: Approver = {
    ask: (request, settled) => (asked.push(request), ask(request, settled)),
    edits,
    isAbsent,
    warn: (message) => warnings.push(message),
  };
  const host = {
    roots,
    settings,
    documents: utf8Documents,
    approver,
    ripgrep: rgPath,
    watchProblems,
    surface,
    takesFollowUps,
    tools,
    model: async (name?: string) => (named.push(name), model),
  };
  const request = (index = 0) => eventually(() => asked[index] ?? assert.fail("Nothing was asked."));
  return { assent: new Engine(host, { home, store }), project, asked, warnings, named, request };
}

export async function startAgent(model: Model, options: Options = {}) {
  const window = openWindow(model, options);
  const { task = { text: "Do it." } } = options;
  const conversation = await window.assent.start(task.text);
  const events: RunEvent[] = [];
  conversation.on("event", (event) => events.push(event));
  const result = conversation.send(task, model);
  const statuses = () => events.flatMap((event) => (event.type === "outcome" ? [event.outcome.status] : []));
  const texts = () => events.flatMap((event) => (event.type === "text" ? [event.text] : []));
  return { ...window, conversation, result, events, statuses, texts };
}

/** Runs a task to its end. */
export async function runAgent(model: Model, options?: Options) {
  const run = await startAgent(model, options);
  return { ...run, ...(await run.result) };
}
