import type { JSONObject } from "@ai-sdk/provider";
import { refusedReasoning } from "./failures";
import type { Effort, Message, ModelRequest } from "./model";
import type { Reasoning } from "./reasoning";

/** Stands for the model's earlier thinking. */
const HISTORY = "history";

/** Finds out which reasoning a model takes, by trying, and remembers what it refused. */
export class Negotiation {
  /** Options as JSON, and `HISTORY`. */
  private refused: ReadonlySet<string> = new Set();
  private readonly told = new Set<Effort>();

  constructor(
    private readonly name: string,
    private readonly waysTo: (effort: Effort | undefined) => Reasoning[],
  ) {}

  async send<T>(request: ModelRequest, send: (request: ModelRequest, options: JSONObject) => Promise<T>): Promise<T> {
    // Kept only on success: an error may merely mention thinking, as in a model's name.
    const refused = new Set(this.refused);
    for (;;) {
      const way = this.waysTo(request.effort).find(({ options }) => !refused.has(JSON.stringify(options)));
      const { options = {}, effort } = way ?? {};
      const messages = refused.has(HISTORY) ? request.messages.map(withoutThinking) : request.messages;
      try {
        const result = await send({ ...request, messages }, options);
        this.refused = refused;
        if (effort === undefined) this.tellUnheeded(request);
        return result;
      } catch (error) {
        const what = refusedReasoning(error);
        if (what === "history" && !refused.has(HISTORY)) refused.add(HISTORY);
        else if (what === "options" && Object.keys(options).length > 0) refused.add(JSON.stringify(options));
        else throw error;
      }
    }
  }

  private tellUnheeded({ effort, onNotice }: ModelRequest): void {
    if (effort === undefined || effort === "off" || this.told.has(effort)) return;
    this.told.add(effort);
    onNotice(`${this.name} does not take the effort "${effort}", so it runs at its own default.`);
  }
}

function withoutThinking(message: Message): Message {
  if (message.role !== "assistant") return message;
  return { ...message, parts: message.parts.filter(({ type }) => type !== "reasoning") };
}
