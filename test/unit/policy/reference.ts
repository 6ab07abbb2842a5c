// The documented way of deciding, kept plain and slow. It shares no code with src/policy: whether a file is secret,
// or what a rule covers, is a fact of the tables here.
import type { Analysis } from "../../../src/policy/decide";
import type { Effect } from "../../../src/policy/effects";

export const [ROOT, HOME] = ["/project", "/home/me"];
export const LEVELS = ["low", "medium", "high", "critical"] as const;
type Level = (typeof LEVELS)[number];

export const FILES: Record<string, "ordinary" | "secret" | "protected" | "software"> = {
  "/project/src/a.ts": "ordinary",
  "/project/README.md": "ordinary",
  "/project/.env.example": "ordinary",
  "/project/.env": "secret",
  "/project/src/server.key": "secret",
  "/project/.vscode/tasks.json": "protected",
  "/project-two/a.ts": "ordinary",
  "/home/me/notes/a.md": "ordinary",
  "/home/me/.ssh/id_rsa": "secret",
  "/home/me/.zshrc": "protected",
  "/usr/include/stdio.h": "software",
};
export const PRIVATE_HOST = "localhost:3000";
export const TOOLS: Record<string, Level> = { jira_create: "high", crawl: "medium", kill_process: "critical" };

export interface Settings {
  mode: string;
  sandbox: "off" | "contain";
  allow: string[];
  ask: string[];
  deny: string[];
  policies: { name: string; required_tools: string[]; priority: number }[];
  approveLevel: Level | undefined;
  approveAllTools: boolean;
}

export interface Expected {
  /** The line that decided, with the clause where it has several. */
  line: string;
  decision: "allow" | "contain" | "ask" | "deny";
  /** Any of these may be named as the deciding rule. */
  rules?: string[];
  policy?: string;
  /** The sandbox asks the host for it when it happens. */
  isBrokered?: boolean;
}

const pathOf = (effect: Effect) => ("path" in effect ? effect.path.real : "");
const isInside = (effect: Effect) => pathOf(effect).startsWith(`${ROOT}/`);
const isSecret = (effect: Effect) => FILES[pathOf(effect)] === "secret";
const isPrivate = (effect: Effect) => "host" in effect && effect.host === PRIVATE_HOST;
const isUnderstood = (effect: Effect) => effect.kind === "run" && effect.understood;
const isUnknownCode = (effect: Effect) => effect.kind === "opaque" || (effect.kind === "run" && !effect.understood);
const isInstall = (effect: Effect) => effect.kind === "run" && effect.words[0] === "npm";
const isHostProgram = (effect: Effect) => effect.kind === "run" && effect.words[0] === "gh";
/** The proxy or a stand-in can serve it. */
const isServed = (effect: Effect) => ("host" in effect && !isPrivate(effect)) || isHostProgram(effect);
const writesSensitive = (effect: Effect) =>
  effect.kind !== "read" && (isSecret(effect) || FILES[pathOf(effect)] === "protected");
const fits = (pattern: string, text: string) =>
  pattern.endsWith("*") ? text.startsWith(pattern.replace(/\*+$/, "")) : text === pattern;
const namesTool = (name: string, tool: string) => fits(name === "bash" ? "execute_command" : name, tool);

function matches(rule: string, list: "allow" | "ask" | "deny", effect: Effect, call: Analysis): boolean {
  const [, kind, pattern] = /^(\w+)\((.*)\)$/.exec(rule) ?? [];
  const isGenerous = list !== "allow";
  const needsNaming = !isGenerous && (isSecret(effect) || isPrivate(effect));
  if (rule === "@packages") return isGenerous && isInstall(effect);
  if (rule.startsWith("@")) return effect.kind === "run" && rule === effect.family;
  if (kind === undefined) return namesTool(rule, call.tool) && !needsNaming;
  if (kind === "exact") return pattern === call.line;
  if (needsNaming && pattern.includes("*")) return false;
  if (kind === "run") return effect.kind === "run" && fits(pattern.replace(" *", "*"), effect.words.join(" "));
  if ("host" in effect) return (kind === effect.kind || (isGenerous && kind === "fetch")) && fits(pattern, effect.host);
  const covered = isGenerous
    ? { read: ["read", "write", "delete"], edit: ["write", "delete"], delete: ["delete"] }
    : { read: ["read"], edit: ["write"], delete: ["delete"] };
  const glob = pattern.startsWith("~") ? HOME + pattern.slice(1) : `${ROOT}/${pattern}`;
  return (covered[kind as "read"] ?? []).includes(effect.kind) && fits(glob, pathOf(effect));
}

export function riskOf(effect: Effect, call: Analysis): Level {
  if (isSecret(effect)) return "critical";
  if (effect.kind === "read") return isInside(effect) ? "low" : "medium";
  if (isUnderstood(effect)) return "low";
  if (call.tool === "execute_command") return "critical";
  if (effect.kind === "tool") return TOOLS[effect.name];
  if (effect.kind === "fetch") return "medium";
  return isInside(effect) ? "high" : "critical";
}

