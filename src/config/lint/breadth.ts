import { bareRule, unversioned } from "../../policy/run-match";
import { fitsWildcards, WILDCARD } from "../../policy/words";
import { readable, type Finding, type LintEntry } from "./finding";

/** Followed by any words, these run any code. */
const RUNS_ANYTHING =
  /^((python|py|node|ruby|perl|php|lua|deno|bun|bash|sh|zsh|fish|pwsh|powershell|cmd|osascript)( (-[cemp]|--eval|-command|\/c|eval|run))?|npx( (-y|--yes))?|bunx|uvx|sudo|ssh|eval|npm|pnpm|yarn|uv|docker|(uv|pipx|poetry|docker) run|(npm|pnpm|yarn|bundle|docker) (exec|dlx))$/;
const EVERYWHERE = /^(\/|[a-z]:[/\\]|(~|\$HOME|\.\.|\/home|\/Users)[/\\])(\*\*([/\\]\*{1,2})?)?$/i;

export function breadthOf({ setting, value }: LintEntry): Finding | undefined {
  const rule = setting === "allow" ? readable(value) : undefined;
  const broad = (message: string, replacement?: string): Finding => ({ kind: "broad", message, replacement });
  switch (rule?.kind) {
    case "tool":
      if (!["execute_command", "execute_code"].some((tool) => fitsWildcards(rule.name, tool, "*"))) return undefined;
      return broad("This lets the agent run any code without asking. Name the commands, or a family.", "@checks");
    case "run": {
      const [program = "", ...rest] = bareRule(rule.words);
      if (rule.words[0] === WILDCARD && rest.every((word) => word === WILDCARD))
        return broad("This allows every program. Name the commands, or a family.", "@checks");
      const fixed = [unversioned(program), ...rest.slice(0, -1)].join(" ").toLowerCase();
      if (rest.at(-1) !== WILDCARD || !RUNS_ANYTHING.test(fixed)) return undefined;
      return broad(`With any words, ${fixed} can run any code. Name the script or subcommand.`);
    }
    case "read":
    case "edit":
    case "delete":
      if (!EVERYWHERE.test(rule.glob)) return undefined;
      return broad(
        `This lets the agent ${rule.kind} files far outside the workspace. Name a folder.`,
        rule.kind === "edit" ? "edit(**)" : undefined,
      );
    case "send":
      return rule.host === "*" ? broad("This lets the agent send data to any host. Name the hosts.") : undefined;
    default:
      return undefined;
  }
}
