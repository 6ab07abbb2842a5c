import type { Endpoint } from "./endpoint";
import type { Model } from "./model";

/** Loads the providers' clients, which are large. */
export async function connect(endpoint: Endpoint, key: string | undefined): Promise<Model> {
  const { sdkModel } = await import("./sdk");
  if (endpoint.provider !== "ollama") return sdkModel(endpoint, key);
  const { OLLAMA_STALL_MS, ollamaContextTokens } = await import("./ollama");
  return { ...sdkModel(endpoint, key, OLLAMA_STALL_MS), contextTokens: await ollamaContextTokens(endpoint, key) };
}
