import type { LiveConfig } from "../config/live-config";
import { endpointOf, isHomeOfKey } from "../models/endpoint";
import { connect } from "../models/connect";
import type { Model } from "../models/model";
import { EDITOR_PREFIX, PROVIDERS, type Provider } from "../models/providers";

/**
 * The model of this name, or else the configured one, outside the editor. Its key comes from a variable, and goes to
 * an address other than its home only where the front end's own layer, `ownSource`, names that.
 */
export async function modelFromVariables(config: LiveConfig, ownSource: string, name = config.model): Promise<Model> {
  if (!name) throw new Error("No model is chosen. Set model to a name such as anthropic/claude-sonnet-5-5.");
  if (name.toLowerCase().startsWith(EDITOR_PREFIX)) throw new Error(`${name} exists only in the editor.`);
  const addresses = config.entries.filter(({ setting }) => setting === "baseUrl");
  const isNamed = addresses.at(-1)?.source === ownSource;
  const { baseUrl } = config.modelSettings(name, ownSource);
  const endpoint = endpointOf(name, baseUrl);
  const { keyVariable, needsKey }: Provider = PROVIDERS[endpoint.provider];
  const key = config.variables[keyVariable]?.trim() || undefined;
  if (!key && needsKey)
    throw new Error(`${name} needs a key. Set ${keyVariable} in the environment or in ~/.assent/.env.`);
  const usersAddress = addresses.findLast(({ origin }) => origin === "user")?.value;
  if (key && !(isNamed && baseUrl !== undefined) && !isHomeOfKey(endpoint, usersAddress))
    throw new Error(`${keyVariable} is not sent to ${endpoint.origin} unless base_url in ${ownSource} names it.`);
  return connect(endpoint, key);
}
