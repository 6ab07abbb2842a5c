import { needsConsent } from "../config/consent";
import { entriesOf, type ConfigEntry } from "../config/entries";
import type { SettingsLayer } from "../config/layers";
import { toolName } from "../policy/rule";
import type { Risk } from "../policy/risk";
import type { Config, Policy } from "./config";

export const PROGRAM = "the program's options";
export const CANNOT_LOOSEN = "An extension can only add restrictions to the user's configuration";

/** A program's own options, as layers over the user's. Each is checked before it counts. */
export class OwnOptions {
  private readonly added: SettingsLayer[];
  /** For each tool, the last word on whether it asks. */
  private readonly requirements = new Map<string, SettingsLayer>();

  constructor(
    config: Config,
    private readonly isExtension: boolean,
  ) {
    this.added = [this.checked(config)];
  }

  get layers(): SettingsLayer[] {
    return [...this.added, ...this.requirements.values()];
  }

  addPolicy(policy: Policy): void {
    this.added.push(this.checked({ policies: [policy] }));
  }

  require(tool: string, risk: Risk | undefined): void {
    // `approve` takes a tool's name and no other rule.
    this.entriesIn(this.layerOf({ approve: [tool] }));
    this.requirements.set(toolName(tool), this.checked({ ask: [tool], risk: risk && { [tool]: risk } }));
  }

  waive(tool: string): void {
    this.requirements.set(toolName(tool), this.checked({ approve: [tool] }));
  }

  private layerOf(config: Config): SettingsLayer {
    const source = this.isExtension ? "an extension's options" : PROGRAM;
    return { source, origin: "user", style: "yaml", values: { ...structuredClone(config) } };
  }

  private entriesIn(layer: SettingsLayer): ConfigEntry[] {
    // Warnings come again when the configuration loads.
    return entriesOf(layer, () => undefined, "editor");
  }

  private checked(config: Config): SettingsLayer {
    const layer = this.layerOf(config);
    const entries = this.entriesIn(layer);
    const loosening = this.isExtension && entries.find((entry) => !onlyRestricts(entry));
    if (loosening) throw new Error(`${CANNOT_LOOSEN}, so it cannot set ${loosening.path!.join(".")}.`);
    return layer;
  }
}

/** Whatever the user's own values are, now or later. */
function onlyRestricts(entry: ConfigEntry): boolean {
  const { setting, parsed } = entry;
  if (setting === "approveAllTools") return parsed === true;
  return (
    ["ask", "deny", "guardrails", "policies", "risk"].includes(setting) &&
    !needsConsent({ ...entry, origin: "workspace" }, [])
  );
}
