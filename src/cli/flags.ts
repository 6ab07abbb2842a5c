import { entriesOf } from "../config/entries";
import type { SettingsHost, SettingsLayer } from "../config/layers";
import { optionNamed, type OptionName } from "../config/options";
import { failure } from "./exit";

export const COMMAND_LINE = "the command line";

/** As commander names them. */
export interface Flags {
  readonly config?: string;
  readonly json?: boolean;
  readonly mode?: string;
  readonly sandbox?: string;
  readonly allow?: string[];
  readonly ask?: string[];
  readonly deny?: string[];
  readonly trust?: boolean;
  readonly safe?: boolean;
  readonly dangerouslySkipApproval?: boolean;
  readonly approval?: string;
  readonly approveLevel?: string;
  readonly approveAllTools?: boolean;
  readonly approvalTimeout?: string;
  readonly guardrail?: string[];
  readonly agent?: string;
  readonly model?: string;
  readonly baseUrl?: string;
  readonly effort?: string;
  readonly daemon?: boolean;
  readonly dryRun?: boolean;
  readonly continue?: boolean;
}

type Setting = readonly [flag: string, option: OptionName, value: unknown];

/** Throws where a flag's value is not one that its option takes. */
export function settingsOf(flags: Flags): SettingsHost {
  const isTrusting = flags.trust || flags.dangerouslySkipApproval || flags.safe === false;
  const all: Setting[] = [
    ["--mode", "defaultMode", flags.mode],
    ["--sandbox", "sandbox", flags.sandbox],
    ["--allow", "allow", flags.allow],
    ["--ask", "ask", flags.ask],
    ["--deny", "deny", flags.deny],
    ["--trust", "enabled", isTrusting ? false : undefined],
    ["--approval", "backend", flags.approval],
    ["--approve-level", "approveLevel", flags.approveLevel],
    ["--approve-all-tools", "approveAllTools", flags.approveAllTools],
    ["--approval-timeout", "timeout", flags.approvalTimeout],
    ["--guardrail", "guardrails", flags.guardrail],
    ["--agent", "agent", flags.agent],
    ["--model", "model", flags.model],
    ["--base-url", "baseUrl", flags.baseUrl],
    ["--effort", "effort", flags.effort],
  ];
  const given = all.filter(([, , value]) => value !== undefined);
  for (const setting of given) check(setting);
  // As one layer, so that of two flags that each choose a mode the stricter holds.
  const layers = [layerOf(given, COMMAND_LINE)];
  return { layers: () => [], overrides: () => layers, configFile: flags.config };
}

function check(setting: Setting): void {
  const [flag, , value] = setting;
  // An unset variable in a script must not drop a rule in silence.
  if ([value].flat().some((item) => String(item).trim() === "")) throw failure(`${flag} needs a value.`);
  entriesOf(layerOf([setting], flag), (warning) => {
    throw failure(warning.replace(/ It is skipped\.$/, ""));
  });
}

function layerOf(settings: readonly Setting[], source: string): SettingsLayer {
  const within = (isApproval: boolean): Record<string, unknown> =>
    Object.fromEntries(
      settings
        .filter(([, option]) => (optionNamed(option).group === "approval") === isApproval)
        .map(([, option, value]) => [option, value]),
    );
  return { source, origin: "user", style: "flags", values: { ...within(false), approval: within(true) } };
}
