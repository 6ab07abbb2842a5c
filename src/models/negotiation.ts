import type { JSONObject } from "@ai-sdk/provider";
import { refusedReasoning } from "./failures";
import type { Effort, Message, ModelRequest } from "./model";
import type { Reasoning } from "./reasoning";

/** Finds out which reasoning a model takes, by trying, and remembers what it refused. */
export class Negotiation {
  private readonly refused = new Set<string>();
  private readonly told = new Set<Effort>();
  private takesThinkingBack = true;

  constructor(
    private readonly name: string,
    private readonly waysTo: (effort: Effort | undefined) => Reasoning[],
  ) {}

  async send<T>(request: ModelRequest, send: (request: ModelRequest, options: JSONObject) => Promise<T>): Promise<T> {
    const way = this.waysTo(request.effort).find(({ options }) => !this.refused.has(JSON.stringify(options)));
    const { options = {}, effort } = way ?? {};
    const tookThinkingBack = this.takesThinkingBack;
    const messages = tookThinkingBack ? request.messages : request.messages.map(withoutThinking);
    try {
      const result = await send({ ...request, messages }, options);
      if (effort === undefined) this.tellUnheeded(request);
      return result;
    } catch (error) {
      const what = refusedReasoning(error);
      if (what === "history" && tookThinkingBack) this.takesThinkingBack = false;
      else if (what === "options" && Object.keys(options).length > 0) this.refused.add(JSON.stringify(options));
      else throw error;
      return this.send(request, send);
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
