import type { Assent } from "../app/assent";
import type { Engine } from "../app/conversation";
import { modelFromVariables } from "../app/model-from-variables";
import type { LivePolicy } from "../config/live-policy";
import type { Model } from "../models/model";
import { messageOf } from "../policy/errors";
import { failure } from "./exit";
import { COMMAND_LINE, type Flags } from "./flags";

/** A continued run keeps its agent, and `--model` alone means Assent's own. */
export async function engineOf(assent: Assent, flags: Flags, continued: string | undefined): Promise<Engine> {
  const earlier = continued === undefined ? undefined : await assent.open(continued);
  earlier?.close();
  const chosen = flags.model && !flags.agent ? undefined : assent.policy.get("agent");
  if (earlier && flags.agent && chosen !== earlier.agent)
    throw failure("The last run had another agent, and keeps it.");
  return (earlier ? earlier.agent : chosen) || modelOf(assent.policy);
}

/** The model of this name, or else the configured one. */
export function modelOf(policy: LivePolicy, name?: string): Promise<Model> {
  return modelFromVariables(policy, COMMAND_LINE, name).catch((error: unknown) => {
    throw failure(`${messageOf(error)}\nChoose with --model and --base-url, or in ~/.assent/config.yaml.`);
  });
}
