import { findSkills } from "../agent/skills";
import { consentKey, type ConsentEntry } from "../config/consent";
import { consentMeaning } from "../config/consent-wording";
import { RuleEditor, type SettingsRewriter } from "../config/edit-rules";
import type { ConfigEntry } from "../config/entries";
import { OPTION_NAMES, optionNamed } from "../config/options";
import { DecisionLog } from "../log";
import type { ApprovalPolicy } from "../policy/approval-policies";
import { meaningOf } from "../policy/rule-meaning";
import { maskSecrets } from "../policy/secret-text";
import type { Project } from "./project";

const VERBS: Partial<Record<ConfigEntry["setting"], string>> = { allow: "Allows", ask: "Asks before", deny: "Denies" };

/** A rule or policy in force, or anything of the workspace's that needs consent. Its text is untrusted. */
export interface Permission {
  /** The same in each listing, and no other's. */
  readonly id: string;
  /** The setting, or `skill`. */
  readonly list: string;
  /** The rule or value as written, or a policy's or skill's name. */
  readonly rule: string;
  /** Of an item in a map, such as an MCP server. */
  readonly name?: string;
  /** In plain words. */
  readonly meaning: string;
  readonly source: string;
  /** A `dormant` consent is to something that the files do not bring now, as on another branch or surface. */
  readonly state: "active" | "dormant" | "unreviewed" | "declined";
  /** When it last decided a logged call, in ISO 8601. */
  readonly lastUsed?: string;
  /** None for a skill or a dormant consent. */
  readonly entry?: ConfigEntry;
  /** Withdraws the consent to it. A rule or a policy is also removed from its place. */
  revoke(): Promise<void>;
}

/** When each rule and policy last decided a call. Keep one to read only what was logged since. */
export class LastUses {
  private readonly times = new Map<string, string>();
  private newest: string | undefined;

  constructor(private readonly log: DecisionLog) {}

  catchUp(): void {
    const known = this.newest;
    for (const { time, run, id, reasons } of this.log.newestFirst()) {
      const mark = `${time} ${run} ${id}`;
      if (mark === known) break;
      if (this.newest === known) this.newest = mark;
      for (const { rule, policy, because } of reasons) {
        // `because` starts with the rule's list, which in Don't Ask mode is not the decision.
        const key = rule ? `${because.split(" ", 1)[0]} ${rule}` : policy && `policies ${policy}`;
        if (key && time > (this.times.get(key) ?? "")) this.times.set(key, time);
      }
    }
  }

  of(list: string, rule: string): string | undefined {
    return this.times.get(`${list} ${rule}`) ?? this.times.get(`${list} ${maskSecrets(rule, {})}`);
  }
}

/** Throws while the configuration does not load. To add, edit or move a rule, use `RuleEditor`. */
export function permissions(
  { config, storeFolder }: Pick<Project, "config" | "storeFolder">,
  { uses = new LastUses(new DecisionLog(storeFolder)), rewriteSettings }: PermissionOptions = {},
): Permission[] {
  config.refreshOrThrow();
  const { entries, accepted, unreviewed, declined, otherConsents } = config;
  // A policy that waits is also in force, as far as it restricts. It is listed once.
  const waiting = new Set([...unreviewed, ...declined].map(({ path }) => path));
  const active = entries.filter(({ setting, path }) => isRuleOrPolicy(setting) && !waiting.has(path));
  if (active.length > 0) uses.catchUp();
  const editor = new RuleEditor(config, rewriteSettings);
  const listed =
    (state: Permission["state"]) =>
    (entry: ConfigEntry): Permission => {
      const { setting: list, value, parsed, source } = entry;
      const rule = list === "policies" ? (parsed as ApprovalPolicy).name : value;
      const revoke = (): Promise<void> =>
        isRuleOrPolicy(list) ? editor.revoke(entry) : config.consent.save([], [entry]);
      const [meaning, lastUsed] = [inPlainWords(entry), uses.of(list, rule)];
      return { id: idOf(entry), list, rule, name: entry.key, meaning, source, state, lastUsed, entry, revoke };
    };
  const skills = otherConsents.some(({ setting }) => setting === "skill") ? findSkills(config.location).skills : [];
  const ofConsent = (consent: ConsentEntry): Permission => {
    const { setting: list, value, root } = consent;
    const skill = skills.find((each) => each.consent.root === root && consentKey(each.consent) === consentKey(consent));
    return {
      id: idOf(consent),
      list,
      rule: list === "skill" ? value.replace(/ \w+$/, "") : value,
      name: OPTION_NAMES.some((name) => name === list && optionNamed(name).many === "map")
        ? /^\["(.*?)",/.exec(value)?.[1]
        : undefined,
      meaning: skill
        ? `While it runs, allows ${skill.autoApprove.join(", ")}`
        : "Counts whenever the workspace's files bring it",
      source: skill?.source ?? consent.source,
      state: skill ? "active" : "dormant",
      revoke: () => config.consent.save([], [consent]),
    };
  };
  const all = [
    ...active.map(listed("active")),
    ...accepted.filter(({ setting }) => !isRuleOrPolicy(setting)).map(listed("active")),
    // A restriction needs no consent, so there is none to withdraw.
    ...otherConsents.filter(({ setting }) => !["ask", "deny", "guardrails"].includes(setting)).map(ofConsent),
    ...unreviewed.map(listed("unreviewed")),
    ...declined.map(listed("declined")),
  ];
  return [...new Map(all.map((each) => [each.id, each])).values()];
}

function idOf(entry: ConsentEntry): string {
  return JSON.stringify([entry.root, entry.source, consentKey(entry)]);
}

interface PermissionOptions {
  readonly uses?: LastUses;
  readonly rewriteSettings?: SettingsRewriter;
}

export function isRuleOrPolicy(setting: string): boolean {
  return setting in VERBS || setting === "policies";
}

function inPlainWords(entry: ConfigEntry): string {
  const verb = VERBS[entry.setting];
  return verb ? `${verb} ${meaningOf(entry.value)}` : consentMeaning(entry);
}
