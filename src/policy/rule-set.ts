import { posix } from "node:path";
import { isPrivateHost } from "./addresses";
import type { Effect, FileEffect, FilePath, NetworkEffect, RunEffect } from "./effects";
import { messageOf } from "../base/errors";
import { PathRules } from "./path-rules";
import { join, rootOf, type Places } from "./places";
import { parseRestriction } from "./restriction";
import { parseRule, type Rule, type RuleEntry } from "./rule";
import { allowsRun, bareRule, restrictsRun, unversioned, withoutOwnFolder } from "./run-match";
import { isSecretPath } from "./sensitive";
import { fitsWildcards, WILDCARD } from "./words";

export interface BadRule extends RuleEntry {
  readonly problem: string;
}

type PathKind = "read" | "edit" | "delete";

const ALLOWED_BY = { read: ["read"], write: ["edit"], delete: ["delete"] } as const;
const RESTRICTED_BY = { read: ["read"], write: ["edit", "read"], delete: ["delete", "edit", "read"] } as const;

/** One list of rules, indexed for matching. Restricting lists match generously, allowing ones strictly. */
export class RuleSet {
  readonly bad: BadRule[] = [];
  private readonly isEmpty: boolean;
  private readonly runs = new Map<string, { words: readonly string[]; entry: RuleEntry }[]>();
  private readonly paths: Record<PathKind, PathRules>;
  private readonly lines = new Map<string, RuleEntry>();
  /** Families, hosts and tool names, each under its kind. */
  private readonly named = new Map<string, RuleEntry>();
  private readonly toolPatterns: { name: string; entry: RuleEntry }[] = [];

  constructor(
    entries: readonly RuleEntry[],
    private readonly stance: "allowing" | "restricting",
    places: Places,
    /** The workspace folder whose settings these are. They allow nothing in another one. */
    readonly root?: FilePath,
  ) {
    this.isEmpty = entries.length === 0;
    const paths = (): PathRules => new PathRules(places, stance === "restricting");
    this.paths = { read: paths(), edit: paths(), delete: paths() };
    for (const entry of entries) {
      try {
        for (const rule of stance === "allowing" ? [parseRule(entry.rule)] : parseRestriction(entry.rule))
          this.add(rule, entry);
      } catch (error) {
        this.bad.push({ ...entry, problem: messageOf(error) });
      }
    }
  }

  get restrictsPaths(): boolean {
    return Object.values(this.paths).some(({ isEmpty }) => !isEmpty);
  }

  forTool(tool: string): RuleEntry | undefined {
    if (this.isEmpty) return undefined;
    const name = tool.toLowerCase();
    return this.named.get(`tool ${name}`) ?? this.toolPatterns.find((it) => fitsWildcards(it.name, name, "*"))?.entry;
  }

  forLine(line: string | undefined): RuleEntry | undefined {
    return line === undefined || this.lines.size === 0 ? undefined : this.lines.get(line.trim());
  }

  forEffect(effect: Effect): RuleEntry | undefined {
    if (this.isEmpty) return undefined;
    switch (effect.kind) {
      case "read":
      case "write":
      case "delete":
        return this.forFile(effect);
      case "fetch":
      case "send":
        return this.forHost(effect);
      case "run":
        return this.forRun(effect) ?? (effect.ownFolderAt ? this.forRun(withoutOwnFolder(effect)) : undefined);
      default:
        return undefined;
    }
  }

