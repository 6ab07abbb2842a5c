import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import type { Model } from "../../src/models/model";
import { stagedBuild } from "../support/builds";
import { numberedLines, read, write } from "../support/calls";
import { openWindow } from "../unit/agent/agent";
import { PTY, Running } from "../unit/cli/cli";
import { Project } from "../unit/project";
import { counted, sampled, timed, type Figure, type Measurement } from "./measurement";

const SIZES = [20, 400];
const RUNS = 3;
const IDLE = "Default > ";

/** A project with a saved run. For each message the agent read one file, wrote another and replied. */
async function withRun(messages: number): Promise<Project> {
  const project = new Project({ "lib/long.js": numberedLines(100) });
  let turn = 0;
  const model: Model = {
    name: "scripted",
    contextTokens: Infinity,
    async respond() {
      const call = [read("lib/long.js"), write(`lib/new${turn}.js`, numberedLines(20))][turn++ % 3];
      const part = call ? ({ type: "call", id: `call${turn}`, ...call } as const) : undefined;
      return { parts: [part ?? { type: "text", text: "Done." }], end: "complete" };
    },
  };
  const { assent } = openWindow(model, { project, surface: "cli" });
  const conversation = await assent.start("Measure");
  for (let message = 1; message <= messages; message++)
    assert.equal((await conversation.send({ text: `Step ${message}` }, model)).status, "done");
  conversation.close();
  await assent.dispose();
  return project;
}

/** The built chat in a pseudo-terminal. It sends nothing, so no model listens. */
async function inChat<Result>(project: Project, flags: string[], use: (chat: Chat) => Promise<Result>) {
  const cli = [process.execPath, path.join(await stagedBuild(), "dist/cli.js")];
  const model = ["--model", "openai-compatible/scripted", "--base-url", "http://127.0.0.1:9/v1"];
  const env = { PATH: process.env.PATH, HOME: project.home.root, TERM: "xterm" };
  const args = ["-c", PTY, ...cli, "chat", ...model, ...flags];
  const chat = new Chat(spawn("python3", args, { cwd: project.root, env }));
  try {
    return await use(chat);
  } finally {
    chat.type("\x15/exit\r");
    await chat.code;
  }
}

class Chat extends Running {
  /** Types the keys, and gives the time until the text shows. */
  until(text: string, keys = ""): Promise<number> {
    this.stdout = "";
    return timed(async () => {
      this.type(keys);
      const signal = AbortSignal.timeout(60_000);
      while (!this.screen.includes(text))
        await once(this.child.stdout, "data", { signal }).catch(() => assert.fail(`No "${text}" in:\n${this.screen}`));
    });
  }

  /** Takes back the conversation and the files, and gives the time that the chat took over its four steps. */
  async rewindTo(message: number): Promise<number> {
    let taken = 0;
    for (const [keys, text] of [
      ["\x15/rewind", "which message?"],
      [message, "Rewind what?"],
      [1, "Undo it?"],
      ["y", `${IDLE}Step ${message}`],
    ] as const) {
      taken += await this.until(text, `${keys}\r`);
    }
    return taken;
  }
}

export const measure: Measurement = async () => {
  const starts = (project: Project, ...flags: string[]) =>
    sampled(RUNS, () => inChat(project, flags, (chat) => chat.until(IDLE)));
  const figures: Figure[] = [{ name: "Start the chat", unit: "ms", samples: await starts(new Project()) }];
  for (const messages of SIZES) {
    const project = await withRun(messages);
    const add = (name: string, samples: number[]) =>
      figures.push({ name: `${name}, ${counted(messages, "messages")}`, unit: "ms", samples });
    add("Start it with --continue", await starts(project, "--continue"));
    await inChat(project, ["--continue"], async (chat) => {
      await chat.until(IDLE);
      add("Rewind the last message", await sampled(RUNS, (run) => chat.rewindTo(messages - run)));
      add("Rewind all the rest", [await chat.rewindTo(1)]);
    });
    assert.equal(project.has("lib/new1.js"), false);
  }
  return figures;
};
