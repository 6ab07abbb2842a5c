import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { openWindow } from "../unit/agent/agent";
import { command, NO_MODEL, ScriptedAgent } from "../unit/bridges/acp-scripted";
import { Project } from "../unit/project";
import { counted, sampled, timed, type Figure, type Measurement } from "./measurement";

const SIZES = [20, 400];
const RUNS = 3;

/** What the agent does, and what it hears when that was allowed. */
const CALLS = {
  "asks to run a command": {
    step: (_: Project, at: number) => ({ ask: command(`git log -${at + 1}`) }),
    heard: ["answer", "allow_once"],
  },
  "reads a file": {
    step: (project: Project) => ({ read: { path: project.path("README.md") } }),
    heard: ["read", "hello\n"],
  },
  "writes a file": {
    step: (project: Project, at: number) => ({
      write: { path: project.path(`lib/${at % 50}.js`), content: `${at}\n` },
    }),
    heard: ["wrote", "ok"],
  },
};

/** The time for each call of one long turn, once the agent has started. */
async function perCall({ step, heard: [kind, value] }: (typeof CALLS)[keyof typeof CALLS], calls: number) {
  const [project, agent] = [new Project(), new ScriptedAgent()];
  rmSync(project.path(".git"), { recursive: true });
  for (const words of [["init"], ["add", "-A"]]) execFileSync("git", words, { cwd: project.root, stdio: "ignore" });
  agent.script({ "Go.": Array.from({ length: calls }, (_, at) => step(project, at)) });
  project.userSettings = { agents: { mine: agent.entry }, allow: ["edit(lib/**)"] };
  const { assent } = openWindow(NO_MODEL, { project });
  const conversation = await assent.start("Measure");
  try {
    await conversation.send({ text: "Start." }, "mine");
    const taken = await timed(() => conversation.send({ text: "Go." }, "mine"));
    assert.deepEqual(agent.heard(kind), Array(calls).fill(value));
    return taken / calls;
  } finally {
    conversation.close();
    await assent.dispose();
  }
}

export const measure: Measurement = async () => {
  const figures: Figure[] = [];
  for (const [name, call] of Object.entries(CALLS)) {
    for (const calls of SIZES) {
      const samples =
        calls === SIZES[0] ? await sampled(RUNS, () => perCall(call, calls)) : [await perCall(call, calls)];
      figures.push({ name: `An ACP agent ${name}, each of ${counted(calls, "calls")}`, unit: "ms", samples });
    }
  }
  return figures;
};
