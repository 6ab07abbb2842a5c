import { isRecord } from "../../base/records";
import { allowCommand, commandReach, restrictCommand } from "./commands";
import { patternsOf } from "./regex";
import { combined, lost, type Machine, type Reach, type Translation } from "./translation";

/** What VS Code asks about unless a setting of the same key says otherwise. */
export const ASKING_COMMANDS = [
  ...["rm", "rmdir", "del", "Remove-Item", "ri", "rd", "erase", "dd", "kill", "ps", "top", "Stop-Process", "spps"],
  ...["taskkill", "curl", "wget", "Invoke-RestMethod", "Invoke-WebRequest", "irm", "iwr", "chmod", "chown"],
  ...["Set-ItemProperty", "sp", "Set-Acl", "jq", "xargs", "eval", "Invoke-Expression", "iex"],
  "/^git branch .*-(d|D|m|M|-force)/",
];

export function terminalRule(key: string, value: unknown, allows: boolean, machine: Machine): Translation {
  const isWholeLine = isRecord(value) && value.matchCommandLine === true;
  const [, source, flags = ""] = /^\/(.+)\/([dgimsuvy]*)$/s.exec(key) ?? [];
  const patterns = source === undefined ? plainPatterns(key, allows) : patternsOf(source, flags, allows);
  if (!patterns) {
    const what = source === undefined ? "what this key matches" : "this regular expression";
    return lost(`no rule can say ${what}`, source === undefined ? commandReach(key) : { area: "command" });
  }
  const reach = commonReach(patterns);
  if (allows && patterns.some((pattern) => /^\w+=/.test(pattern)))
    return lost("VS Code asks about every command that starts with a variable", reach);
  const each = (translate: (pattern: string) => Translation): Translation => combined(patterns.map(translate), reach);
  if (allows) return each((pattern) => allowCommand(pattern, machine, isWholeLine));
  // Widened so far, it would make every command ask.
  if (patterns.includes("*") && !/^\^?\.[*+]\$?$/.test(source ?? ""))
    return lost("no rule can say this regular expression", reach);
  const translation = each((pattern) => restrictCommand(pattern, machine));
  if (translation.fallsShort) return translation;
  if (flags.includes("i") && patterns.some((pattern) => / [^*]/.test(pattern)))
    return { ...translation, fallsShort: true, reason: "its arguments now match only in this case" };
  if (isWholeLine && patterns.some((pattern) => /\*./.test(pattern)))
    return { ...translation, fallsShort: true, reason: "it now holds for each command, not across a line" };
  return source === undefined ? { ...translation, reason: "it also asks where its last word goes on" } : translation;
}

/** A plain key matches up to a word boundary, so `build` is also `build:prod`. */
function plainPatterns(key: string, allows: boolean): string[] | undefined {
  if (/[*'"]|^\s|^$/.test(key)) return undefined;
  if (!allows) return [`${key}*`];
  const isPath = /^[^\s/~][^\s]*\//.test(key) && !key.startsWith("./") && !key.startsWith("../");
  const spellings = isPath ? [key, `./${key}`] : [key];
  if (key.endsWith("/")) return spellings.map((text) => `${text}*`);
  return /\w$/.test(key) ? spellings.map((text) => `${text} *`) : undefined;
}

function commonReach(patterns: readonly string[]): Reach {
  const starts = patterns.map((pattern) => commandReach(pattern).start!.replace(/^\.\//, ""));
  let start = starts[0]!;
  while (!starts.every((each) => each.startsWith(start))) start = start.slice(0, -1);
  return { area: "command", start };
}
