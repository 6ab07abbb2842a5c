import { FAMILY_NAMES, type Family } from "./families";
import { checkGlob } from "./globs";
import { splitWords } from "./words";

/** From the weakest to the strongest. */
export const RULE_LISTS = ["allow", "ask", "deny"] as const;
export type RuleList = (typeof RULE_LISTS)[number];

export function isRuleList(setting: string): setting is RuleList {
  return (RULE_LISTS as readonly string[]).includes(setting);
}

export interface RuleEntry {
  readonly rule: string;
  /** The file or setting that holds it. */
  readonly source?: string;
  /** The one workspace folder that a relative glob belongs to; without it, each of them. */
  readonly root?: string;
}

export type Rule =
  | { readonly kind: "run"; readonly words: readonly string[] }
  | { readonly kind: "exact"; readonly line: string }
  | { readonly kind: "read" | "edit" | "delete"; readonly glob: string }
  | { readonly kind: "fetch" | "send"; readonly host: string }
  | { readonly kind: "tool"; readonly name: string }
  | { readonly kind: "family"; readonly name: Family };

const TOOL_ALIASES: ReadonlyMap<string, string> = new Map([
  ["bash", "execute_command"],
  ["acp_create_file", "write_file"],
]);

/** Throws an error that says what is wrong and how to write it. */
export function parseRule(text: string): Rule {
  const rule = text.trim();
  if (rule.startsWith("@")) return family(rule.toLowerCase());
  if (/^[\w*-]+$/.test(rule)) return { kind: "tool", name: toolName(rule) };
  const [, form, inside] = /^(\w+)\s*\((.*)\)$/s.exec(rule) ?? [];
  const body = inside?.trim();
  if (form === undefined)
    throw new Error("write a tool name, a @family or a form such as run(git commit *) or read(notes.txt)");
  if (!body) throw new Error("the brackets are empty");
  const kind = form.toLowerCase();
  switch (kind) {
    case "run":
      return { kind, words: splitWords(body) };
    case "exact":
      return { kind, line: body };
    case "read":
    case "edit":
    case "delete":
      return { kind, glob: glob(body) };
    case "fetch":
    case "send":
      // Only for fetching: sending to every port would open this machine's databases.
      return { kind, host: kind === "fetch" && isEveryPort(body.toLowerCase()) ? body.toLowerCase() : host(body) };
    default:
      throw new Error(`"${form}" is not one of run, exact, read, edit, delete, fetch, send`);
  }
}

function glob(written: string): string {
  const text = written
    .replace(/^(["'])(.+)\1$/s, "$2")
    .replace(/^\$\{workspaceFolder\}/, ".")
    .replace(/^(\$HOME|\$\{(HOME|userHome)\})(?=[/\\]|$)/, "~");
  checkGlob(text);
  if (text.startsWith("!")) throw new Error("a glob cannot be negated; use a deny rule");
  if (text.includes("${"))
    throw new Error("a glob takes no variables; start it with / or ~/, or at the workspace folder");
  if (/\*, /.test(text) || /, .*\*/.test(text.replace(/\{[^}]*\}/g, "")))
    throw new Error("write one rule for each glob");
  return text;
}

function family(text: string): Rule {
  const name = FAMILY_NAMES.find((known) => known === text);
  if (!name) throw new Error(`the families are ${FAMILY_NAMES.join(", ")}`);
  return { kind: "family", name };
}

export function toolName(text: string): string {
  const name = text.toLowerCase();
  return TOOL_ALIASES.get(name) ?? name.replace(/^acp_/, "");
}

export const LOOPBACK_NAMES: readonly string[] = ["localhost", "127.0.0.1", "[::1]"];

function isEveryPort(text: string): boolean {
  return LOOPBACK_NAMES.some((name) => text === `${name}:*`);
}

function host(text: string): string {
  if (text === "*") return text;
  const subdomains = text.startsWith("*.") ? "*." : "";
  const address = text.slice(subdomains.length);
  const name = /[/*]/.test(address) ? undefined : hostOf(`http://${address}`);
  if (!name) throw new Error("name a host alone, such as example.com or *.example.com");
  return subdomains + name;
}

/** The host of a web address, with its port where that is not the scheme's own. */
export function hostOf(address: string): string | undefined {
  const url = URL.parse(address);
  if (url?.protocol !== "http:" && url?.protocol !== "https:") return undefined;
  return url.hostname.replace(/\.$/, "") + (url.port && `:${url.port}`);
}