function policyFor(effect: Effect, call: Analysis, { policies }: Settings): string | undefined {
  const like = { read: "read_file", write: "write_file", delete: "delete_file", fetch: "web_fetch", send: "web_fetch" };
  const tools = call.tool === "execute_command" ? [call.tool, like[effect.kind as "read"] ?? ""] : [call.tool];
  return policies
    .filter(({ required_tools: names }) => names.some((name) => tools.some((tool) => namesTool(name, tool))))
    .sort((a, b) => b.priority - a.priority)[0]?.name;
}

/** `localhost` is the sandbox's own for a command, and the host's for web_fetch. */
function staysInDraft({ tool, effects }: Analysis): boolean {
  return effects.every((effect) => {
    if (effect.kind === "tool") return effect.name === "kill_process";
    const isReached = "host" in effect || isHostProgram(effect) || isInstall(effect);
    return (tool === "execute_command" && isReached) || !needsHost(effect);
  });
}

function brokered(effect: Effect, call: Analysis, { allow }: Settings): Expected {
  const rules = allow.filter(
    (rule) => matches(rule, "allow", effect, call) || (rule === "@packages" && isInstall(effect)),
  );
  return { line: "brokered", decision: rules.length > 0 ? "contain" : "ask", rules, isBrokered: true };
}

function firstLineThatFits(effect: Effect, call: Analysis, settings: Settings): Expected {
  const { mode, approveLevel, approveAllTools } = settings;
  const [deny, ask, allowing] = (["deny", "ask", "allow"] as const).map((list) =>
    settings[list].filter((rule) => matches(rule, list, effect, call)),
  );
  const isFree = mode === "draft" && !approveAllTools;
  const isUnreviewed = mode === "draft" && !staysInDraft(call) && effect.kind === "run" && effect.family === "@checks";
  const allow = allowing.filter((rule) => !isUnreviewed || rule !== "@checks");
  const policy = policyFor(effect, call, settings);
  const onlyReads = effect.kind === "read" || effect.kind === "fetch" || isUnderstood(effect);
  const isWithinLevel = approveLevel && LEVELS.indexOf(riskOf(effect, call)) <= LEVELS.indexOf(approveLevel);
  const readsUngated = effect.kind === "read" && !isSecret(effect) && !approveAllTools;
  const asking = mode === "dont_ask" ? "deny" : "ask";
  const lines: [unknown, Expected][] = [
    [deny.length, { line: "1", decision: "deny", rules: deny }],
    [mode === "plan" && !onlyReads, { line: "2", decision: "deny" }],
    [mode === "bypass_permissions", { line: "3", decision: "allow" }],
    [ask.length, { line: "4 rule", decision: asking, rules: ask, policy }],
    [policy, { line: "4 policy", decision: asking, policy }],
    [isFree && staysInDraft(call) && (isServed(effect) || isInstall(effect)), brokered(effect, call, settings)],
    [
      isFree && staysInDraft(call),
      { line: "draft", decision: onlyReads && effect.kind !== "fetch" ? "allow" : "contain" },
    ],
    [isFree && isInside(effect) && !isSecret(effect), { line: "draft file", decision: "allow" }],
    [isUnreviewed && allow.length === 0, { line: "unreviewed", decision: "ask" }],
    [writesSensitive(effect), { line: "4 file", decision: asking }],
    // Its other effects decide. Where it has none, approve_all_tools still gates the call.
    [
      isUnderstood(effect) && !(approveAllTools && call.effects.every(isUnderstood)),
      { line: "understood", decision: "allow" },
    ],
    [allow.length, { line: "5", decision: "allow", rules: allow }],
    [isWithinLevel && !isPrivate(effect), { line: "6", decision: "allow" }],
    [readsUngated && isInside(effect), { line: "7 workspace", decision: "allow" }],
    [readsUngated && FILES[pathOf(effect)] === "software", { line: "7 software", decision: "allow" }],
    [mode === "accept_edits" && effect.kind === "write" && isInside(effect), { line: "7 edit", decision: "allow" }],
    [true, { line: "8", decision: asking }],
  ];
  return lines.find(([holds]) => holds)![1];
}

function needsHost(effect: Effect): boolean {
  const readsSoftware = effect.kind === "read" && FILES[pathOf(effect)] === "software";
  if (isHostProgram(effect) || isInstall(effect)) return true;
  return "host" in effect || isSecret(effect) || ("path" in effect && !isInside(effect) && !readsSoftware);
}

/** What each of the call's effects gets. */
export function evaluate(call: Analysis, settings: Settings): Expected[] {
  const { effects } = call;
  const found = effects.map((effect) => firstLineThatFits(effect, call, settings));
  const isRestricted = (effect: Effect) =>
    /^[14]/.test(firstLineThatFits(effect, call, { ...settings, mode: "default" }).line);
  const mayAsk = settings.mode !== "plan" && settings.mode !== "dont_ask";
  const isContained =
    settings.sandbox === "contain" &&
    settings.mode !== "draft" &&
    !settings.approveAllTools &&
    found.some(({ decision }) => decision !== "allow") &&
    effects.some((effect) => isUnknownCode(effect) && !isHostProgram(effect)) &&
    !effects.some((effect) => isRestricted(effect) || (needsHost(effect) && !(mayAsk && isServed(effect))));
  if (!isContained) return found;
  return effects.map((effect) =>
    isServed(effect)
      ? brokered(effect, call, settings)
      : { line: "sandbox", decision: isUnknownCode(effect) ? "contain" : "allow" },
  );
}
