import { Argument, Command } from "commander";
import { version } from "../../package.json";
import { HOST_NAMES, HOSTS, type HookHost } from "../bridges/hooks/hosts";
import { isSlip } from "../policy/near-names";
import { visible } from "../base/text";
import { failure } from "./exit";
import type { HookFlags } from "./hook-install";
import { tolerateClosedPipe } from "./print";
import { collect, withAgent, withConfig, withPolicy } from "./program-options";
import { ANY_CHANNEL } from "../config/channels";

const EXAMPLES = `
Examples:
  assent "fix the failing test"        short for: assent run "fix the failing test"
  assent run "update the docs" --mode accept-edits --deny 'run(git push *)'
  assent run "tidy the imports" --daemon --allow 'edit(src/**)' --allow @checks
  assent run "add a parser" --mode draft
  assent check "git push --force"`;

const EXIT_CODES = `
Exit codes:
  0    done
  1    failed
  2    bad usage or configuration
  3    an approval was needed, and nobody could give it
  130  stopped with Ctrl-C`;

/** A command's code loads only when it is the one that was given. */
function lazy<Args extends unknown[]>(
  load: () => Promise<(...args: Args) => unknown>,
): (...args: Args) => Promise<void> {
  return async (...args) => void (await (await load())(...args));
}

export function createProgram(): Command {
  const program = new Command("assent")
    .description("A coding agent that asks before it does anything risky.")
    .usage('<command> [options]\n       assent "task" [options]')
    .version(version)
    .enablePositionalOptions()
    .exitOverride()
    .showHelpAfterError("Add --help for the usage.")
    .configureOutput({
      writeOut: (text) => tolerateClosedPipe(process.stdout).write(text),
      writeErr: (text) => tolerateClosedPipe(process.stderr).write(visible(text)),
    })
    .addHelpText("after", `${EXAMPLES}\n${EXIT_CODES}`);
  addAgentCommands(program);
  addDraftCommands(program);
  withPolicy(program.command("check"))
    .description("say whether a shell command would be allowed, and why; it is not run")
    .argument("<command>", "the whole line, in quotes")
    .showHelpAfterError(
      'Put the whole line in quotes, as in: assent check "git push --force". Add --help for the usage.',
    )
    .optionsGroup("Options:")
    .option("--json", "print the verdict as JSON")
    .action(lazy(async () => (await import("./check")).check));
  addPolicyCommands(program);
  addMcpCommands(program);
  addHookCommands(program);
  return program;
}

function addAgentCommands(program: Command): void {
  const continuing = (command: Command): Command =>
    withAgent(command).option("--continue", "go on with this workspace's last run");
  continuing(program.command("run"))
    .description("have the agent carry out a task")
    .argument("<task...>", "what to do; @path attaches a file, and - reads the task from standard input")
    .addHelpText("after", EXIT_CODES)
    .action(lazy(async () => (await import("./run")).run));
  continuing(program.command("(run)", { isDefault: true, hidden: true }))
    .argument("<task...>")
    .hook("preAction", (command) => refuseMistypedCommand(command.args, program))
    .action(lazy(async () => (await import("./run")).run));
  continuing(program.command("chat"))
    .description("talk with the agent, one message after another")
    .argument("[task...]", "the first message")
    .action(lazy(async () => (await import("./chat/chat")).chat));
  const skill = program.command("skill").description("list and run skills");
  withConfig(skill.command("list"))
    .description("list the skills of this workspace, and your own")
    .option("--json", "print a line of JSON for each")
    .action(lazy(async () => (await import("./skills")).listSkills));
  withAgent(skill.command("run"))
    .description("run a skill, with its own auto-approve list")
    .argument("<name>")
    .argument("[details...]", "added to the skill's text")
    .action(lazy(async () => (await import("./skills")).runSkill));
  program
    .command("undo")
    .description("take back what the last run changed")
    .option("-y, --yes", "do not ask first")
    .option("--run <id>", "an earlier run")
    .option("--redo", "take back the last undo")
    .option("--keep <path...>", "leave these files or folders as they are")
    .option("--overwrite", "also restore files whose later edits overlap, and overwrite those edits")
    .option("--skip-conflicts", "leave such files as they are")
    .action(lazy(async () => (await import("./undo")).undo));
}

function addDraftCommands(program: Command): void {
  const draft = program.command("draft").description("list, show, apply and discard the drafts that runs have left");
  const forOne = (name: string, description: string): Command =>
    draft
      .command(name)
      .description(description)
      .argument("[id]", "a draft's id, or a part of it; the newest draft that waits, unless given");
  draft
    .command("list", { isDefault: true })
    .description("list this workspace's drafts, newest first, with their disk use")
    .option("--json", "print a line of JSON for each")
    .action(lazy(async () => (await import("./draft")).listDrafts));
  withConfig(forOne("diff", "print a draft's changes as a unified diff")).action(
    lazy(async () => (await import("./draft")).diffDraft),
  );
  withConfig(forOne("apply", "merge a draft into the workspace, whole or not at all"))
    .option("-y, --yes", "do not ask first")
    .option("--with <path>", "also write this git-ignored output; repeatable", collect)
    .option("--without <path>", "leave this file or folder out; repeatable", collect)
    .action(lazy(async () => (await import("./draft")).applyDraft));
  withAgent(forOne("review", "review a draft with its agent at hand, for feedback or to resolve conflicts")).action(
    lazy(async () => (await import("./draft")).reviewDraft),
  );
  forOne("discard", "delete a draft")
    .option("-y, --yes", "do not ask first")
    .action(lazy(async () => (await import("./draft")).discardDraft));
}

