import * as vscode from "vscode";
import { groupBy } from "../../base/records";
import type { Project } from "../../engine/project";
import { isRuleOrPolicy, LastUses, permissions, type Permission } from "../../engine/permissions";
import { PERSONAL_GRANTS } from "../../config/load";
import { DecisionLog } from "../../log";
import { parseRule } from "../../policy/rule";
import { meaningOf } from "../../policy/rule-meaning";
import { oneLine, visible } from "../../base/text";
import type { Row, TreeContent } from "../history/lazy-tree";
import { shortTime } from "../history/wording";
import { plain } from "../plain";
import { RuleActions } from "./actions";
import { rewriteSettings } from "./settings-document";

export interface PermissionRow extends Row {
  readonly permission: Permission;
}

const GROUPS = {
  unreviewed: { label: "Waits for review", icon: "warning" },
  accepted: { label: "Accepted", icon: "unlock" },
  deny: { label: "Deny", icon: "circle-slash" },
  ask: { label: "Ask", icon: "question" },
  policies: { label: "Policies", icon: "law" },
  allow: { label: "Allow", icon: "check" },
  dormant: { label: "Accepted, not in use", icon: "history" },
  declined: { label: "Declined", icon: "close" },
};

/** Far longer than the gap in a double click. */
const HOLD_MS = 2000;
const DONE = { revoke: "revoked", move: "moved" };

/** The rules, policies and accepted settings, by list and by the place that holds them. */
export class Permissions implements TreeContent {
  readonly actions: RuleActions;
  private readonly log: DecisionLog;
  private readonly uses: LastUses;
  private listed: readonly Permission[] = [];
  private heldUntil = 0;
  /** The rows that are being removed, or just were, and what became of each. */
  private readonly leaving = new Map<string, string | undefined>();

  constructor(private readonly project: Project) {
    this.actions = new RuleActions(project);
    this.log = new DecisionLog(project.storeFolder);
    this.uses = new LastUses(this.log);
  }

  /** All rows keep their places for a while, or the second half of a double click would hit the next one's button. */
  async remove(permission: Permission, action: keyof typeof DONE): Promise<void> {
    const { id } = permission;
    if (this.leaving.has(id) || !this.list().some((each) => each.id === id && each.state === permission.state)) return;
    this.leaving.set(id, undefined);
    try {
      if (await this.actions[action](permission)) this.leaving.set(id, DONE[action]);
    } finally {
      if (this.leaving.get(id) === undefined) this.leaving.delete(id);
      this.heldUntil = Date.now() + HOLD_MS;
    }
  }

  stamp(): string {
    if (this.isHeld()) return JSON.stringify([...this.leaving]);
    const { config } = this.project;
    config.refresh();
    const lists = [config.entries, config.unreviewed, config.declined, config.otherConsents].map((entries) =>
      entries.map(({ setting, value, source }) => [setting, value, source]),
    );
    return JSON.stringify([this.log.stamp, config.error, lists, new Date().toDateString()]);
  }

  rows(): ReturnType<TreeContent["rows"]> {
    if (!this.isHeld()) this.listed = this.list();
    const all = this.listed;
    const groups = Object.entries(GROUPS).flatMap(([group, { label, icon }]) => {
      const own = all.filter((each) => groupOf(each) === group);
      const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
      return [...groupBy(own, ({ source }) => source)].map(([source, held]) => ({
        id: `${group} ${source}`,
        label,
        description: plain(source),
        collapsibleState: group === "declined" ? Collapsed : Expanded,
        children: held.map((each) => rowOf(each, icon, this.leaving.get(each.id))),
      }));
    });
    const isPersonal = this.project.config.get("saveGrants") === "personal";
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

  private list(): Permission[] {
    return permissions(this.project, { uses: this.uses, rewriteSettings });
  }

  private isHeld(): boolean {
    const isHeld = Date.now() < this.heldUntil || [...this.leaving.values()].includes(undefined);
    if (!isHeld) this.leaving.clear();
    return isHeld;
  }
}

function groupOf({ state, list }: Permission): string {
  return state !== "active" ? state : isRuleOrPolicy(list) ? list : "accepted";
}

function rowOf(permission: Permission, icon: string, outcome: string | undefined): PermissionRow {
  const { id, list, rule, name, meaning, source, state, lastUsed } = permission;
  const use = lastUsed ? `used ${shortTime(lastUsed)}` : "unused";
  const isRule = state === "active" && isRuleOrPolicy(list);
  const waits = state === "unreviewed" || state === "declined";
  // Without an id, the editor would take a row for whichever stands in its place.
  const row = {
    id,
    permission,
    label: plain(oneLine(isRule ? shortMeaning(permission) : `${list}: ${name ?? rule}`, 120)),
  };
  if (outcome) return { ...row, description: outcome, iconPath: new vscode.ThemeIcon("dash") };
  return {
    ...row,
    description: plain(oneLine(isRule ? `${use} · ${list === "policies" ? meaning : rule}` : meaning, 300)),
    tooltip: visible(
      [rule.slice(0, 1000), meaning, `In ${source}; ${isRule ? use : waits ? "not accepted" : "accepted"}`].join("\n"),
    ),
    iconPath: new vscode.ThemeIcon(icon),
    contextValue: (waits ? ["review"] : isRule ? abilitiesOf(permission) : ["revoke"]).join(" "),
    command: waits
      ? { title: "Review", command: "assent.reviewSettings" }
      : { title: "Show", command: "assent.showRule", arguments: [{ permission }] },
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
function abilitiesOf({ list, source, entry }: Permission): string[] {
  if (source === PERSONAL_GRANTS) return ["revoke", "edit", "share"];
  return ["revoke", "edit", ...(list === "allow" && entry?.origin === "workspace" ? ["personal"] : [])];
}
