import { FAMILIES } from "./families";
import { parseRule } from "./rule";
import { WILDCARD } from "./words";

const TOOLS: Readonly<Record<string, string>> = {
  "*": "anything at all",
  execute_command: "running any command",
  execute_code: "running any code",
};
const VERBS = { read: "reading", edit: "editing", delete: "deleting", fetch: "requests to", send: "sending data to" };

/** What a rule covers, in words that complete "Allows …". Throws where it is no rule. */
export function meaningOf(text: string): string {
  const rule = parseRule(text);
  switch (rule.kind) {
    case "family":
      return FAMILIES[rule.name];
    case "tool":
      return Object.hasOwn(TOOLS, rule.name) ? TOOLS[rule.name]! : `every call of ${rule.name}, on any file or host`;
    case "exact":
      return "running this one command line";
    case "run": {
      const open = rule.words.at(-1) === WILDCARD;
      const command = (open ? rule.words.slice(0, -1) : rule.words).join(" ").replaceAll(WILDCARD, "*");
      return command === "" ? "running any program" : `running ${command}${open ? " with any further words" : ""}`;
    }
    default:
      return `${VERBS[rule.kind]} ${"glob" in rule ? filesOf(rule.glob) : rule.host}`;
  }
}

function filesOf(glob: string): string {
  if (glob === "**") return "anything in the workspace";
  return /^[^*?[{]*\/\*\*$/.test(glob) ? `anything in ${glob.slice(0, -2)}` : glob;
}
