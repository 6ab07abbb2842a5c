import path from "node:path";
import { groupBy } from "../base/records";
import { messageOf } from "../base/errors";
import type { Grant } from "../policy/verdict";
import { choicesOf, configFiles, settingsLock, type ConfigFile, type ProjectLocation } from "./files";
import type { LiveConfig } from "./live-config";
import { PERSONAL_GRANTS } from "./load";
import { readText } from "./text-file";

/** Saves grants that outlast the run. */
export async function saveGrants(config: LiveConfig, given: readonly Grant[]): Promise<void> {
  const { location } = config;
  const grants = given.map((grant) => ({ ...grant, scope: scopeOf(config, grant) }));
  const personal = grants.filter(({ scope }) => scope === "personal").map(personalRule);
  if (personal.length > 0) {
    await choicesOf(undefined, location).update((choices) => ({
      ...choices,
      grants: [...new Set([...choices.grants, ...personal])],
    }));
  }
  const shared = grants.filter(({ scope }) => scope === "workspace");
  // Accepted first, so that the user is never asked to review their own click.
  await config.consent.save(shared.map(({ rule, root }) => ({ setting: "allow", value: rule, root, source: "" })));
  for (const [root, own] of groupBy(shared, (grant) => grant.root)) await share(own, root, location);
  config.refresh();
}

/** Where a grant would be saved, in words. */
export function destinationOf(config: LiveConfig, grant: Grant): string {
  const scope = scopeOf(config, grant);
  if (scope !== "workspace") return scope === "run" ? "the rules of this run" : PERSONAL_GRANTS;
  return sharedSettings(grant.root, config.location)?.source ?? "workspace settings";
}

function scopeOf(config: LiveConfig, { scope }: Grant): Grant["scope"] {
  return scope === "workspace" && config.get("saveGrants") === "personal" ? "personal" : scope;
}

async function share(grants: readonly Grant[], root: string | undefined, location: ProjectLocation): Promise<void> {
  const rules = grants.map(({ rule }) => rule);
  const file = sharedSettings(root, location)?.file;
  if (location.settings.addAllowRules) {
    // Throws on a file that is not UTF-8, which the editor would write back damaged.
    if (file !== undefined) readText(file);
    return location.settings.addAllowRules(rules, root).catch((cause: unknown) => {
      throw new Error(`${file ?? "The workspace settings"} cannot be written: ${messageOf(cause)}`, { cause });
    });
  }
  if (file === undefined) throw new Error("These folders have no settings in common.");
  const { addAllowRules } = await import("./edit-settings");
  await addAllowRules(file, rules, settingsLock({ origin: "workspace", root }, location));
}

function sharedSettings(root: string | undefined, location: ProjectLocation): ConfigFile | undefined {
  const files = configFiles(location).filter(({ file, origin }) => origin === "workspace" && !/\.ya?ml$/.test(file));
  return files.find((file) => file.root === root) ?? (files.length === 1 ? files[0] : undefined);
}

/** The personal list belongs to no one folder, so a folder's rule is written out in full. */
function personalRule({ rule, root }: Grant): string {
  return root === undefined ? rule : rule.replace("(", () => `(${root.replaceAll(path.sep, "/")}/`);
}
