import { isRecord } from "../../base/records";
import { ALSO_COMMANDS } from "./claude-paths";
import {
  carried,
  lost,
  type Machine,
  type Reading,
  type SourceFile,
  type SourceRule,
  type Translation,
} from "./translation";
import { ASKING_COMMANDS, terminalRule } from "./vscode-terminal";

const TERMINAL = "chat.tools.terminal.autoApprove";
const OLD_TERMINAL = "chat.agent.terminal.autoApprove";
const EDITS = "chat.tools.edits.autoApprove";
const URLS = "chat.tools.urls.autoApprove";
const BYPASS = ["chat.tools.global.autoApprove", "chat.tools.autoApprove"];
const NOT_RULES = [
  ...["chat.tools.eligibleForAutoApproval", "chat.tools.terminal.blockDetectedFileWrites"],
  ...["chat.agent", "github.copilot.chat.agent"].flatMap((at) => [
    `${at}.terminal.allowList`,
    `${at}.terminal.denyList`,
  ]),
];

/** Those of VS Code's own that are not protected here anyway. */
const ASKING_FILES = [
  "**/{package.json,server.xml,build.rs,web.config,.gitattributes}",
  "**/*.{csproj,fsproj,vbproj,vcxproj,proj,targets,props}",
];

type Settings = Pick<SourceFile, "values" | "label">;

/** `others` are the user's settings, below the chosen file, and any that hold beside it. */
export function readVsCode(chosen: SourceFile, others: readonly SourceFile[], machine: Machine): Reading {
  const files = [chosen, ...others];
  const setting = (name: string): unknown =>
    files.map((file) => valueAt(file.values, name)).find((it) => it !== undefined);
  const asking = (keys: string[]): object => Object.fromEntries(keys.map((key) => [key, false]));
  const hasDefaults = setting("chat.tools.terminal.ignoreDefaultAutoApproveRules") !== true;
  const defaults = {
    label: "VS Code's defaults",
    values: { [TERMINAL]: asking(hasDefaults ? ASKING_COMMANDS : []), [EDITS]: asking(ASKING_FILES) },
  };
  const isOff = files.some(({ values }) => valueAt(values, "chat.tools.terminal.enableAutoApprove") === false);
  const own = rulesIn(chosen, machine).map((rule) =>
    isOff && rule.list === "allow" && rule.reach.area === "command"
      ? { ...rule, ...lost("chat.tools.terminal.enableAutoApprove is off") }
      : rule,
  );
  const unread = [...BYPASS, ...NOT_RULES]
    .filter((name) => valueAt(chosen.values, name))
    .map((name): SourceRule => {
      const reason = BYPASS.includes(name) ? "an import never turns approvals off" : "Assent does not read it";
      return { ...lost(reason), list: "other", written: name, source: chosen.label };
    });
  const replaced = new Set(own.map(({ written }) => written.replace(/: \w+$/, "")));
  const isKept = ({ written }: SourceRule): boolean => !replaced.has(written.replace(/: \w+$/, ""));
  const beside = [...others, defaults].flatMap((file) => {
    const isBelow = !("scope" in file) || file.scope === "user";
    return rulesIn(file, machine).filter((rule) => !isBelow || isKept(rule));
  });
  return { own: [...own, ...unread], beside };
}

/** A setting's name may be spelt with dots, as nested objects, or both. */
function valueAt(values: unknown, name: string): unknown {
  if (!isRecord(values)) return undefined;
  if (Object.hasOwn(values, name)) return values[name];
  return Object.keys(values)
    .filter((key) => name.startsWith(`${key}.`))
    .map((key) => valueAt(values[key], name.slice(key.length + 1)))
    .find((value) => value !== undefined);
}

function rulesIn({ values, label }: Settings, machine: Machine): SourceRule[] {
  return [TERMINAL, OLD_TERMINAL, EDITS, URLS].flatMap((setting) => {
    const held = valueAt(values, setting) ?? {};
    if (!isRecord(held)) throw new Error(`${label}: ${setting} needs a key for each rule.`);
    const pairs = Object.entries(held);
    const firstAsking = pairs.findIndex(([, value]) => value === false);
    return pairs.map(([key, value], index): SourceRule => {
      const answer = !isRecord(value) ? value : setting === URLS ? approvesBoth(value) : value.approve;
      const allows = answer === true;
      let translation: Translation;
      if (typeof answer !== "boolean") translation = lost("it neither allows nor asks");
      else if (setting === EDITS) translation = editRule(key, allows, firstAsking >= 0 && firstAsking < index);
      else if (setting === URLS) translation = urlRule(key, allows);
      else translation = terminalRule(key, value, allows, machine);
      const written = `${JSON.stringify(key)}: ${typeof answer === "boolean" ? answer : "null"}`;
      return { ...translation, list: allows ? "allow" : answer === false ? "ask" : "other", written, source: label };
    });
  });
}

function approvesBoth({ approveRequest, approveResponse }: Record<string, unknown>): boolean {
  return approveRequest === true && approveResponse === true;
}

function editRule(glob: string, allows: boolean, followsAsking: boolean): Translation {
  const reach = { area: "edit" } as const;
  if (!allows) return carried([`edit(${glob})`], reach);
  if (/^[/~$"'\s]|[[\]\\:]|(^|[/{,])\.\.?([/},]|$)|\.\.|[/\s]$/.test(glob))
    return lost("it would match other files here, or some outside the workspace", reach);
  const order = "it no longer wins over an earlier false, since asking wins here; ";
  return carried([`edit(${glob})`], reach, (followsAsking ? order : "") + ALSO_COMMANDS);
}

function urlRule(pattern: string, allows: boolean): Translation {
  const reach = { area: "web" } as const;
  const [, scheme, host = "", rest = ""] = /^(?:([\w*]+):\/\/)?([^/]*)(.*)$/s.exec(pattern)!;
  if (!allows) return carried([`fetch(${host.replace(/:\*$/, "")})`], reach, "it now holds for the whole host");
  if (!/^\/?\*?$/.test(rest)) return lost("a rule here names a whole host, not a path", reach);
  if (scheme !== undefined && scheme !== "*")
    return lost(`fetch(${host}) would allow both http and https; add it if you mean that`, reach);
  return carried([`fetch(${host})`], reach, ALSO_COMMANDS);
}
