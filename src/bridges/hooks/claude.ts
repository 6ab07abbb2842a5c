import type { ToolCall } from "../../policy/effects";
import { appTool, baseOf, bookkeeping, calling, liesAt, mapperIn, mcpTool, searching, webSearch } from "./action";
import type { Arguments, HostAction, Mapper } from "./action";
import { claudeEdit, claudeNotebookEdit, claudeWrite } from "./claude-edits";
import { claudeCommand, claudeFolder } from "./claude-shell";
import { proposedBy, type WriteBehaviour } from "./edits";
import { type GuestId, GUESTS } from "./guests";

/** A subagent's and a skill's own calls come through the hook one by one. */
const BOOKKEEPING =
  "Skill ToolSearch AskUserQuestion EnterPlanMode ExitPlanMode TodoWrite TodoRead TaskCreate TaskGet TaskList TaskUpdate TaskOutput TaskStop BashOutput KillShell KillBash ListMcpResourcesTool CronList StructuredOutput RefreshMcpTools ReportFindings ReadNotifications ScheduleWakeup";

const OWN_NOTES = /^(plans\/[^/]+|projects\/[^/]+\/memory\/.+)\.md$/;
const OWN_OUTPUT = /^projects\/[^/]+\/[^/]+\/tool-results\/[^/]+$/;
const JOB_OUTPUT = /^([^/.][^/]*\/){1,2}tasks\/[^/]+\.output$/;

function reading(args: Arguments, name: string): HostAction {
  const file = args.path(name);
  const isHostsOwn =
    [OWN_NOTES, OWN_OUTPUT].some((pattern) => liesAt(file, claudeFolder(args), pattern)) ||
    liesAt(file, `/tmp/claude-${process.getuid?.()}`, JOB_OUTPUT);
  return { ...calling("read_file", { path: file }), isHostsOwn };
}

function changing(tool: string, name: string, writing: (args: Arguments) => WriteBehaviour): Mapper {
  return (args) => {
    const file = args.path(name);
    return {
      ...calling(tool, { path: file }),
      isHostsOwn: liesAt(file, claudeFolder(args), OWN_NOTES),
      propose: () => [proposedBy(writing(args), file, args.input)],
    };
  };
}

/** The calls of one that runs elsewhere reach no hook here. */
function subagent(args: Arguments): HostAction {
  return args.input.isolation === "remote" ? appTool("claude", args.call.tool, args.input) : bookkeeping(args);
}

function grep(args: Arguments): HostAction {
  const globs = args
    .text("glob", "")
    .split(/\s+/)
    .flatMap((glob) => (glob.includes("{") && glob.includes("}") ? glob : glob.split(",")));
  const type = args.text("type", "");
  const options = [
    ...(type ? ["-t", type] : []),
    ...[...globs, "!.git"].filter(Boolean).flatMap((glob) => ["-g", glob]),
  ];
  return { calls: [searching(args, args.path("path", "."), options, args.text("pattern"))] };
}

const TOOLS: Readonly<Record<string, Mapper>> = {
  ...Object.fromEntries(BOOKKEEPING.split(" ").map((name) => [name, bookkeeping])),
  Agent: subagent,
  Task: subagent,
  Bash: (args) => claudeCommand(args, "bash"),
  PowerShell: (args) => claudeCommand(args, "powershell"),
  Monitor: (args) =>
    "command" in args.input ? claudeCommand(args, "bash", true) : appTool("claude", "Monitor", args.input),
  Read: (args) => reading(args, "file_path"),
  NotebookRead: (args) => reading(args, "notebook_path"),
  Write: changing("write_file", "file_path", claudeWrite),
  Edit: changing("edit_file", "file_path", claudeEdit),
  MultiEdit: changing("edit_file", "file_path", claudeEdit),
  NotebookEdit: changing("edit_file", "notebook_path", claudeNotebookEdit),
  LS: (args) => calling("list_files", { path: args.path("path", ".") }),
  Glob(args) {
    const pattern = args.text("pattern");
    return calling("glob", { pattern, path: baseOf(args, args.path("path", "."), pattern) });
  },
  Grep: grep,
  WebFetch: (args) => calling("web_fetch", { url: args.text("url") }),
  WebSearch: webSearch,
};

export function claudeAction(args: Arguments): HostAction {
  const { tool, guest } = args.call;
  if (guest) return guestAction(guest, args);
  return mcpTool(args.call) ?? mapperIn(TOOLS, tool)(args);
}

/** What a guest's tool seems to do to its path, by its name. */
function fileToolFor(tool: string): string {
  if (/delete|remove/i.test(tool)) return "delete_file";
  return /write|edit|replace|create|patch/i.test(tool) ? "write_file" : "read_file";
}

/** Its tools are unknown, whatever their names. What looks like a command, path or URL is there for restricting rules. */
function guestAction(guest: GuestId, args: Arguments): HostAction {
  const { tool, input, cwd } = args.call;
  const given = (...names: string[]): string[] => names.filter((name) => typeof input[name] === "string");
  const paths = given("filePath", "file_path", "path", "target_file").map((name) => args.path(name));
  const calls: ToolCall[] = [
    ...appTool(guest, tool, input).calls,
    ...given("command").map(() => ({ tool: "execute_command", args: { command: input.command, cwd } })),
    ...given("url").map(() => ({ tool: "web_fetch", args: { url: input.url } })),
    ...(/^grep$/i.test(tool)
      ? [searching(args, paths[0] ?? cwd, [])]
      : paths.map((path) => ({ tool: fileToolFor(tool), args: { path } }))),
  ];
  return { calls, isHostsOwn: !GUESTS[guest].canAsk, isAsAnalysed: () => false };
}
