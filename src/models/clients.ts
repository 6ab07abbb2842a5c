import { createAnthropic } from "@ai-sdk/anthropic";
import { createGoogleGenerativeAI } from "@ai-sdk/google";
import { createOpenAI } from "@ai-sdk/openai";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import type { LanguageModelV3, SharedV3ProviderOptions } from "@ai-sdk/provider";
import type { Endpoint } from "./endpoint";
import { fetchFor } from "./transport";

export interface Client {
  readonly model: LanguageModelV3;
  readonly options?: SharedV3ProviderOptions;
  /** Put on a message to cache the prompt up to its end. The other providers cache unasked. */
  readonly cacheMark?: SharedV3ProviderOptions;
  readonly strictTools?: false;
  /** It takes its thinking back only after the very content that led to it. */
  readonly bindsThinking?: true;
}

export function clientFor({ provider, id, url }: Endpoint, key: string | undefined): Client {
  // Given no key or address, a client would take its own from the environment.
  const settings = { baseURL: url, apiKey: key ?? "", fetch: fetchFor(url) };
  switch (provider) {
    case "anthropic":
      return {
        model: createAnthropic(settings)(id),
        cacheMark: { anthropic: { cacheControl: { type: "ephemeral" } } },
        bindsThinking: true,
      };
    case "openai":
      // Strict schemas cannot have optional arguments.
      return { model: createOpenAI(settings).responses(id), options: { openai: { store: false } }, strictTools: false };
    case "google":
      return { model: createGoogleGenerativeAI(settings)(id) };
    case "ollama":
    case "openai-compatible":
      // This client files a thought signature under its own name, but sends back only one filed under "google".
      return { model: createOpenAICompatible({ ...settings, name: "google", includeUsage: true })(id) };
  }
}
