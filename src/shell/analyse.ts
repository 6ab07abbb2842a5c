import type { Effect, FilePath } from "../policy/effects";
import { plural } from "../base/text";
import { isComputed } from "../policy/words";
import { analyseBash } from "./bash/interpreter";
import type { Analysers, Site } from "./call";
import { Findings, type Setting } from "./findings";
import { addUnderstood, invoke, invokeWrapped } from "./invoke";
import { analysePowerShell } from "./powershell/interpreter";

const MAX_COMMAND_LENGTH = 256_000;

const ANALYSERS: Analysers = {
  program: invoke,
  wrapped: invokeWrapped,
  bash: analyseBash,
  powershell: analysePowerShell,
};

/** The effects of a line in the platform's shell; never none. Throws past a limit, where no rule can be applied. */
export function analyseCommand(command: string, folder: FilePath, setting: Setting): Effect[] {
  if (command.length > MAX_COMMAND_LENGTH) {
    throw new Error(`it is longer than ${plural(MAX_COMMAND_LENGTH, "character")}; put it in a file`);
  }
  if (isComputed(command)) throw new Error("it holds a control character");
  const findings = new Findings(setting);
  const site: Site = { findings, folder, variables: new Map(), depth: 0, analysers: ANALYSERS };
  if (setting.resolver.platform.windows) analysePowerShell(command, site);
  else analyseBash(command, site);
  if (findings.isEmpty) addUnderstood([":"], site);
  return findings.finish();
}
