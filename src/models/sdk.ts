import { setImmediate } from "node:timers/promises";
import { APICallError, type LanguageModelV3StreamResult } from "@ai-sdk/provider";
import { retryWithExponentialBackoff } from "@ai-sdk/provider-utils";
import { clientFor } from "./clients";
import type { Endpoint } from "./endpoint";
import { BROKE_OFF, explainFailure, isHtml, isTransient, waitAskedFor } from "./failures";
import { withImageLimits } from "./images";
import type { Model, ModelRequest, Reply } from "./model";
import { Negotiation } from "./negotiation";
import { contextTokensOf, usageOf } from "./price-list";
import { callOf } from "./sdk-call";
import { SdkReply, type StreamedReply } from "./sdk-reply";
import { bindThinking } from "./thinking";
import { type Heartbeat, stallMsOf, watched } from "./watchdog";

/** Each waits as the server asks, and else 2, 4, 8, 16 and 32 seconds. */
export const MAX_RETRIES = 5;

/** Calls the provider's client itself: `streamText` validates the whole conversation again at each step. */
export function sdkModel(endpoint: Endpoint, key: string | undefined, stallMs = stallMsOf(endpoint)): Model {
  const client = clientFor(endpoint, key);
  const explain = (error: unknown): Error => explainFailure(error, endpoint, key);
  const negotiation = new Negotiation(endpoint.name, (effort) => client.reasoning?.ways(endpoint.id, effort) ?? []);

  async function respond(request: ModelRequest, abortSignal: AbortSignal, heartbeat: Heartbeat): Promise<Reply> {
    let retries = 0;
    const retry = retryWithExponentialBackoff({
      maxRetries: MAX_RETRIES,
      abortSignal,
      shouldRetry: isTransient,
      getDelayInMs({ error, exponentialBackoffDelay }) {
        heartbeat();
        const waitMs = waitAskedFor(error) ?? exponentialBackoffDelay;
        const dropped = APICallError.isInstance(error) ? "" : " What it had written is dropped.";
        const when = waitMs > 0 ? `in ${Math.ceil(waitMs / 1000)} s` : "now";
        request.onNotice(`${explain(error).message}${dropped} Retry ${++retries} of ${MAX_RETRIES} ${when}.`, true);
        return waitMs;
      },
      createRetryError: ({ errors }) => errors.at(-1),
    });
    const bound = client.bindsThinking && bindThinking(request);
    const { tokens, ...streamed } = await retry(() =>
      negotiation.send({ ...request, messages: (bound ?? request).messages }, async (agreed, reasoning) => {
        const result = await client.model.doStream({ ...callOf(client, agreed, reasoning), abortSignal });
        return read(result, request, abortSignal, heartbeat).catch((error: unknown) => {
          throw withHeadersOfPage(error, result, endpoint);
        });
      }),
    );
    const reply = { ...streamed, usage: await usageOf(endpoint, tokens) };
    return bound?.bind(reply) ?? reply;
  }

  return withImageLimits({
    name: endpoint.name,
    contextTokens: contextTokensOf(endpoint),
    respond: (request) =>
      watched(request, stallMs, (signal, heartbeat) =>
        respond(request, signal, heartbeat).catch((error: unknown) => {
          throw explain(error);
        }),
      ),
  });
}

async function read(
  { stream }: LanguageModelV3StreamResult,
  { onText, onThinking }: ModelRequest,
  signal: AbortSignal,
  heartbeat: Heartbeat,
): Promise<StreamedReply> {
  const reply = new SdkReply();
  let lastThought: string | undefined;
  for await (const part of stream) {
    signal.throwIfAborted();
    heartbeat("delta" in part ? part.delta.length : 0);
    if (part.type === "text-delta" && part.delta) onText(part.delta);
    if (part.type === "reasoning-delta" && part.delta) {
      // OpenAI's summary comes in parts, with nothing between them.
      onThinking?.((lastThought ?? part.id) === part.id ? part.delta : `\n\n${part.delta}`);
      lastThought = part.id;
    }
    reply.add(part);
    // A fast server would leave no turn for Stop or a timer.
    await setImmediate();
  }
  return reply.finished();
}

/** To a client, a web page is a stream with no events. */
function withHeadersOfPage(error: unknown, { response }: LanguageModelV3StreamResult, { url }: Endpoint): unknown {
  const responseHeaders = response?.headers;
  if (!isHtml(responseHeaders)) return error;
  return new APICallError({ message: BROKE_OFF, url, requestBodyValues: {}, statusCode: 200, responseHeaders });
}
