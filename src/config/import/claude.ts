import { isRecord } from "../../base/records";
import { fitsWildcards } from "../../policy/words";
import { LOOPBACK_NAMES, toolName, type RuleList } from "../../policy/rule";
import { BUILT_IN_TOOLS } from "../../policy/tool-names";
import { isCheckName } from "../../shell/programs/toolchain/scripts";
import { additionalFolder, ALSO_COMMANDS, claudePath } from "./claude-paths";
import { allowCommand, commandReach, restrictCommand } from "./commands";
import {
  carried,
  combined,
  lost,
  NOWHERE,
  type ImportSource,
  type Machine,
  type Reading,
  type SourceFile,
  type SourceRule,
  type Translation,
} from "./translation";

const ONE_TOOL = "commands and other tools can still do the same";
const partly = (tools: string[], area: "read" | "edit"): Translation => ({
  ...carried(tools, { area }, ONE_TOOL),
  fallsShort: true,
});

/** A tool's name alone. A tool rule here would allow all that a call does, anywhere, so no allow becomes one. */
const WHOLE_TOOLS: Readonly<Record<string, { allow?: Translation; restrict: Translation }>> = {
  Bash: {
    allow: carried(["run(*)"], { area: "command" }, "what a command writes, deletes or sends still asks"),
    restrict: carried(["execute_command", "execute_code"], { area: "command" }),
  },
  PowerShell: { restrict: carried(["execute_command"], { area: "command" }) },
  Read: {
    allow: carried(["read(**)"], { area: "read" }, "it holds only in the workspace"),
    restrict: partly(["read_file", "grep"], "read"),
  },
  Edit: {
    allow: carried(["edit(**)"], { area: "edit" }, `it holds only in the workspace, and ${ALSO_COMMANDS}`),
    restrict: carried(["edit(**)"], { area: "edit" }, ALSO_COMMANDS),
  },
  Write: { restrict: partly(["write_file", "apply_patch", "copy_file", "move_file"], "edit") },
  MultiEdit: { restrict: partly(["edit_file", "apply_patch"], "edit") },
  NotebookEdit: { restrict: carried(["edit(*.ipynb)"], { area: "edit" }) },
  Glob: { restrict: partly(["glob", "list_files"], "read") },
  Grep: { restrict: partly(["grep"], "read") },
  WebFetch: {
    allow: carried(["fetch(*)"], { area: "web" }, ALSO_COMMANDS),
    restrict: carried(["fetch(*)"], { area: "web" }),
  },
  Agent: { restrict: carried(["subagent"], NOWHERE) },
  Task: { restrict: carried(["subagent"], NOWHERE) },
};

const NEVER_CONSULTED: Readonly<Record<string, "read" | "edit">> = {
  Write: "edit",
  MultiEdit: "edit",
  NotebookEdit: "edit",
  Glob: "read",
};
const BASH_PARAMETER = /^(run_in_background|timeout|description|dangerouslyDisableSandbox):(?!\*$)/;
const NO_PREFIX_RULES = /^(watch|setsid|ionice|flock)\b.*\*/;
/** To Claude Code `:*` is any further words, but here people mean the scripts that begin so, such as `test:unit`. */
const SCRIPT_PREFIX = /^(?:(?:npm|pnpm|yarn|bun) run|pnpm|yarn) ([\w:-]+):\*$/;
const MODES: Readonly<Record<string, string>> = { acceptEdits: "accept_edits", plan: "plan", dontAsk: "dont_ask" };

export function readClaude(chosen: SourceFile, others: readonly SourceFile[], machine: Machine): Reading {
  const managed = others.find(({ scope, values }) => scope === "managed" && values.allowManagedPermissionRulesOnly);
  const own = [...rulesIn(chosen, machine), ...otherSettings(chosen)].map((rule) =>
    managed && rule.list === "allow" ? { ...rule, ...lost("managed settings turn other allow rules off") } : rule,
  );
  return { own, beside: others.flatMap((file) => rulesIn(file, machine)) };
}

function permissionsOf({ values: { permissions }, label }: SourceFile): Record<string, unknown> {
  if (isRecord(permissions ?? {})) return (permissions ?? {}) as Record<string, unknown>;
  throw new Error(`${label}: permissions needs keys, such as allow.`);
}

function rulesIn(file: SourceFile, machine: Machine): SourceRule[] {
  return (["deny", "ask", "allow"] as const).flatMap((list) =>
    [permissionsOf(file)[list] ?? []].flat().flatMap((item: unknown) => {
      const written = typeof item === "string" ? item : JSON.stringify(item);
      return claudeRule(written, list, file, machine).map((each) => ({ ...each, list, written, source: file.label }));
    }),
  );
}

function otherSettings(file: SourceFile): SourceRule[] {
  const { additionalDirectories = [], defaultMode, ...rest } = permissionsOf(file);
  const found = (written: string, translation: Translation): SourceRule => ({
    ...translation,
    list: translation.rules.length > 0 ? "allow" : "other",
    written,
    source: file.label,
  });
  const folders = [additionalDirectories].flat().filter((folder) => typeof folder === "string");
  const rules = folders.map((folder) => found(`additionalDirectories: ${folder}`, additionalFolder(folder)));
  if (typeof defaultMode === "string" && !/^(default|manual)$/.test(defaultMode)) {
    const mode = Object.hasOwn(MODES, defaultMode) ? MODES[defaultMode] : undefined;
    const reason = mode
      ? `you choose the mode: set assent.defaultMode to ${mode}`
      : "an import never turns approvals off";
    rules.push(found(`defaultMode: ${defaultMode}`, lost(reason)));
  }
  for (const key of Object.keys(rest).filter((name) => !/^(allow|ask|deny)$/.test(name)))
    rules.push(found(`permissions.${key}`, lost("it is not a list of rules")));
  if (isRecord(file.values.hooks) && file.values.hooks.PreToolUse)
    rules.push(found("hooks.PreToolUse", lost("Assent runs no hooks, so a call that one stopped is not stopped here")));
  if (isRecord(file.values.sandbox) && file.values.sandbox.enabled)
    rules.push(found("sandbox", lost("its limits on commands are not rules, and do not hold here")));
  return rules;
}

