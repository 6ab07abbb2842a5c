// Ollama's OpenAI endpoint cannot set the size of the context, and drops what does not fit without a word.
import { ReadableStream } from "node:stream/web";
import { APICallError, type LanguageModelV3, type LanguageModelV3StreamPart } from "@ai-sdk/provider";
import { generateId } from "@ai-sdk/provider-utils";
import type { ChatResponse } from "ollama/browser";
import type { Endpoint } from "./endpoint";
import { factsOf, ollamaApi, type OllamaFacts } from "./ollama-api";
import { chatOf } from "./ollama-request";

const SHOW_MS = 5000;

export function ollamaModel(endpoint: Endpoint, key: string | undefined): Pick<LanguageModelV3, "doStream"> {
  const { id: model, url } = endpoint;
  let facts: OllamaFacts | undefined;
  return {
    async doStream(call) {
      const api = ollamaApi(endpoint, key, call.abortSignal);
      facts ??= await factsOf(api, endpoint);
      const chat = chatOf(call);
      // Ollama would answer as if there were no image.
      if (!facts.takesImages && chat.messages?.some(({ images }) => images)) {
        const message = `${model} does not support image input`;
        throw new APICallError({ message, url, requestBodyValues: {}, statusCode: 400 });
      }
      // With these, a prompt that is too long is refused, and a reply ends where the context does.
      const limits = { options: { num_ctx: facts.contextTokens }, truncate: false, shift: false };
      const chunks = await api.chat({ ...chat, ...limits, model, stream: true });
      return { stream: ReadableStream.from(partsOf(chunks)) };
    },
  };
}

/** Unknown where the server does not answer. The first request then says why. */
export async function ollamaContextTokens(endpoint: Endpoint, key: string | undefined): Promise<number | undefined> {
  const api = ollamaApi(endpoint, key, AbortSignal.timeout(SHOW_MS));
  return (await factsOf(api, endpoint).catch(() => undefined))?.contextTokens;
}

async function* partsOf(chunks: AsyncIterable<ChatResponse>): AsyncGenerator<LanguageModelV3StreamPart> {
  for await (const { message, done, done_reason: raw, prompt_eval_count: input, eval_count: output } of chunks) {
    if (message.thinking) yield { type: "reasoning-delta", id: "0", delta: message.thinking };
    if (message.content) yield { type: "text-delta", id: "0", delta: message.content };
    for (const call of message.tool_calls ?? []) {
      const { id = `call_${generateId()}` } = call as { id?: string };
      const input = JSON.stringify(call.function.arguments ?? {});
      yield { type: "tool-call", toolCallId: id, toolName: call.function.name, input };
    }
    if (done)
      yield {
        type: "finish",
        finishReason: { unified: raw === "stop" || raw === "length" ? raw : "other", raw },
        usage: {
          inputTokens: { total: input, noCache: undefined, cacheRead: undefined, cacheWrite: undefined },
          outputTokens: { total: output, text: undefined, reasoning: undefined },
        },
      };
  }
}
