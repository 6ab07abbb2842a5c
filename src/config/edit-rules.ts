import path from "node:path";
import type { RuleList } from "../policy/rule";
import { ruleProblem } from "../policy/rule-problem";
import type { Choices } from "../store/choices";
import { consentKey } from "./consent";
import { withEntry } from "./edit-entry";
import { rewriteFile, withRules } from "./edit-settings";
import type { ConfigEntry } from "./entries";
import { choicesOf, settingsLock } from "./files";
import type { LiveConfig } from "./live-config";
import { PERSONAL_GRANTS, personalRulesOf } from "./load";
import { saveGrants } from "./save-grants";

export type RulePlace = "workspace" | "personal" | "user";

/** Rewrites settings that only the editor can find: the user's, or those of a workspace that has no file yet. */
export type SettingsRewriter = (
  origin: ConfigEntry["origin"],
  change: (text: string, file: string) => string,
) => Promise<void>;

/** Adds, changes and removes rules where they are kept, and keeps the user's consent in step. */
export class RuleEditor {
  constructor(
    private readonly config: LiveConfig,
    private readonly rewriteSettings?: SettingsRewriter,
  ) {}

  /** `personal` takes only allow rules. */
  async add(list: RuleList, given: string, place: RulePlace): Promise<void> {
    const rule = checked(given, list);
    if (place === "personal") {
      if (list !== "allow") throw new Error("Your personal grants hold only allow rules.");
      return saveGrants(this.config, [{ rule, scope: "personal" }]);
    }
    const { roots, settings } = this.config.location;
    const isShared = place === "workspace";
    const root = isShared && !settings.workspaceFile && roots.length === 1 ? roots[0] : undefined;
    const file = root ? path.join(root, ".vscode/settings.json") : isShared ? settings.workspaceFile : undefined;
    const target = { setting: list, value: rule, root, file, origin: place, source: `${place} settings` };
    if (isShared) await this.config.consent.save([target]);
    await this.rewrite(target, (text, name) => withRules(text, name, list, [rule]));
    this.config.refresh();
  }

  /** Also withdraws the consent, so the entry waits for review if a pull brings it back. */
  revoke(entry: ConfigEntry): Promise<void> {
    return this.change(entry, undefined);
  }

  async edit(entry: ConfigEntry, given: string): Promise<void> {
    const rule = checked(given, entry.setting);
    if (!this.isInForce(entry)) throw new Error(`That rule is no longer in ${entry.source}. Nothing was changed.`);
    if (rule !== entry.value) await this.change(entry, rule);
  }

  /** Between the workspace's files and the personal grants. It allows no more afterwards. */
  async move(entry: ConfigEntry): Promise<void> {
    const { setting, value, source, origin, root, path: [block] = [] } = entry;
    const { location } = this.config;
    if (setting !== "allow" || !this.isInForce(entry))
      throw new Error("Only an allow rule that is in force can be moved.");
    if (source === PERSONAL_GRANTS) await this.add("allow", value, "workspace");
    else if (origin !== "workspace") throw new Error(`This rule is in ${source}, which holds for every workspace.`);
    else if (String(block).toLowerCase() === "surfaces" || (root !== undefined && location.roots.length > 1))
      throw new Error("This rule holds for one folder or surface. As a personal grant it would hold for all.");
    else await saveGrants(this.config, [{ rule: value, scope: "personal" }]);
    await this.revoke(entry);
  }

  private isInForce(entry: ConfigEntry): boolean {
    this.config.refresh();
    return this.config.entries.some((each) => each.source === entry.source && consentKey(each) === consentKey(entry));
  }

  private async change(entry: ConfigEntry, value: string | undefined): Promise<void> {
    const isShared = entry.origin === "workspace";
    const changed = (rules: readonly string[] = []): string[] => [
      ...new Set(rules.flatMap((rule) => (rule.trim() === entry.value ? (value ?? []) : rule))),
    ];
    if (entry.source === PERSONAL_GRANTS) await this.choose(undefined, ({ grants }) => ({ grants: changed(grants) }));
    else if (entry.source === personalRulesOf(entry.root, this.config.location)) {
      const list = entry.setting as RuleList;
      await this.choose(entry.root, ({ rules }) => ({ rules: { ...rules, [list]: changed(rules?.[list]) } }));
    } else {
      // Accepted first, so that the user is never asked to review their own edit.
      if (isShared && value !== undefined) await this.config.consent.save([{ ...entry, value }]);
      await this.rewrite(entry, (text, file) => withEntry(text, file, entry, value, this.config.location.surface));
    }
    if (isShared) {
      await this.choose(entry.root, ({ accepted }) => ({
        accepted: accepted.filter((key) => key !== consentKey(entry)),
      }));
    }
    this.config.refresh();
  }

  private async rewrite(
    { file, root, origin, source }: Pick<ConfigEntry, "file" | "root" | "origin" | "source">,
    change: (text: string, file: string) => string,
  ): Promise<void> {
    if (file !== undefined)
      return rewriteFile(file, settingsLock({ origin, root }, this.config.location), (text) => change(text, file));
    if (!this.rewriteSettings || !/^(user|workspace) settings$/.test(source))
      throw new Error(`Assent cannot change ${source} from here. Change it there.`);
    await this.rewriteSettings(origin, change);
  }

  private choose(root: string | undefined, change: (choices: Choices) => Partial<Choices>): Promise<void> {
    return choicesOf(root, this.config.location).update((old) => ({ ...old, ...change(old) }));
  }
}

function checked(rule: string, list: string): string {
  const problem = ruleProblem(rule, list);
  if (problem) throw new Error(problem);
  return rule.trim();
}
