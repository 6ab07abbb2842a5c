import type { Conversation } from "../../../src/engine/conversation";
import { openWindow } from "../agent/agent";
import { Project } from "../project";
import { callsIn, NO_MODEL, ScriptedAgent, type Scene } from "./acp-scripted";

/** Gives the enclosing `describe` a project, and runs of the scripted agent in it. */
export function useRuns() {
  let project: Project;
  const open: Conversation[] = [];
  beforeEach(() => (project = new Project()));
  afterEach(() => open.splice(0).forEach((conversation) => conversation.close()));

  async function start(steps: object[], { name = "mine", settings, entry, traits, ...options }: Scene = {}) {
    const agent = new ScriptedAgent();
    agent.script({ "Go.": steps }, traits);
    project.userSettings = { agents: { [name]: { ...agent.entry, ...entry } }, ...settings };
    const window = openWindow(NO_MODEL, { ...options, project });
    const conversation = await window.assent.start("Go.");
    open.push(conversation);
    const result = conversation.send({ text: "Go." }, name);
    const statuses = () => callsIn(conversation.rows).map(({ status }) => status);
    return { ...window, agent, conversation, result, statuses };
  }

  return {
    get project() {
      return project;
    },
    start,
    async run(steps: object[], scene?: Scene) {
      const started = await start(steps, scene);
      return { ...started, ...(await started.result) };
    },
  };
}
