import type { Project } from "../engine/project";
import type { Engine } from "../engine/conversation";
import { modelFromVariables } from "../engine/model-from-variables";
import type { LiveConfig } from "../config/live-config";
import type { Model } from "../models/model";
import { messageOf } from "../base/errors";
import { failure } from "./exit";
import { COMMAND_LINE, type Flags } from "./flags";

/** A continued run keeps its agent, and `--model` alone means Assent's own. */
export async function engineOf(project: Project, flags: Flags, continued: string | undefined): Promise<Engine> {
  const earlier = continued === undefined ? undefined : await project.open(continued);
  earlier?.close();
  const chosen = flags.model && !flags.agent ? undefined : project.config.get("agent");
  if (earlier && flags.agent && chosen !== earlier.agent)
    throw failure("The last run had another agent, and keeps it.");
  return (earlier ? earlier.agent : chosen) || modelOf(project.config);
}

/** The model of this name, or else the configured one. */
export function modelOf(config: LiveConfig, name?: string): Promise<Model> {
  return modelFromVariables(config, COMMAND_LINE, name).catch((error: unknown) => {
    throw failure(`${messageOf(error)}\nChoose with --model and --base-url, or in ~/.assent/config.yaml.`);
  });
}
