import { APICallError } from "@ai-sdk/provider";
import { hasCode } from "../base/errors";
import { isRecord } from "../base/records";
import { oneLine } from "../base/text";
import type { Endpoint } from "./endpoint";
import { PROVIDERS } from "./providers";
import { retryAfterMs } from "./retry-after";

const MAX_DETAIL_LENGTH = 400;
const MAX_WAIT_MS = 60_000;
const TOO_LONG = /context.(length|window|size)|(prompt|input) is too long|exceeds the maximum number of tokens/i;
// Google answers a bad key with status 400.
const BAD_KEY = /API key not valid/i;
// OpenAI answers an empty account with status 429.
const NO_CREDIT = /insufficient_quota/;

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
    !TOO_LONG.test(error.message)
  );
}

/** Anthropic can say so after its reply has begun. */
function isOverloaded(error: unknown): boolean {
  return isRecord(error) && (error.type === "overloaded_error" || error.type === "api_error");
}

/** Gemini ends a reply so where its model wrote a call that it cannot parse. */
function isMalformedCall(error: unknown): boolean {
  return error instanceof Error && error.message === "MALFORMED_FUNCTION_CALL";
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
  const detail = oneLine(key ? said.replaceAll(key, "[key]") : said, MAX_DETAIL_LENGTH);
  const advice = adviceFor(error, said, endpoint);
  const explained = new Error(detail && detail !== advice ? `${advice} (${detail})` : advice, { cause: error });
  return Object.assign(explained, TOO_LONG.test(said) && { code: "CONTEXT_FULL" });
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
  if (status === 404) return `${url} has no model named ${id}, or is the wrong base URL.`;
  if (status === 402 || NO_CREDIT.test(responseBody)) return `The account at ${origin} is out of credit.`;
  if (status === 429) return `${origin} is limiting the rate of requests.`;
  return `${origin} ${status < 500 ? "refused the request" : "failed"} with status ${status}.`;
}
