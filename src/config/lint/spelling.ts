import { closest, distance } from "fastest-levenshtein";
import { messageOf } from "../../policy/errors";
import { FAMILY_NAMES } from "../../policy/families";
import { hostOf, parseRule, toolName, type Rule } from "../../policy/rule";
import { WILDCARD } from "../../policy/words";
import { claudeRule } from "../import/claude";
import type { List } from "../import/translation";
import { BUILT_IN_TOOLS } from "../../policy/tool-names";
import { readable, type Finding, type LintEntry } from "./finding";

const FORMS = ["run", "exact", "read", "edit", "delete", "fetch", "send"];
const SYNONYMS: ReadonlyMap<string, string> = new Map([
  ...["bash", "shell", "exec", "execute_command"].map((name) => [name, "run"] as const),
  ...["write", "write_file", "edit_file"].map((name) => [name, "edit"] as const),
  ["read_file", "read"],
  ["delete_file", "delete"],
  ["web_fetch", "fetch"],
]);

export function misspelling(entry: LintEntry, platform: NodeJS.Platform): Finding | undefined {
  const text = entry.value.trim();
  let rule: Rule;
  try {
    rule = parseRule(text);
  } catch (error) {
    const meant = [fromClaude(entry, platform), ...guesses(text)].find((guess) => guess && readable(guess));
    const effect = entry.setting === "allow" ? "It is skipped." : "The agent does not run until it is fixed.";
    return suggesting("unreadable", `This rule cannot be read: ${messageOf(error)}. ${effect}`, meant);
  }
  if (rule.kind === "run" && rule.words.at(-1)!.endsWith(`:${WILDCARD}`) && /[^\s]:\*\s*\)$/.test(text)) {
    // `npm run test:*` is a fair rule for `test:unit`.
    if (rule.words.length <= 2 && !/^(make|rake|just|task|yarn|pnpm|gradle)$/.test(rule.words.at(-2) ?? ""))
      return suggesting("misspelt", "Here :* matches only a word with a colon.", text.replace(/:\*\s*\)$/, " *)"));
  }
  if (rule.kind !== "tool" || BUILT_IN_TOOLS.includes(rule.name)) return undefined;
  if (rule.name.includes("*") && !text.startsWith("mcp__")) return undefined;
  const isForm = FORMS.includes(rule.name);
  const meant =
    fromClaude(entry, platform) ??
    (text.startsWith("mcp__") ? text.slice(5).replace(/__|$/, (found) => (found ? "_" : "_*")) : undefined) ??
    (isForm ? undefined : nearest(rule.name, [...BUILT_IN_TOOLS, "bash"]));
  if (!meant && !isForm) return undefined;
  const hint = isForm && !meant ? ` Write ${rule.name}(…) with what it is for.` : "";
  return suggesting("misspelt", `No built-in tool has this name.${hint}`, meant);
}

/** A name in a policy's `required_tools`. One that is far from every built-in name may be an MCP server's. */
export function misspeltTool(written: string): Finding | undefined {
  const name = toolName(written.trim());
  if (BUILT_IN_TOOLS.includes(name) || name.includes("*")) return undefined;
  const meant = nearest(name, [...BUILT_IN_TOOLS, "bash"]);
  return meant ? suggesting("misspelt", `No built-in tool is named ${written}.`, meant) : undefined;
}

function suggesting(kind: Finding["kind"], message: string, replacement: string | undefined): Finding {
  return { kind, message: replacement ? `${message} Did you mean ${replacement}?` : message, replacement };
}

function fromClaude({ setting, value }: LintEntry, platform: NodeJS.Platform): string | undefined {
  const source = { product: "claude", scope: "workspace", file: "", label: "" } as const;
  const [only, ...more] = claudeRule(value, setting as List, source, { home: "~", platform });
  return only?.rules.length === 1 && more.length === 0 ? only.rules[0] : undefined;
}

function guesses(text: string): (string | undefined)[] {
  if (text.startsWith("@")) return [nearest(text.toLowerCase(), FAMILY_NAMES)];
  const [, written, body] = /^(\w+)\s*\((.*?)\)?$/s.exec(text) ?? [];
  if (written === undefined || body === undefined) return [/^[\w-]+ /.test(text) ? `run(${text})` : undefined];
  const form = SYNONYMS.get(written.toLowerCase()) ?? nearest(written.toLowerCase(), FORMS);
  if (form === "fetch" || form === "send") return [`${form}(${hostOf(body) ?? body.replace(/^domain:/, "")})`];
  if (form !== "run") return [form && `${form}(${body})`];
  return [`run(${body.replace(/(?<=\S):\*$/, " *")})`, body.includes("*") ? undefined : `exact(${body})`];
}

function nearest(name: string, names: readonly string[]): string | undefined {
  const sorted = (text: string): string => [...text].sort().join("");
  const found = names.find((each) => sorted(each) === sorted(name)) ?? closest(name, names);
  // Two letters that changed places count twice.
  const limit = name.length > 5 || sorted(found) === sorted(name) ? 2 : 1;
  return distance(name, found) <= limit ? found : undefined;
}
