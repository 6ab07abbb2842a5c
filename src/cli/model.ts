import { modelFromVariables } from "../app/model-from-variables";
import type { LivePolicy } from "../config/live-policy";
import type { Model } from "../models/model";
import { messageOf } from "../policy/errors";
import { failure } from "./exit";
import { COMMAND_LINE } from "./flags";

/** The model of this name, or else the configured one. */
export function modelOf(policy: LivePolicy, name?: string): Promise<Model> {
  return modelFromVariables(policy, COMMAND_LINE, name).catch((error: unknown) => {
    throw failure(`${messageOf(error)}\nChoose with --model and --base-url, or in ~/.assent/config.yaml.`);
  });
}
