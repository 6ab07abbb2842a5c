import { APICallError } from "@ai-sdk/provider";
import {
  createJsonErrorResponseHandler,
  extractResponseHeaders,
  postToApi,
  type ResponseHandler,
} from "@ai-sdk/provider-utils";
import { Ollama, type ShowResponse } from "ollama/browser";
import { z } from "zod";
import { fetchWithoutTimeout } from "../network/proxied-fetch";
import type { Endpoint } from "./endpoint";
import { BROKE_OFF, isHtml } from "./failures";

/** Room for a task of some dozens of calls, in 2 to 4 GB of memory with the usual models. */
const USUAL_CONTEXT_TOKENS = 32_768;
/** The instructions and tools alone take about half of this. */
const LEAST_CONTEXT_TOKENS = 8192;
const CLOUD = "https://ollama.com";

const failedResponseHandler = createJsonErrorResponseHandler({
  errorSchema: z.object({ error: z.string() }),
  errorToMessage: ({ error }) => error,
});

const successfulResponseHandler: ResponseHandler<Response> = ({ response, url, requestBodyValues }) => {
  const responseHeaders = extractResponseHeaders(response);
  if (!isHtml(responseHeaders)) return Promise.resolve({ value: response });
  throw new APICallError({ message: BROKE_OFF, url, requestBodyValues, statusCode: 200, responseHeaders });
};

export interface OllamaFacts {
  /** The size to ask for. It depends on the model alone, since each change reloads it. */
  readonly contextTokens: number;
  readonly takesImages: boolean;
}

/**
 * Ollama's own client, with our way to send. Its own would take a key from the environment, print to stdout on an
 * error, and drop the headers that a retry needs.
 */
export function ollamaApi({ url }: Endpoint, key: string | undefined, abortSignal: AbortSignal | undefined): Ollama {
  const post: typeof fetch = async (address, init) => {
    const { value } = await postToApi({
      url: address as string,
      headers: { "content-type": "application/json", ...(key && { authorization: `Bearer ${key}` }) },
      body: { content: init?.body as string, values: undefined },
      abortSignal,
      fetch: fetchWithoutTimeout,
      failedResponseHandler,
      successfulResponseHandler,
    });
    return value;
  };
  return new Ollama({ host: url.replace(/\/(v1|api)$/, ""), fetch: post });
}

export async function factsOf(api: Ollama, { id, origin }: Endpoint): Promise<OllamaFacts> {
  const shown: Partial<ShowResponse> & { remote_host?: string } = await api.show({ model: id });
  // The client's type says Map, but it is plain JSON.
  const info = (shown.model_info ?? {}) as Record<string, string | number | undefined>;
  const most = Number(info[`${info["general.architecture"]}.context_length`]) || undefined;
  const own = Number(/^num_ctx\s+(\d+)/m.exec(shown.parameters ?? "")?.[1]) || undefined;
  // A cloud model takes none of the user's memory.
  const usual = ((shown.remote_host || origin === CLOUD) && most) || USUAL_CONTEXT_TOKENS;
  return {
    contextTokens: Math.min(Math.max(own ?? usual, LEAST_CONTEXT_TOKENS), most ?? Infinity),
    takesImages: shown.capabilities?.includes("vision") ?? true,
  };
}
