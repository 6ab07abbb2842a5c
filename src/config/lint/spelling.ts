import { existsSync } from "node:fs";
import path from "node:path";
import { messageOf } from "../../base/errors";
import { FAMILY_NAMES } from "../../policy/families";
import { nearest, toolsMeant } from "../../policy/near-names";
import { isBareWord, parseRestriction } from "../../policy/restriction";
import { hostOf, parseRule, toolName, type Rule, type RuleList } from "../../policy/rule";
import { ruleProblem } from "../../policy/rule-problem";
import { WILDCARD } from "../../policy/words";
import { claudeRule } from "../import/claude";
import { BUILT_IN_TOOLS } from "../../policy/tool-names";
import type { Finding, LintEntry } from "./finding";

const FORMS = ["run", "exact", "read", "edit", "delete", "fetch", "send"];
const SYSTEM_FOLDER =
  /^\/+(\*\*|\*?$|(private\/)?(etc|tmp|var)\b|(bin|boot|dev|home|lib|media|mnt|nix|opt|proc|root|run|sbin|srv|sys|usr|Applications|Library|System|Users|Volumes|[a-z])(\/|$))/;
const SYNONYMS: ReadonlyMap<string, string> = new Map([
  ...["bash", "shell", "exec", "execute_command"].map((name) => [name, "run"] as const),
  ...["write", "write_file", "edit_file"].map((name) => [name, "edit"] as const),
  ["read_file", "read"],
  ["delete_file", "delete"],
  ["web_fetch", "fetch"],
]);

export function misspelling(entry: LintEntry, platform: NodeJS.Platform): Finding | undefined {
  const text = entry.value.trim();
  const restricts = entry.setting !== "allow";
  let rule: Rule;
  try {
    if (restricts) parseRestriction(text);
    rule = parseRule(text);
  } catch (error) {
    const meant = [fromClaude(entry, platform), ...guesses(text)].find(
      (guess) => guess && !ruleProblem(guess, entry.setting),
    );
    const effect = entry.setting === "allow" ? "It is skipped." : "The agent does not run until it is fixed.";
    return suggesting("unreadable", `This rule cannot be read: ${messageOf(error)}. ${effect}`, meant);
  }
  if (rule.kind === "run" && rule.words.at(-1)!.endsWith(`:${WILDCARD}`) && /[^\s]:\*\s*\)$/.test(text)) {
    // `npm run test:*` is a fair rule for `test:unit`.
    if (rule.words.length <= 2 && !/^(make|rake|just|task|yarn|pnpm|gradle)$/.test(rule.words.at(-2) ?? ""))
      return suggesting(
        "misspelt",
        restricts ? "Here :* is taken for any further words." : "Here :* matches only a word with a colon.",
        text.replace(/:\*\s*\)$/, " *)"),
      );
  }
  if (restricts && "glob" in rule && seemsFromWorkspace(rule.glob, entry.root)) {
    const message = "A first / is the top of the disk. This rule holds from there and from the workspace folder.";
    return suggesting("misspelt", message, `${rule.kind}(.${rule.glob})`);
  }
  if (rule.kind !== "tool" || BUILT_IN_TOOLS.includes(rule.name)) return undefined;
  if (rule.name.includes("*") && !text.startsWith("mcp__")) return undefined;
  const isForm = FORMS.includes(rule.name);
  const meant =
    fromClaude(entry, platform) ??
    (isForm ? undefined : toolsMeant(rule.name)[0]) ??
    (restricts && !isForm && isBareWord(rule.name) ? `run(${rule.name} *)` : undefined);
  if (!meant && !isForm) return undefined;
  const hint = isForm && !meant ? ` Write ${rule.name}(…) with what it is for.` : "";
  return suggesting("misspelt", `No built-in tool has this name.${hint}`, meant);
}

/** A name in a policy's `required_tools`. One that is far from every built-in name may be an MCP server's. */
export function misspeltTool(written: string): Finding | undefined {
  const [meant] = toolsMeant(toolName(written.trim()));
  return meant ? suggesting("misspelt", `No built-in tool is named ${written}.`, meant) : undefined;
}

function seemsFromWorkspace(glob: string, root: string | undefined): boolean {
  if (!glob.startsWith("/") || SYSTEM_FOLDER.test(glob)) return false;
  const top = glob.split("/")[1]!;
  return !existsSync(`/${top}`) || (root !== undefined && existsSync(path.join(root, top)));
}

function suggesting(kind: Finding["kind"], message: string, replacement: string | undefined): Finding {
  return { kind, message: replacement ? `${message} Did you mean ${replacement}?` : message, replacement };
}

function fromClaude({ setting, value }: LintEntry, platform: NodeJS.Platform): string | undefined {
  const source = { product: "claude", scope: "workspace", file: "", label: "" } as const;
  const [only, ...more] = claudeRule(value, setting as RuleList, source, { home: "~", platform });
  return only?.rules.length === 1 && more.length === 0 ? only.rules[0] : undefined;
}

function guesses(text: string): (string | undefined)[] {
  if (text.startsWith("@")) return [nearest(text.toLowerCase(), FAMILY_NAMES)];
  const [, written, quoted] = /^(\w+)\s*\((.*?)\)?$/s.exec(text) ?? [];
  const body = quoted?.replace(/^["'`‘“„](.*)["'`’”“]$/s, "$1");
  if (written === undefined || body === undefined) return [/^[\w-]+ /.test(text) ? `run(${text})` : undefined];
  const form = SYNONYMS.get(written.toLowerCase()) ?? nearest(written.toLowerCase(), FORMS);
  if (form === "fetch" || form === "send") return [`${form}(${hostOf(body) ?? body.replace(/^domain:/, "")})`];
  if (form !== "run") return [form && `${form}(${body})`];
  return [`run(${body.replace(/(?<=\S):\*$/, " *")})`, body.includes("*") ? undefined : `exact(${body})`];
}

/** `run(git push)` reads as if it stopped every push. */
export function missingStar({ setting, value }: LintEntry): Finding | undefined {
  const [, command] = /^run\(\s*([a-z][\w.-]*(?: +[a-z][\w:-]*)?)\s*\)$/i.exec(value.trim()) ?? [];
  if (setting === "allow" || command === undefined) return undefined;
  const message = `This rule misses ${command} with a further argument. For that line alone, write exact(${command}).`;
  return suggesting("misspelt", message, `run(${command} *)`);
}
