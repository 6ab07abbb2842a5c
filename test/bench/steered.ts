import assert from "node:assert/strict";
import { EventEmitter, once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import type { Conversation } from "../../src/engine/conversation";
import type { Model, Reply } from "../../src/models/model";
import type { BackEnd } from "../../src/policy/modes";
import { openWindow } from "../unit/agent/agent";
import { bubblewrapFor } from "../unit/back-ends/back-ends";
import type { Project } from "../unit/project";

/** What a figure's name says of its back end. */
export const WITH_BACK_END: Record<BackEnd, string> = {
  overlay: "",
  portable: ", plain copy in the portable sandbox",
  none: ", plain copy with no sandbox",
};

/** A real run whose model takes no time and calls what it is told to, so a command's time is all that Assent adds. */
export class SteeredRun {
  private readonly turns = new EventEmitter<{ command: [string]; result: [string] }>();
  private readonly engine;
  private conversation: Conversation | undefined;
  private ended: Promise<unknown> | undefined;
  private first: string | undefined;
  /** The PATH while it runs a command. */
  private searched = process.env.PATH;

  private readonly model: Model = {
    name: "steered",
    respond: async ({ messages, signal }): Promise<Reply> => {
      const last = messages.findLast((message) => message.role === "tool");
      const next = last ? once(this.turns, "command", { signal }) : [this.first];
      if (last) this.turns.emit("result", last.results[0]!.text);
      const [command] = await next;
      const id = `call${messages.length}`;
      return { parts: [{ type: "call", id, tool: "execute_command", input: { command } }], end: "complete" };
    },
  };

  constructor(project: Project, settings: Record<string, unknown>, backEnd: BackEnd = "overlay") {
    if (backEnd !== "overlay" && process.platform === "linux") {
      const folder = project.home.path(`bin-${backEnd}`);
      mkdirSync(folder, { recursive: true });
      writeFileSync(`${folder}/bwrap`, bubblewrapFor(backEnd), { mode: 0o755 });
      this.searched = `${folder}:${this.searched}`;
    }
    // With no sandbox, unknown code asks.
    const mayAsk = (kind: string) => kind === "question" || backEnd === "none";
    this.engine = openWindow(this.model, {
      // Two runs in one project each keep their own settings.
      project: Object.assign(Object.create(project), { userSettings: settings }),
      ask: async ({ kind }) => (mayAsk(kind) ? { choice: "once" } : assert.fail("A call asked.")),
    }).assent;
  }

  /** What the model is told of the command. The first one also starts the run. */
  run(command: string): Promise<string> {
    const usual = process.env.PATH;
    process.env.PATH = this.searched;
    return this.resultOf(command).finally(() => (process.env.PATH = usual));
  }

  async backEnd(): Promise<BackEnd> {
    return (await this.engine.probeSandbox()).backEnd;
  }

  private async resultOf(command: string): Promise<string> {
    const result = once(this.turns, "result");
    if (this.conversation) this.turns.emit("command", command);
    else {
      this.first = command;
      this.conversation = await this.engine.start("Measure");
      this.ended = this.conversation.send({ text: "Go." }, this.model);
    }
    const told = await Promise.race([result, this.ended]);
    return Array.isArray(told) ? told[0] : assert.fail(`The run ended: ${JSON.stringify(told)}`);
  }

  async dispose(): Promise<void> {
    this.conversation?.stop();
    await this.ended;
    await this.conversation?.discardDraft();
    this.conversation?.close();
    await this.engine.dispose();
  }
}