export function claudeRule(written: string, list: RuleList, source: ImportSource, machine: Machine): Translation[] {
  const allows = list === "allow";
  const [, tool, inside] = /^([\w*.-]+)(?:\((.*)\))?$/s.exec(written.trim()) ?? [];
  if (tool === undefined) return [lost("it is not a rule of Claude Code")];
  if (tool.startsWith("mcp__")) return [mcpRule(tool, inside, allows)];
  if (tool.includes("*")) return allows ? [lost("Claude Code ignores this pattern in an allow rule")] : toolGlob(tool);
  if (!Object.hasOwn(WHOLE_TOOLS, tool)) return [lost(`Assent has no ${tool} tool`)];
  const whole = WHOLE_TOOLS[tool]!;
  const body = inside?.replace(/\\([()\\])/g, "$1").trim() ?? "*";
  if (allows && tool === "PowerShell" && machine.platform !== "win32") return [lost("commands run in bash here")];
  if (body === "*" || (body === "" && !allows))
    return [allows ? (whole.allow ?? lost("no rule here allows just what this tool does")) : whole.restrict];
  if (tool === "Bash" || tool === "PowerShell") return [commandRule(body, allows, tool, machine)];
  if (tool === "WebFetch") return [webRule(body, allows)];
  if (tool === "Read" || tool === "Edit")
    return [claudePath(tool === "Read" ? "read" : "edit", body, allows, source, machine)];
  const kind = NEVER_CONSULTED[tool] ?? (tool === "Grep" ? "read" : undefined);
  if (!kind) return [lost("Assent's subagents have no names")];
  if (allows) return [lost(`Claude Code takes paths from Read and Edit rules, not from ${tool}`)];
  return [{ ...claudePath(kind, body, false, source, machine), reason: "Claude Code never applied it; Assent does" }];
}

function commandRule(body: string, allows: boolean, tool: string, machine: Machine): Translation {
  if (BASH_PARAMETER.test(body)) return lost("a rule cannot name a tool's parameter", { area: "command" });
  const pattern = body.replace(/(?<=\S):\*$/, " *");
  const script = SCRIPT_PREFIX.exec(body)?.[1];
  if (script !== undefined && (!allows || isCheckName(script))) {
    const parts = [pattern, body].map((each) => (allows ? allowCommand : restrictCommand)(each, machine));
    const both = combined(parts, commandReach(pattern));
    return { ...both, reason: both.reason ?? `it now also covers the scripts whose names begin with ${script}:` };
  }
  if (!allows) {
    // `dd if=:*` is meant for what follows the sign.
    const translation = restrictCommand(pattern.replace(/= \*$/, "=*"), machine);
    const ignoresCase = tool === "PowerShell" && machine.platform === "win32" && / [^*]/.test(pattern);
    if (!ignoresCase || translation.fallsShort) return translation;
    return { ...translation, fallsShort: true, reason: "its arguments now match only in this case" };
  }
  if (NO_PREFIX_RULES.test(pattern) || /\*.*:\*$/.test(body))
    return lost("Claude Code does not apply such a prefix", commandReach(pattern));
  return allowCommand(pattern, machine);
}

function webRule(body: string, allows: boolean): Translation {
  const host = /^domain:\s*(.+)$/.exec(body)?.[1];
  if (host === undefined) return lost("it names no domain", { area: "web" });
  // Claude Code ignores the port. Here only a restriction does.
  if (allows && LOOPBACK_NAMES.includes(host.toLowerCase()))
    return carried([`fetch(${host}:*)`], { area: "web" }, `it covers every port, and ${ALSO_COMMANDS}`);
  return carried([`fetch(${host})`], { area: "web" }, allows ? ALSO_COMMANDS : undefined);
}

function mcpRule(tool: string, parameter: string | undefined, allows: boolean): Translation {
  const [server = "", ...rest] = tool.slice("mcp__".length).split("__");
  const name = `${server}_${rest.join("__") || "*"}`;
  const reach = { area: "tool", start: name.split("*")[0] } as const;
  if (server.replaceAll("*", "") === "") return lost("no rule names the tools of all servers", reach);
  if (!allows) return carried([name], reach, parameter === undefined ? undefined : "it now holds for every call");
  if (parameter !== undefined) return lost("Claude Code ignores a parameter in an allow rule", reach);
  if (name.includes("*")) return lost(`${name} could also match another server's tools; add it if none does`, reach);
  const isTaken = BUILT_IN_TOOLS.includes(toolName(name)) || toolName(name) !== name.toLowerCase();
  return isTaken ? lost(`${name} names another tool here`, reach) : carried([name], reach);
}

function toolGlob(glob: string): Translation[] {
  if (glob === "*") return [carried(["*"], { area: "tool" })];
  const named = Object.entries(WHOLE_TOOLS).filter(([name]) => fitsWildcards(glob, name, "*"));
  const mayBeMcp = "mcp__".startsWith(glob.split("*")[0]!);
  const servers = lost("it cannot be applied to the names of MCP tools", mayBeMcp ? { area: "tool" } : NOWHERE);
  return [...named.map(([, { restrict }]) => restrict), ...(mayBeMcp || named.length === 0 ? [servers] : [])];
}
