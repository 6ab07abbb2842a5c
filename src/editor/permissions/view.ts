import * as vscode from "vscode";
import type { Assent } from "../../app/assent";
import { LastUses, permissions, type Permission } from "../../app/permissions";
import { PERSONAL_GRANTS } from "../../config/load";
import { DecisionLog } from "../../gate/log";
import { parseRule } from "../../policy/rule";
import { meaningOf } from "../../policy/rule-meaning";
import { oneLine, visible } from "../../policy/text";
import type { Row, TreeContent } from "../history/lazy-tree";
import { shortTime } from "../history/wording";
import type { showPage } from "../pages";
import { plain } from "../plain";
import { RuleActions } from "./actions";
import { rewriteSettings } from "./settings-document";

export interface PermissionRow extends Row {
  readonly permission: Permission;
}

const GROUPS = {
  unreviewed: { label: "Waits for review", icon: "warning" },
  deny: { label: "Deny", icon: "circle-slash" },
  ask: { label: "Ask", icon: "question" },
  policies: { label: "Policies", icon: "law" },
  allow: { label: "Allow", icon: "check" },
  declined: { label: "Declined", icon: "close" },
};

/** The rules and policies, by list and by the place that holds them. */
export class Permissions implements TreeContent {
  readonly actions: RuleActions;
  private readonly log: DecisionLog;
  private readonly uses: LastUses;

  constructor(
    private readonly assent: Assent,
    show: typeof showPage,
  ) {
    this.actions = new RuleActions(assent, show);
    this.log = new DecisionLog(assent.storeFolder);
    this.uses = new LastUses(this.log);
  }

  stamp(): string {
    const { policy } = this.assent;
    policy.refresh();
    const lists = [policy.entries, policy.unreviewed, policy.declined].map((entries) =>
      entries.map(({ setting, value, source }) => [setting, value, source]),
    );
    return JSON.stringify([this.log.stamp, policy.error, lists, new Date().toDateString()]);
  }

  rows(): ReturnType<TreeContent["rows"]> {
    const all = permissions(this.assent, { uses: this.uses, rewriteSettings });
    const groups = Object.entries(GROUPS).flatMap(([group, { label, icon }]) => {
      const own = all.filter(({ state, list }) => (state === "active" ? list : state) === group);
      const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
      return [...new Set(own.map(({ source }) => source))].map((source) => ({
        id: `${group} ${source}`,
        label,
        description: plain(source),
        collapsibleState: group === "declined" ? Collapsed : Expanded,
        children: own.filter((each) => each.source === source).map((each) => rowOf(each, icon)),
      }));
    });
    const isPersonal = this.assent.policy.get("saveGrants") === "personal";
    const place: Row = {
      label: `New grants: ${isPersonal ? "only for me" : "shared"}`,
      description: isPersonal ? PERSONAL_GRANTS : "workspace settings",
      tooltip: "Where Approve always saves a rule. Click to change it.",
      iconPath: new vscode.ThemeIcon(isPersonal ? "person" : "organization"),
      command: { title: "Switch", command: "assent.switchSaveGrants" },
    };
    return {
      rows: [place, ...groups],
      message: all.length === 0 ? "There are no rules yet. Approve always saves one, or add your own." : undefined,
    };
  }
}

function rowOf(permission: Permission, icon: string): PermissionRow {
  const { list, rule, meaning, source, state, lastUsed } = permission;
  const use = lastUsed ? `used ${shortTime(lastUsed)}` : "unused";
  const isActive = state === "active";
  return {
    permission,
    label: plain(oneLine(isActive ? shortMeaning(permission) : `${list}: ${rule}`, 120)),
    description: plain(oneLine(isActive ? `${use} · ${list === "policies" ? meaning : rule}` : meaning, 300)),
    tooltip: visible([rule.slice(0, 1000), meaning, `In ${source}; ${isActive ? use : "not accepted"}`].join("\n")),
    iconPath: new vscode.ThemeIcon(icon),
    contextValue: abilitiesOf(permission).join(" "),
    command: isActive
      ? { title: "Show", command: "assent.showRule", arguments: [{ permission }] }
      : { title: "Review", command: "assent.reviewSettings" },
  };
}

/** The row's group says the rest. */
function shortMeaning({ list, rule }: Permission): string {
  if (list === "policies") return rule;
  const parsed = parseRule(rule);
  return parsed.kind === "exact"
    ? `running exactly ${parsed.line}`
    : meaningOf(rule).replace(/ with any further words$/, " …");
}

/** For the `when` clauses of the row's buttons. */
function abilitiesOf({ list, state, source, entry }: Permission): string[] {
  if (state !== "active") return ["review"];
  if (source === PERSONAL_GRANTS) return ["revoke", "edit", "share"];
  return ["revoke", "edit", ...(list === "allow" && entry.origin === "workspace" ? ["personal"] : [])];
}
