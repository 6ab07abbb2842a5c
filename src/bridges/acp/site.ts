import path from "node:path";
import { startProgram, type ProgramLaunch, type SpokenTo } from "../../processes/program";
import { commandVariables, MODEL_KEY } from "../../processes/variables";

/** Where an agent's process runs: on the host, or in a draft's sandbox. */
export interface Site {
  readonly variables: NodeJS.ProcessEnv;
  /** A folder for files that it is to read. */
  readonly folder: string;
  /** Where the agent finds the first workspace folder. */
  readonly cwd: string;
  readonly signInAdvice: string;
  /** `launch` names files as the host has them. */
  start(launch: ProgramLaunch): SpokenTo | Promise<never>;
}

export function hostSite(root: string, store: string): Site {
  const keys = Object.entries(process.env).filter(([key]) => MODEL_KEY.test(key) && !/^ASSENT_/i.test(key));
  const variables = { ...commandVariables(process.env, root), ...Object.fromEntries(keys) };
  const signInAdvice = "Sign in with its own program, or set its key, and try again.";
  return { variables, signInAdvice, cwd: root, folder: path.join(store, "agents"), start: startProgram };
}
