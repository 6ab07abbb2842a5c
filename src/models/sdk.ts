import { setImmediate } from "node:timers/promises";
import type {
  LanguageModelV3CallOptions,
  LanguageModelV3Message,
  LanguageModelV3StreamResult,
  SharedV3ProviderOptions,
} from "@ai-sdk/provider";
import { APICallError } from "@ai-sdk/provider";
import { retryWithExponentialBackoff } from "@ai-sdk/provider-utils";
import { clientFor, type Client } from "./clients";
import type { Endpoint } from "./endpoint";
import { explainFailure, isTransient, waitAskedFor } from "./failures";
import { argumentsOf, type Message, type Model, type ModelRequest, type Reply, type ReplyPart } from "./model";
import { SdkReply } from "./sdk-reply";
import { bindThinking } from "./thinking";
import { type Heartbeat, STALL_MS, watched } from "./watchdog";

/** Each waits as the server asks, and else 2, 4, 8, 16 and 32 seconds. */
export const MAX_RETRIES = 5;

/** Calls the provider's client itself: `streamText` validates the whole conversation again at each step. */
export function sdkModel(endpoint: Endpoint, key: string | undefined, stallMs = STALL_MS): Model {
  const client = clientFor(endpoint, key);
  const explain = (error: unknown): Error => explainFailure(error, endpoint, key);
  return {
    name: endpoint.name,
    respond: (request) =>
      watched(request, stallMs, async (abortSignal, heartbeat) => {
        let retries = 0;
        const retry = retryWithExponentialBackoff({
          maxRetries: MAX_RETRIES,
          abortSignal,
          shouldRetry: isTransient,
          getDelayInMs({ error, exponentialBackoffDelay }) {
            heartbeat();
            const dropped = APICallError.isInstance(error) ? "" : " What it had written is dropped.";
            request.onNotice(`${explain(error).message}${dropped} Retry ${++retries} of ${MAX_RETRIES}.`);
            return waitAskedFor(error) ?? exponentialBackoffDelay;
          },
          createRetryError: ({ errors }) => errors.at(-1),
        });
        try {
          const bound = client.bindsThinking && bindThinking(request);
          const call = { ...callOf(client, { ...request, messages: (bound ?? request).messages }), abortSignal };
          const reply = await retry(async () =>
            read(await client.model.doStream(call), request, abortSignal, heartbeat),
          );
          return bound?.bind(reply) ?? reply;
        } catch (error) {
          throw explain(error);
        }
      }),
  };
}

function callOf(
  { options, cacheMark, strictTools: strict }: Client,
  request: ModelRequest,
): LanguageModelV3CallOptions {
  const messages = request.messages.map(toSdkMessage);
  const tools = request.tools.map(
    ({ name, description, parameters }) =>
      ({ type: "function", name, description, strict, inputSchema: parameters }) as const,
  );
  return {
    prompt: [
      { role: "system", content: request.system, providerOptions: cacheMark },
      ...messages.map((message) =>
        message === messages.at(-1) ? { ...message, providerOptions: cacheMark } : message,
      ),
    ],
    ...(tools.length > 0 && { tools, toolChoice: { type: "auto" } }),
    providerOptions: options,
    // Pings are signs of life too.
    includeRawChunks: true,
  };
}

async function read(
  { stream }: LanguageModelV3StreamResult,
  { onText }: ModelRequest,
  signal: AbortSignal,
  heartbeat: Heartbeat,
): Promise<Reply> {
  const reply = new SdkReply();
  for await (const part of stream) {
    signal.throwIfAborted();
    heartbeat("delta" in part ? part.delta.length : 0);
    if (part.type === "text-delta" && part.delta) onText(part.delta);
    reply.add(part);
    // A fast server would leave no turn for Stop or a timer.
    await setImmediate();
  }
  return reply.finished();
}

function toSdkMessage(message: Message): LanguageModelV3Message {
  switch (message.role) {
    case "user":
      return { role: "user", content: [{ type: "text", text: message.text }] };
    case "assistant":
      return { role: "assistant", content: message.parts.map(toSdkPart) };
    case "tool":
      return {
        role: "tool",
        content: message.results.map(({ id, tool, status, text }) => ({
          type: "tool-result",
          toolCallId: id,
          toolName: tool,
          output: { type: status === "done" ? "text" : "error-text", value: text },
        })),
      };
  }
}

function toSdkPart(part: ReplyPart): Extract<LanguageModelV3Message, { role: "assistant" }>["content"][number] {
  const providerOptions = part.providerData as SharedV3ProviderOptions | undefined;
  return part.type === "call"
    ? { type: "tool-call", toolCallId: part.id, toolName: part.tool, input: argumentsOf(part), providerOptions }
    : { type: part.type, text: part.text, providerOptions };
}
