import { setImmediate } from "node:timers/promises";
import type { JSONSchema7, LanguageModelV3 } from "@ai-sdk/provider";
import { jsonSchema, streamText, wrapLanguageModel, type FinishReason, type ToolSet } from "ai";
import { clientFor, type Client } from "./clients";
import type { Endpoint } from "./endpoint";
import { BROKE_OFF, explainFailure, isPassing, TOO_LONG_LEAD } from "./failures";
import type { Model, ModelRequest, Reply } from "./model";
import { fromSdkPart, toSdkMessage } from "./sdk-messages";
import { type Alive, STALL_MS, watched } from "./watchdog";

/** The SDK waits as Retry-After says if that is under a minute, and else 2, 4, 8, 16 and 32 seconds. */
export const MAX_RETRIES = 5;

// By default the SDK prints its warnings, in the middle of the reply.
globalThis.AI_SDK_LOG_WARNINGS ??= false;

export function sdkModel(endpoint: Endpoint, key: string | undefined, stallMs = STALL_MS): Model {
  const client = clientFor(endpoint, key);
  const explain = (error: unknown): string => explainFailure(error, endpoint, key);
  return {
    name: endpoint.name,
    respond: (request) =>
      watched(request, stallMs, async (signal, alive) => {
        let final: unknown;
        let retries = 0;
        const model = observed(client.model, (error) => {
          alive();
          if (!isPassing(error)) {
            final = error;
            throw new Error("The SDK retries only errors of its own.");
          }
          if (++retries <= MAX_RETRIES) request.onNotice(`${explain(error)} Retry ${retries} of ${MAX_RETRIES}.`);
        });
        try {
          return await stream({ ...client, model }, { ...request, signal }, alive);
        } catch (error) {
          const message = explain(final ?? error);
          throw Object.assign(
            new Error(message, { cause: error }),
            message.startsWith(TOO_LONG_LEAD) && { code: "CONTEXT_FULL" },
          );
        }
      }),
  };
}

/** Shows `onFailure` each failed request before the SDK decides whether to retry it. */
function observed(model: LanguageModelV3, onFailure: (error: unknown) => void): LanguageModelV3 {
  return wrapLanguageModel({
    model,
    middleware: {
      specificationVersion: "v3",
      async wrapStream({ doStream, params }) {
        try {
          const { stream, ...rest } = await doStream();
          return { ...rest, stream: stream.pipeThrough(paced(), { signal: params.abortSignal }) };
        } catch (error) {
          onFailure(error);
          throw error;
        }
      },
    },
  });
}

/** The SDK takes in all that has arrived without a pause. A fast server would leave no turn for Stop or a timer. */
function paced<Part>(): TransformStream<Part, Part> {
  return new TransformStream({
    async transform(part, controller) {
      controller.enqueue(part);
      await setImmediate();
    },
  });
}

async function stream(client: Client, request: ModelRequest, alive: Alive): Promise<Reply> {
  const { model, options, cacheMark, strictTools: strict } = client;
  const tools: ToolSet = Object.fromEntries(
    request.tools.map(({ name, description, parameters }) => [
      name,
      { description, strict, inputSchema: jsonSchema(parameters as JSONSchema7) },
    ]),
  );
  const result = streamText({
    model,
    tools,
    system: { role: "system", content: request.system, providerOptions: cacheMark },
    messages: request.messages
      .map(toSdkMessage)
      .map((message, index, all) => (index === all.length - 1 ? { ...message, providerOptions: cacheMark } : message)),
    providerOptions: options,
    abortSignal: request.signal,
    maxRetries: MAX_RETRIES,
    // Pings are signs of life too.
    includeRawChunks: true,
    // Errors also come as parts of the stream. By default they are printed.
    onError: () => {},
  });
  for await (const part of result.fullStream) {
    alive("delta" in part ? part.delta.length : "text" in part ? part.text.length : 0);
    if (part.type === "error") throw part.error;
    if (part.type === "text-delta") request.onText(part.text);
  }
  const { content, finishReason, rawFinishReason, usage } = (await result.steps)[0]!;
  const { inputTokens: input, outputTokens: output = 0 } = usage;
  return {
    parts: content.flatMap(fromSdkPart),
    end: endOf(finishReason, rawFinishReason),
    usage: input === undefined ? undefined : { input, output },
  };
}

function endOf(reason: FinishReason, providersReason: string | undefined): Reply["end"] {
  // A stream that merely closes has the reason "other", and none from the provider.
  if (reason === "error" || (reason === "other" && !providersReason)) throw new Error(providersReason ?? BROKE_OFF);
  if (reason === "length") return "cut";
  return reason === "content-filter" ? "filtered" : "complete";
}
