import type { Endpoint } from "./endpoint";
import type { Model } from "./model";

/** Loads the providers' clients, which are large. */
export async function connect(endpoint: Endpoint, key: string | undefined): Promise<Model> {
  const { sdkModel } = await import("./sdk");
  if (endpoint.provider !== "ollama") return sdkModel(endpoint, key);
  const { ollamaContextTokens } = await import("./ollama");
  return { ...sdkModel(endpoint, key), contextTokens: await ollamaContextTokens(endpoint, key) };
}
