import { restoreEndings } from "../../workspace/line-endings";
import { appTool, baseOf, bookkeeping, calling, mapperIn, searching, webSearch } from "./action";
import type { Arguments, HostAction, Mapper } from "./action";
import { mixesEndings, proposedBy, replaced, withLf, type WriteBehaviour } from "./edits";
import { patching } from "./patches";

/** A subagent's own calls come through the hook one by one. */
const BOOKKEEPING =
  "read_bash stop_bash list_bash read_powershell stop_powershell list_powershell report_intent update_todo ask_user exit_plan_mode task_complete skill sql task read_agent write_agent list_agents fetch_copilot_cli_documentation";

function command(args: Arguments): HostAction {
  const { tool, input, cwd } = args.call;
  if ((tool === "powershell") !== (args.machine.platform === "win32")) return appTool("copilot", tool, input);
  const background = input.mode === "async";
  return {
    ...calling("execute_command", { command: args.text("command"), cwd, ...(background && { background }) }),
    // A shell that is used again keeps the folder that it began in.
    isAsAnalysed: () => input.shellId === undefined,
  };
}

function create(args: Arguments): WriteBehaviour {
  return {
    written(input, before) {
      if (before !== undefined) throw new Error("The file exists. Edit it instead.");
      return args.with(input).text("file_text");
    },
    inputFor: (file_text) => ({ file_text }),
  };
}

function edit(args: Arguments): WriteBehaviour {
  return {
    written(input, before) {
      const [old, fresh] = [args.with(input).text("old_str"), args.with(input).text("new_str", "")];
      return restoreEndings(before ?? "", replaced(before && withLf(before), withLf(old), withLf(fresh), false));
    },
    inputFor(text, before = "") {
      if (mixesEndings(before))
        throw new Error("The file mixes line endings, which Copilot CLI would not keep in the reviewed text.");
      return { old_str: withLf(before), new_str: withLf(text) };
    },
  };
}

function changing(tool: string, writing: (args: Arguments) => WriteBehaviour): Mapper {
  return (args) => {
    const file = args.path("path");
    return { ...calling(tool, { path: file }), propose: () => [proposedBy(writing(args), file, args.input)] };
  };
}

function foldersOf(args: Arguments): string[] {
  const given = [...args.texts("paths"), ...args.texts("path")];
  return (given.length > 0 ? given : ["."]).map((folder) => args.resolve(folder));
}

/** Its `type` is left out, as it widens some types, so more files are judged than it opens. */
function grep(args: Arguments): HostAction {
  const options = [...args.texts("glob").filter(Boolean), "!.git"].flatMap((glob) => ["-g", glob]);
  return { calls: foldersOf(args).map((folder) => searching(args, folder, options, args.text("pattern"))) };
}

const TOOLS: Readonly<Record<string, Mapper>> = {
  ...Object.fromEntries(BOOKKEEPING.split(" ").map((name) => [name, bookkeeping])),
  bash: command,
  powershell: command,
  view: (args) => calling("read_file", { path: args.path("path") }),
  create: changing("write_file", create),
  edit: changing("edit_file", edit),
  apply_patch: (args) => patching(args, args.text("input")),
  glob(args) {
    const pattern = args.text("pattern");
    const paths = foldersOf(args).map((folder) => baseOf(args, folder, pattern));
    return { calls: paths.map((path) => ({ tool: "glob", args: { pattern, path } })) };
  },
  grep,
  rg: grep,
  web_fetch: (args) => calling("web_fetch", { url: args.text("url") }),
  web_search: webSearch,
};

export function copilotAction(args: Arguments): HostAction {
  return mapperIn(TOOLS, args.call.tool)(args);
}
