import type { LanguageModelV3Usage } from "@ai-sdk/provider";
import type { Endpoint } from "./endpoint";
import type { Usage } from "./model";
import { SERVICES, type Service } from "./services.macro";

const VERSION_SUFFIX = /-(\d{8}|\d{4}-\d\d-\d\d)$/;
/** The list has no size for these. */
const GEMINI_PRO = /^gemini-(pro-latest|[\d.]+-pro(-preview.*)?)$/;
const GEMINI_PRO_WINDOW = 1_048_576;
/** OpenAI keeps this much of a large window for the reply, and refuses input that reaches into it. */
const OPENAI_RESERVE = { from: 400_000, tokens: 128_000 };

function serviceAt({ origin }: Endpoint): Service | undefined {
  return SERVICES.find((service) => new RegExp(service.origin).test(origin));
}

/** How much input a model takes. Behind a gateway, a provider's model is taken to be the same model. */
export function contextTokensOf(endpoint: Endpoint): number | undefined {
  const service = serviceAt(endpoint) ?? SERVICES.find(({ id }) => id === endpoint.provider);
  const name = endpoint.id.toLowerCase();
  const windows = new Map(Object.entries(service?.windows ?? {}));
  const window = windows.get(name) ?? windows.get(name.replace(VERSION_SUFFIX, ""));
  if (window === undefined) return service?.id === "google" && GEMINI_PRO.test(name) ? GEMINI_PRO_WINDOW : undefined;
  const isOpenAi = service?.id === "openai" || name.startsWith("openai/");
  return isOpenAi && window >= OPENAI_RESERVE.from ? window - OPENAI_RESERVE.tokens : window;
}

/** A reply's tokens, with their list price at a service's own address. A gateway or a local server sets its own. */
export async function usageOf(endpoint: Endpoint, tokens: LanguageModelV3Usage): Promise<Usage | undefined> {
  const { total: input, cacheRead: cached } = tokens.inputTokens;
  if (input === undefined) return undefined;
  const service = serviceAt(endpoint);
  // A reply is worth more than its price: the list throws on counts that do not add up.
  const cost = service && (await costOf(service, endpoint.id, tokens).catch(() => undefined));
  return {
    input,
    output: tokens.outputTokens.total ?? 0,
    ...(!!cached && { cached }),
    ...(cost !== undefined && { cost }),
  };
}

async function costOf(
  { id: providerId }: Service,
  model: string,
  { inputTokens, outputTokens }: LanguageModelV3Usage,
): Promise<number | undefined> {
  const { calcPrice } = await import("@pydantic/genai-prices");
  // Both the clients and the list count reads and writes of the cache within the input, and thinking within the output.
  const usage = {
    input_tokens: inputTokens.total,
    cache_read_tokens: inputTokens.cacheRead ?? 0,
    cache_write_tokens: inputTokens.cacheWrite ?? 0,
    output_tokens: outputTokens.total ?? 0,
  };
  const price = calcPrice(usage, model, { providerId });
  // Some models are listed without a price.
  return price?.model_price.input_mtok === undefined ? undefined : price.total_price;
}
