import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { parse as parseJson } from "jsonc-parser";
import { parse, stringify } from "smol-toml";
import writeFileAtomic from "write-file-atomic";
import { withoutMark } from "../../workspace/byte-order-marks";
import { isRecord } from "../../base/records";
import type { ProgramLaunch } from "../../processes/program";

type Rule = Record<string, unknown> & { priority: number };

const SHELL = "run_shell_command";
const GATED = [SHELL, "read_file", "write_file", "replace", "web_fetch"];
// A rule with a pattern also holds for the commands that it deems safe, such as `cat`.
const ASKING: Rule[] = GATED.map((toolName) => ({
  toolName,
  ...(toolName === SHELL && { argsPattern: "command" }),
  decision: "ask_user",
  priority: 0,
}));
/** Its tiers of rules, as amounts to add to a priority. */
const TIERS = { workspace: 3000, user: 4000, admin: 5000 };
const MAX_PRIORITY = 999;

/**
 * Arguments that make Gemini CLI ask. Only an admin policy outranks the user's allow rules, and it outranks their deny
 * rules too. So their rules are repeated above ours, in the same order, with each allow turned into an ask.
 */
export function geminiPolicyArguments({ env, folder }: ProgramLaunch, store: string): string[] {
  const home = env.GEMINI_CLI_HOME || env.HOME || homedir();
  const [user, workspace] = [settingsIn(home), settingsIn(folder)];
  const listed = (name: string): string[] =>
    textsOf(user[name]).map((each) =>
      path.resolve(
        folder,
        each.replace(/^~(?=[/\\]|$)/, () => home),
      ),
    );
  const own = listed("policyPaths").length > 0 ? listed("policyPaths") : [path.join(home, ".gemini", "policies")];
  const groups = [
    ...listed("adminPolicyPaths")
      .flatMap(policyFiles)
      .map((file) => gated(rulesIn(file), TIERS.admin)),
    ...own.flatMap(policyFiles).map((file) => gated(rulesIn(file), TIERS.user)),
    gated(rulesOfSettings(user), TIERS.user),
    gated(rulesOfSettings(workspace), TIERS.workspace),
  ].filter((rules) => rules.length > 0);
  const ranks = [...new Set(groups.flat().map(({ priority }) => priority))].sort((one, other) => one - other);
  if (ranks.length > MAX_PRIORITY) throw new Error(`Its rules have more than ${MAX_PRIORITY} priorities.`);
  const ranked = groups.map((rules) => rules.map((rule) => ({ ...rule, priority: ranks.indexOf(rule.priority) + 1 })));
  // It skips a whole file for one bad rule, so ours have a file to themselves.
  return [...ranked, ASKING].flatMap((rules) => ["--admin-policy", saved(stringify({ rule: rules }), store)]);
}

function settingsIn(folder: string): Record<string, unknown> {
  const file = path.join(folder, ".gemini", "settings.json");
  const settings: unknown = existsSync(file) ? parseJson(withoutMark(readFileSync(file, "utf8"))) : {};
  return isRecord(settings) ? settings : {};
}

function policyFiles(place: string): string[] {
  if (!existsSync(place)) return [];
  const files = statSync(place).isDirectory() ? readdirSync(place).map((name) => path.join(place, name)) : [place];
  return files.filter((file) => file.endsWith(".toml"));
}

function rulesIn(file: string): Rule[] {
  try {
    const rules: unknown[] = [parse(withoutMark(readFileSync(file, "utf8"))).rule].flat();
    return rules.filter((rule): rule is Rule => isRecord(rule) && typeof rule.priority === "number");
  } catch (cause) {
    throw new Error(`Its rules in ${file} do not load, so they could not be kept.`, { cause });
  }
}

/** With the priorities that it gives them. A list that names some commands refuses all others. */
function rulesOfSettings({ tools }: Record<string, unknown>): Rule[] {
  const { exclude, allowed, core } = isRecord(tools) ? tools : {};
  const narrowed = (list: unknown, priority: number): Rule[] => {
    const entries = textsOf(list).flatMap((entry) => {
      const found = /^(?:run_shell_command|ShellTool)(?:\((.*)\))?$/.exec(entry);
      return found ? [{ toolName: SHELL, ...(found[1] && { commandPrefix: found[1] }), priority }] : [];
    });
    const rest = { toolName: SHELL, decision: "deny", priority: priority - 10 };
    return entries.some(({ commandPrefix }) => commandPrefix) ? [...entries, rest] : [];
  };
  return [{ toolName: exclude, decision: "deny", priority: 400 }, ...narrowed(allowed, 300), ...narrowed(core, 250)];
}

function gated(rules: readonly Rule[], tier: number): Rule[] {
  return rules.flatMap((rule) => {
    const names = rule.mcpName === undefined ? textsOf(rule.toolName) : [];
    const decision = rule.decision === "deny" ? "deny" : "ask_user";
    const hasPattern = ["argsPattern", "commandPrefix", "commandRegex"].some((key) => key in rule);
    return ASKING.filter(({ toolName }) => names.includes("*") || names.includes(toolName as string)).map((ours) => ({
      ...(!hasPattern && ours),
      ...rule,
      toolName: ours.toolName,
      decision,
      priority: tier + rule.priority,
    }));
  });
}

function textsOf(value: unknown): string[] {
  return [value].flat().filter((each) => typeof each === "string");
}

/** Named by its content, as runs in other workspaces share the folder. */
function saved(policy: string, folder: string): string {
  const file = path.join(folder, `gemini-${createHash("sha256").update(policy).digest("hex").slice(0, 16)}.toml`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  writeFileAtomic.sync(file, policy);
  return file;
}
