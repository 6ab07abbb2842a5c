import { createAnthropic } from "@ai-sdk/anthropic";
import { createGoogleGenerativeAI } from "@ai-sdk/google";
import { createOpenAI } from "@ai-sdk/openai";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import type { LanguageModelV3, SharedV3ProviderOptions } from "@ai-sdk/provider";
import { fetchWithoutTimeout } from "../network/proxied-fetch";
import type { Endpoint } from "./endpoint";
import type { Effort } from "./model";
import { ollamaModel } from "./ollama";
import { anthropicReasoning, compatibleReasoning, googleReasoning, openAiReasoning, type Reasoning } from "./reasoning";

export interface Client {
  readonly model: Pick<LanguageModelV3, "doStream">;
  readonly options?: SharedV3ProviderOptions;
  /** Put on a message to cache the prompt up to its end. The other providers cache unasked. */
  readonly cacheMark?: SharedV3ProviderOptions;
  readonly strictTools?: false;
  /** It takes its thinking back only after the very content that led to it. */
  readonly bindsThinking?: true;
  /** Where in `options` an effort goes, and the ways to ask for one. */
  readonly reasoning?: { readonly key: string; readonly ways: (id: string, effort: Effort | undefined) => Reasoning[] };
  /** Otherwise a tool's images follow its result, in a user message. */
  readonly imagesInResults?: true;
  readonly maxOutputTokens?: number;
}

/** Anthropic's client gives a model that it does not know 4,096, too few to write a long file. */
const OTHER_MODELS_OUTPUT = 16_384;

export function clientFor(endpoint: Endpoint, key: string | undefined): Client {
  const { provider, id, url } = endpoint;
  // Given no key or address, a client would take its own from the environment.
  const settings = { baseURL: url, apiKey: key ?? "", fetch: fetchWithoutTimeout };
  switch (provider) {
    case "anthropic":
      return {
        model: createAnthropic(settings)(id),
        cacheMark: { anthropic: { cacheControl: { type: "ephemeral" } } },
        bindsThinking: true,
        reasoning: { key: "anthropic", ways: anthropicReasoning },
        imagesInResults: true,
        maxOutputTokens: id.includes("claude-") ? undefined : OTHER_MODELS_OUTPUT,
      };
    case "openai":
      return {
        model: createOpenAI(settings).responses(id),
        options: { openai: { store: false } },
        // Strict schemas cannot have optional arguments.
        strictTools: false,
        reasoning: { key: "openai", ways: openAiReasoning },
        imagesInResults: true,
      };
    case "google":
      return {
        model: createGoogleGenerativeAI(settings)(id),
        reasoning: { key: "google", ways: googleReasoning },
        imagesInResults: true,
      };
    case "ollama":
      return {
        model: ollamaModel(endpoint, key),
        reasoning: { key: "ollama", ways: (_, effort) => compatibleReasoning(effort) },
      };
    case "openai-compatible":
      // This client files a thought signature under its own name, but sends back only one filed under "google".
      return {
        model: createOpenAICompatible({ ...settings, name: "google", includeUsage: true })(id),
        reasoning: { key: "google", ways: (_, effort) => compatibleReasoning(effort) },
      };
  }
}