  /** A rule that names this secret file, rather than covering it along with others. */
  naming({ path }: FileEffect): RuleEntry | undefined {
    return this.paths.read.find(path.real, ({ rule }) => {
      const glob = rule.slice(rule.indexOf("(") + 1, rule.lastIndexOf(")")).trim();
      if (!/[*?{]/.test(glob)) return true;
      // A name that `..` leaves again, or that is one choice in braces, says nothing of the files that match.
      const certain = posix.normalize(`/${glob.replaceAll("\\", "/").replace(/\{.*\}/s, "{}")}`);
      return isSecretPath(certain.replaceAll("*", ""));
    });
  }

  private add(rule: Rule, entry: RuleEntry): void {
    switch (rule.kind) {
      case "run": {
        const words = this.stance === "allowing" ? rule.words : bareRule(rule.words);
        const key = runKey(words[0]!);
        if (!this.runs.has(key)) this.runs.set(key, []);
        this.runs.get(key)!.push({ words, entry });
        break;
      }
      case "read":
      case "edit":
      case "delete":
        this.paths[rule.kind].add(rule.glob, entry);
        break;
      case "exact":
        this.lines.set(rule.line, entry);
        break;
      case "fetch":
      case "send":
        this.named.set(`${rule.kind} ${rule.host}`, entry);
        break;
      default:
        if (rule.name.includes("*")) this.toolPatterns.push({ name: rule.name, entry });
        else this.named.set(`${rule.kind} ${rule.name}`, entry);
    }
  }

  private forFile({ kind, path, tree, folder }: FileEffect): RuleEntry | undefined {
    const allowing = this.stance === "allowing";
    // Only a rule that covers any depth below a folder covers a walk through it.
    const real = allowing && tree && folder ? join(path.real, `${WILDCARD}/`.repeat(8) + WILDCARD) : path.real;
    for (const ruleKind of (allowing ? ALLOWED_BY : RESTRICTED_BY)[kind]) {
      const rules = this.paths[ruleKind];
      const found = rules.find(real) ?? (allowing ? undefined : rules.find(path.spelled));
      if (found) return found;
    }
    return undefined;
  }

  private forHost({ kind, host, followsRedirects, family }: NetworkEffect): RuleEntry | undefined {
    const byFamily = family && kind === "fetch" && this.named.get(`family ${family}`);
    if (byFamily) return byFamily;
    const restricting = this.stance === "restricting";
    if (!restricting && isPrivateHost(host))
      return this.named.get(`${kind} ${host}`) ?? this.named.get(`${kind} ${host.replace(/:\d+$/, "")}:*`);
    const hosts = restricting ? [host, host.replace(/:\d+$/, "")] : [host];
    const patterns = hosts.flatMap((name) =>
      name.split(".").flatMap((_, index, labels) => {
        const domain = labels.slice(index).join(".");
        if (index === 0) return [domain];
        return restricting ? [`*.${domain}`, domain] : [`*.${domain}`];
      }),
    );
    // Whoever may not fetch from a host may not send to it either.
    const kinds = restricting ? [kind, "fetch"] : [kind];
    const keys = kinds.flatMap((each) => [...patterns, "*"].map((pattern) => `${each} ${pattern}`));
    const entry = this.named.get(keys.find((key) => this.named.has(key)) ?? "");
    if (entry || !restricting || !followsRedirects) return entry;
    // A redirect may lead to any host.
    return [...this.named].find(([key]) => kinds.some((each) => key.startsWith(`${each} `)))?.[1];
  }

  private forRun(run: RunEffect): RuleEntry | undefined {
    const restrictsPackages = this.stance === "restricting" && run.needs === "packages";
    const byFamily =
      (run.family && this.named.get(`family ${run.family}`)) ??
      (restrictsPackages ? this.named.get("family @packages") : undefined);
    if (byFamily || this.runs.size === 0) return byFamily;
    const [words, matches] = this.stance === "allowing" ? [run.words, allowsRun] : [run.bareWords, restrictsRun];
    const under = (key: string): RuleEntry | undefined =>
      this.runs.get(key)?.find((rule) => matches(rule.words, run))?.entry;
    return under(words[0] ?? "") ?? under(unversioned(words[0] ?? "")) ?? under(WILDCARD);
  }
}

/** One set for the rules of each workspace folder, and one for those that hold in all of them. */
export function allowingSets(entries: readonly RuleEntry[], places: Places): RuleSet[] {
  return [...new Set(entries.map(({ root }) => root))].map((root) => {
    const own = entries.filter((entry) => entry.root === root);
    const folder = root === undefined ? undefined : rootOf(places.real(root), places);
    return new RuleSet(own, "allowing", places, folder);
  });
}

function runKey(word: string): string {
  return word.includes(WILDCARD) ? WILDCARD : word;
}
