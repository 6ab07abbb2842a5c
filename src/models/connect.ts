import type { Endpoint } from "./endpoint";
import type { Model } from "./model";

/** Loads the providers' clients, which are large. */
export async function connect(endpoint: Endpoint, key: string | undefined): Promise<Model> {
  const { sdkModel } = await import("./sdk");
  return sdkModel(endpoint, key);
}
