import { APICallError } from "@ai-sdk/provider";
import { hasCode } from "../base/errors";
import { isRecord } from "../base/records";
import { oneLine } from "../base/text";
import type { Endpoint } from "./endpoint";
import { PROVIDERS } from "./providers";
import { retryAfterMs } from "./retry-after";

const MAX_DETAIL_LENGTH = 400;
const MAX_WAIT_MS = 60_000;
const TOO_LONG =
  /context.(length|window|size)|(prompt|input) is too long|exceeds the maximum number of tokens|tokens exceed the configured limit/i;
// Google answers a bad key with status 400.
const BAD_KEY = /API key not valid/i;
// OpenAI answers an empty account with status 429.
const NO_CREDIT = /insufficient_quota/;

// llama.cpp says so with status 500, and OpenRouter with 404.
const NO_IMAGES = /image input/i;
const REFUSALS = [400, 413, 415, 422];
const ABOUT_REASONING = /reasoning|think|effort/i;

const BAD_CERTIFICATE = [
  ...["DEPTH_ZERO_SELF_SIGNED_CERT", "SELF_SIGNED_CERT_IN_CHAIN", "UNABLE_TO_VERIFY_LEAF_SIGNATURE"],
  ...["UNABLE_TO_GET_ISSUER_CERT_LOCALLY", "CERT_HAS_EXPIRED", "ERR_TLS_CERT_ALTNAME_INVALID"],
];

export const BROKE_OFF = "The reply broke off before its end.";

/** Whether another try may help. By the client's word alone, we would also wait for a server that is not there. */
export function isTransient(error: unknown): boolean {
  if (!APICallError.isInstance(error)) return isOverloaded(error) || isMalformedCall(error);
  return (
    error.isRetryable &&
    error.statusCode !== 200 &&
    !hasCode(error.cause, ...BAD_CERTIFICATE) &&
    !hasCode(error.cause, "ECONNREFUSED", "ENOTFOUND") &&
    !NO_CREDIT.test(error.responseBody ?? "") &&
    !NO_IMAGES.test(error.message) &&
    !TOO_LONG.test(error.message)
  );
}

/** Whether the server objects to something in the request, other than its key or its length. */
function isRefusal(error: unknown): error is APICallError {
  if (!APICallError.isInstance(error) || TOO_LONG.test(error.message) || BAD_KEY.test(error.message)) return false;
  return REFUSALS.includes(error.statusCode ?? 0) || NO_IMAGES.test(error.message);
}

/** Whether it objects to the options for reasoning, or to being sent its earlier thinking. */
export function refusedReasoning(error: unknown): "options" | "history" | undefined {
  if (!isRefusal(error)) return undefined;
  const said = `${error.message} ${error.responseBody ?? ""}`;
  if (/reasoning_content\W+(is )?(unsupported|not (supported|permitted|allowed))/i.test(said)) return "history";
  return ABOUT_REASONING.test(said) && !/signature|reasoning_content/.test(said) ? "options" : undefined;
}

/** Anthropic can say so after its reply has begun. */
function isOverloaded(error: unknown): boolean {
  return isRecord(error) && (error.type === "overloaded_error" || error.type === "api_error");
}

/** Gemini and Ollama end a reply so where the model wrote a call that they cannot parse. */
function isMalformedCall(error: unknown): boolean {
  return error instanceof Error && /^(MALFORMED_FUNCTION_CALL$|error parsing tool call)/.test(error.message);
}

/** How long the server asks to be left alone, in milliseconds, where that is under a minute. */
export function waitAskedFor(error: unknown): number | undefined {
  const { "retry-after-ms": exact, "retry-after": after } = (error as APICallError).responseHeaders ?? {};
  const wait = exact === undefined ? retryAfterMs(after) : Number(exact);
  return wait >= 0 && wait < MAX_WAIT_MS ? wait : undefined;
}

/** Its message says what went wrong and what to do, then the server's own words, without the key. */
export function explainFailure(error: unknown, endpoint: Endpoint, key: string | undefined): Error {
  // An error inside a stream is a plain object or a string.
  const said = typeof error === "string" ? error : ((error as Partial<Error> | undefined)?.message ?? "");
  if (isWebPage(error)) {
    const advice = "Set the base URL to the server's API, which often ends in /v1.";
    return new Error(`${endpoint.url} serves a web page, not a model. ${advice}`, { cause: error });
  }
  const detail = oneLine(key ? said.replaceAll(key, "[key]") : said, MAX_DETAIL_LENGTH);
  const advice = adviceFor(error, said, endpoint);
  const explained = new Error(detail && detail !== advice ? `${advice} (${detail})` : advice, { cause: error });
  const code = TOO_LONG.test(said) ? "CONTEXT_FULL" : isRefusal(error) && "REQUEST_REFUSED";
  return Object.assign(explained, code && { code });
}

/** With any other status, the page is a gateway's way to report that status. */
function isWebPage(error: unknown): boolean {
  return (
    APICallError.isInstance(error) && [200, 404, 405].includes(error.statusCode ?? 0) && isHtml(error.responseHeaders)
  );
}

export function isHtml(headers: Record<string, string> | undefined): boolean {
  return /^(text\/html|application\/xhtml)/i.test(headers?.["content-type"] ?? "");
}

function adviceFor(error: unknown, said: string, { id, url, origin, provider }: Endpoint): string {
  if (TOO_LONG.test(said)) return `The conversation is too long for ${id}. Start a new run with a narrower task.`;
  if (isOverloaded(error)) return `${origin} is overloaded, or failed during its reply.`;
  if (isMalformedCall(error)) return `${id} wrote a tool call that cannot be read.`;
  if (!APICallError.isInstance(error)) return BROKE_OFF;
  if (hasCode(error.cause, ...BAD_CERTIFICATE))
    return `The certificate of ${origin} is not trusted. If your network has its own authority, name that file in NODE_EXTRA_CA_CERTS.`;
  const { statusCode: status, responseBody = "" } = error;
  if (status === undefined) return `Cannot reach ${origin}. Check that the server is running, and the base URL.`;
  if (status < 300) return BROKE_OFF;
  if (status < 400) return `${url} redirects elsewhere. Set the base URL to the final address.`;
  if (status === 401 || BAD_KEY.test(said))
    return `${origin} needs a valid key. Choose the model again in the editor, or set ${PROVIDERS[provider].keyVariable}.`;
  if (status === 403) return `${origin} does not let this key use ${id}.`;
  if (NO_IMAGES.test(said)) return `${id} takes no images.`;
  if (status === 404) return `${url} has no model named ${id}, or is the wrong base URL.`;
  if (status === 402 || NO_CREDIT.test(responseBody)) return `The account at ${origin} is out of credit.`;
  if (status === 429) return `${origin} is limiting the rate of requests.`;
  return `${origin} ${status < 500 ? "refused the request" : "failed"} with status ${status}.`;
}