function addPolicyCommands(program: Command): void {
  program
    .command("accept")
    .description("review the settings and skills that this workspace brings")
    .option("--all", "list them, and accept all that you have not declined")
    .option("--daemon", "review the settings for --daemon runs")
    .action(lazy(async () => (await import("./accept")).accept));
  const permissions = program.command("permissions").description("list, add, revoke and lint rules");
  const forSurface = (command: Command): Command => withConfig(command).option("--daemon", "as --daemon runs see them");
  forSurface(permissions.command("list", { isDefault: true }))
    .description("list each rule, its source and its last use")
    .option("--json", "print a line of JSON for each")
    .action(lazy(async () => (await import("./permissions")).listPermissions));
  permissions
    .command("add")
    .description("show which logged calls a rule would have changed, and save it")
    .addArgument(new Argument("<list>").choices(["allow", "ask", "deny"]))
    .argument("<rule>", "such as 'run(git commit *)'")
    .option("--personal", "keep an allow rule in your own store, not in the workspace's settings")
    .option("-y, --yes", "do not ask first")
    .action(lazy(async () => (await import("./permissions")).addPermission));
  forSurface(permissions.command("revoke"))
    .description("remove a rule or a policy from its file, or withdraw your consent to a setting or a skill")
    .argument("<rule>", "as the list spells it, or the name of a setting, server or skill")
    .option("--list <list>", "where it is in several: allow, ask, deny, policies, skill or a setting")
    .action(lazy(async () => (await import("./permissions")).revokePermission));
  forSurface(permissions.command("lint"))
    .description("find rules that are misspelt, shadowed, too broad or hold a secret; exits with 1 on any")
    .option("--json", "print a line of JSON for each")
    .action(lazy(async () => (await import("./permissions")).lintPermissions));
  program
    .command("log")
    .description("show the decided calls, oldest first")
    .argument("[words...]", "only calls that hold each of these")
    .option("--result <result>", "allowed, contained, approved, rejected, denied, unanswered or unwritten")
    .option("--tool <name>", "only this tool's calls")
    .option("--run <id>", "only this run's calls")
    .option("-n, --limit <count>", "only the newest this many, or all; 50 unless --json")
    .option("--json", "print each whole record as a line of JSON")
    .option("--verify", "check the hash chain that the secure backend keeps")
    .action(lazy(async () => (await import("./log")).log));
  withConfig(program.command("test-approval"))
    .description("send a request that does nothing through the approval backend")
    .option("--approval <backend>", ANY_CHANNEL)
    .action(lazy(async () => (await import("./test-approval")).testApproval));
  program
    .command("sandbox")
    .description("say whether commands can be previewed and contained here, and what is missing")
    .action(lazy(async () => (await import("./sandbox")).sandbox));
  program
    .command("import")
    .description("preview and import the rules of Claude Code and VS Code")
    .argument("[source]", "claude, vscode, or one of their settings files; all, unless given")
    .option("-y, --yes", "do not ask first")
    .action(lazy(async () => (await import("./import")).importRules));
}

function addMcpCommands(program: Command): void {
  const mcp = program.command("mcp").description("sign in to remote MCP servers, and out");
  withConfig(mcp.command("login"))
    .description("print the address of a server's sign-in page, and wait until you have signed in")
    .argument("<server>", "its name")
    .action(lazy(async () => (await import("./mcp")).login));
  withConfig(mcp.command("logout"))
    .description("delete a server's tokens from this machine")
    .argument("<server>", "its name")
    .action(lazy(async () => (await import("./mcp")).logout));
}

function addHookCommands(program: Command): void {
  const hook = program
    .command("hook")
    .description("gate the tool calls of Claude Code, Gemini CLI, Codex or Copilot CLI");
  for (const [name, description] of [
    ["install", "show how the hook would be added to an agent's settings, and add it"],
    ["uninstall", "take the hook out of an agent's settings"],
  ] as const) {
    hook
      .command(name)
      .description(description)
      .addArgument(new Argument("<host>").choices(HOSTS))
      .option("--project", "in this project's settings, not in your own")
      .option("-y, --yes", "do not ask first")
      .action(async (host: HookHost, flags: HookFlags) =>
        (await import("./hook-install")).changeSettings(host, name === "install", flags),
      );
  }
  // Only for the help: entry.ts answers a host without loading any of this.
  for (const host of HOSTS) {
    hook
      .command(host)
      .description(`answer one call of ${HOST_NAMES[host]}, given as JSON on standard input`)
      .option("--timeout <seconds>", "how long the agent waits for the hook; the call is denied before then")
      .action(() => Promise.reject(failure(`Write: assent hook ${host} [--timeout SECONDS]`)));
  }
}

/** `assent chek "rm -r build"` must not hand that line to an agent. */
function refuseMistypedCommand(words: readonly string[], program: Command): void {
  const [first = ""] = words;
  const near = program.commands
    .map((command) => command.name())
    .find((name) => /^\w/.test(name) && isSlip(first.toLowerCase(), name, 4));
  if (near === first) throw failure(`Options go after the command: assent ${near} --help`);
  if (near === undefined && words.length === 1) return;
  const hint = near === undefined ? "" : ` Did you mean ${near}?`;
  throw failure(`"${first}" is not a command.${hint} For a task, write: assent run "${words.join(" ")}"`);
}
