import { isRuleOrPolicy, permissions, type Permission } from "../engine/permissions";
import { changeOf, replay, replaySummary } from "../engine/replay";
import { RuleEditor } from "../config/edit-rules";
import { itemsOf } from "../config/entries";
import { lintRules, POLICY_TOOL } from "../config/lint";
import { PERSONAL_GRANTS } from "../config/load";
import { findName, unknownName } from "../config/names";
import { OPTION_NAMES, optionNamed } from "../config/options";
import { messageOf } from "../base/errors";
import type { RuleList } from "../policy/rule";
import { meaningOf } from "../policy/rule-meaning";
import { ruleProblem } from "../policy/rule-problem";
import { maskSecrets } from "../policy/secret-text";
import { oneLine, plural } from "../base/text";
import { EXIT, failure } from "./exit";
import type { Flags } from "./flags";
import { timeOf } from "./log";
import { confirmed, open } from "./open";
import { print, printJson, printTable, tell } from "./print";

const MAX_EXAMPLES = 10;

export function listPermissions(flags: Flags): void {
  const { project } = open(flags);
  for (const warning of project.config.warnings) tell(["yellow", warning]);
  const all = permissions(project);
  if (flags.json) {
    for (const { list, rule, meaning, source, state, lastUsed } of all)
      printJson({ list, rule, meaning, source, state, lastUsed });
  } else if (all.length === 0) print("There are no rules yet.");
  else {
    const rows = all.map(({ list, rule, source, state, lastUsed }) => [
      list,
      rule,
      source,
      state,
      lastUsed ? timeOf(lastUsed) : "never",
    ]);
    printTable(["List", "Rule", "Source", "State", "Last used"], rows);
  }
}

export async function addPermission(
  list: RuleList,
  rule: string,
  flags: { personal?: boolean; yes?: boolean },
): Promise<void> {
  const problem = ruleProblem(rule, list);
  if (problem) throw failure(problem);
  if (flags.personal && list !== "allow")
    throw failure("Personal grants hold only allow rules. Use ~/.assent/config.yaml.");
  const { project, terminal } = open({});
  const { config } = project;
  const isPersonal = list === "allow" && (flags.personal || config.get("saveGrants") === "personal");
  const place = isPersonal ? PERSONAL_GRANTS : ".vscode/settings.json";
  print(["bold", `${list} ${oneLine(rule, 500)}`], `: ${oneLine(meaningOf(rule.trim()), 500)}`);
  const added = { setting: list, value: rule.trim(), parsed: rule.trim(), source: place, origin: "user" } as const;
  const finding = lintRules([...config.entries, added]).find(({ entry }) => entry === added);
  if (finding) print(["yellow", finding.message]);
  const replayed = await replay(project, { add: { list, rule } });
  print(replaySummary(replayed));
  const examples = new Set(
    replayed.changed.map((change) => `${oneLine(change.entry.subject, 120)}: ${changeOf(change)}`),
  );
  for (const example of [...examples].slice(0, MAX_EXAMPLES)) print(`  ${example}`);
  if (examples.size > MAX_EXAMPLES) print(`  and ${examples.size - MAX_EXAMPLES} more`);
  if (!(await confirmed(terminal, `Save it to ${place}?`, flags.yes))) return;
  await new RuleEditor(config).add(list, rule, isPersonal ? "personal" : "workspace");
  print(`Saved to ${place}.`);
}

export async function revokePermission(rule: string, flags: Flags & { list?: string }): Promise<void> {
  const all = permissions(open(flags).project).filter(({ list }) => namesList(flags.list ?? list, list));
  const found = all.filter((each) => isNamed(each, rule.trim()));
  if (all.length === 0) throw failure("There is no rule to revoke.");
  if (found.length === 0)
    throw failure(
      `${unknownName(rule, "rule", [...new Set(all.map((each) => each.name ?? each.rule))].slice(0, 50))}.`,
    );
  const lists = new Set(found.map(({ list }) => list));
  // Whoever takes back a grant must not lift a restriction with it.
  if (lists.size > 1) throw failure(`That is in ${[...lists].join(" and ")}. Say which with --list.`);
  for (const permission of found.toReversed()) {
    try {
      await permission.revoke();
      const { list, name, source } = permission;
      print(oneLine(`Revoked ${list} ${name ?? permission.rule} in ${source}.`, Infinity));
    } catch (error) {
      tell(["red", messageOf(error)]);
      process.exitCode = EXIT.failed;
    }
  }
}

function namesList(written: string, list: string): boolean {
  const option = OPTION_NAMES.find((name) => name === list);
  return findName(written, [list, ...((option && optionNamed(option).aliases) ?? [])]) !== undefined;
}

/** A setting with one value also goes by its key. A list's key would stand for all of its items. */
function isNamed({ list, rule, name }: Permission, written: string): boolean {
  if (written === rule || written === name) return true;
  if (isRuleOrPolicy(list)) return false;
  const [, key = "", value] = /^([^:\s]*)(?::?\s+(.+))?$/s.exec(written) ?? [];
  const isSingle = OPTION_NAMES.some((each) => each === list && !optionNamed(each).many);
  return namesList(key, list) && (value === undefined ? isSingle : value === rule || value === name);
}

export function lintPermissions(flags: Flags): void {
  const { entries, unreviewed, warnings } = open(flags).project.config;
  const unreadable = warnings.map((message) => ({ kind: "unreadable", message }));
  // A policy that waits for consent is in both lists.
  const policies = new Map(itemsOf([...entries, ...unreviewed], "policies").map((each) => [each.path ?? each, each]));
  const tools = [...policies.values()].flatMap(({ parsed, source }) =>
    (parsed.required_tools ?? []).map((value) => ({ setting: POLICY_TOOL, value, source })),
  );
  const found = lintRules([...entries, ...unreviewed, ...tools]).map(({ entry, ...finding }) => ({
    ...finding,
    list: entry.setting,
    rule: maskSecrets(entry.value, {}),
    source: entry.source,
  }));
  const problems = [...unreadable, ...found];
  if (problems.length > 0) process.exitCode = EXIT.failed;
  if (flags.json) return problems.forEach((problem) => printJson(problem));
  for (const { message } of unreadable) print(["yellow", oneLine(message, 1000)]);
  for (const { source, list, rule, kind, message } of found) {
    print(["bold", oneLine(`${source}: ${list} ${rule}`, 500)]);
    print(["yellow", `  ${kind}: `], oneLine(message, 1000));
  }
  print(`${plural(problems.length, "problem")}.`);
}
