import type { LivePolicy } from "../config/live-policy";
import { connect, endpointOf, isHomeOfKey } from "../models/endpoint";
import type { Model } from "../models/model";
import { EDITOR_PREFIX, PROVIDERS } from "../models/providers";
import { asUsage, failure } from "./exit";
import { COMMAND_LINE } from "./flags";
import { tell } from "./print";

const CHOOSE = "Give --model, such as anthropic/claude-sonnet-5-5, or set model in ~/.assent/config.yaml.";

/** The model of this name, or else the configured one, with the key that is meant for its address. */
export function modelOf(policy: LivePolicy, name = policy.model): Promise<Model> {
  if (!name) throw failure(`No model is chosen. ${CHOOSE}`);
  if (name.toLowerCase().startsWith(EDITOR_PREFIX)) throw failure(`${name} exists only in the editor. ${CHOOSE}`);
  const addresses = policy.entries.filter(({ setting }) => setting === "baseUrl");
  const isTyped = addresses.at(-1)?.source === COMMAND_LINE;
  // An address belongs to the provider that it was set with.
  const configured = policy.entries.findLast(({ setting, source }) => setting === "model" && source !== COMMAND_LINE);
  const owner = (isTyped ? undefined : configured?.value) ?? policy.model ?? name;
  const isOwn = providerOf(owner) === providerOf(name);
  const endpoint = asUsage(() => endpointOf(name, isOwn ? policy.baseUrl : undefined));
  const { keyVariable, needsKey } = PROVIDERS[endpoint.provider];
  const key = policy.variables[keyVariable]?.trim() || undefined;
  if (!key && needsKey)
    throw failure(`${name} needs a key. Set ${keyVariable} in the environment or in ~/.assent/.env.`);
  const usersAddress = addresses.findLast(({ origin }) => origin === "user")?.value;
  if (!key || (isTyped && isOwn) || isHomeOfKey(endpoint, usersAddress)) return connect(endpoint, key);
  const withheld = `${keyVariable} is not sent to ${endpoint.origin} unless you name that address with --base-url.`;
  if (needsKey) throw failure(withheld);
  tell(["yellow", withheld]);
  return connect(endpoint, undefined);
}

function providerOf(model: string): string {
  return model.split("/")[0]!.toLowerCase();
}
