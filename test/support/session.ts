import assert from "node:assert/strict";
import { oneTurnEach } from "./calls";
import { startEditor, type Editor, type EditorOptions } from "./editor";
import { eventually } from "./eventually";
import { ModelServer, type Turn } from "./model-server";
import type { ScriptedCall } from "./model-wire";

/** An editor whose agent talks to a scripted model. */
export class Session {
  private constructor(
    readonly editor: Editor,
    readonly model: ModelServer,
  ) {}

  static async start(options: EditorOptions = {}): Promise<Session> {
    const model = await ModelServer.start();
    const settings = { "assent.model": "openai-compatible/scripted", "assent.baseUrl": model.url, ...options.settings };
    try {
      return new Session(await startEditor({ ...options, settings }), model);
    } catch (error) {
      await model.close();
      throw error;
    }
  }

  private turns = 0;

  /** Starts a task from the palette, in which the model plays these turns and then ends. */
  async play(task: string, ...turns: Turn[]): Promise<void> {
    this.turns = turns.length + 1;
    this.model.script(...turns, { text: "Done." });
    await this.editor.runAgent(task);
  }

  /** Starts a task in which the model makes these calls, one in each turn. */
  start(...calls: ScriptedCall[]): Promise<void> {
    return this.play("Do the task.", ...oneTurnEach(calls));
  }

  /** Waits for the task to end, and returns what the model was told of each call. */
  async results(): Promise<string[]> {
    await eventually(() => assert.equal(this.model.requests.length, this.turns, "The task did not reach its end."));
    await this.editor.idle();
    return this.model.toolResults;
  }

  /** Carries out a task that must ask nothing: a prompt would leave it waiting. */
  async unasked(...calls: ScriptedCall[]): Promise<string[]> {
    await this.start(...calls);
    return this.results();
  }

  async close(): Promise<void> {
    await this.editor.close();
    await this.model.close();
  }
}
