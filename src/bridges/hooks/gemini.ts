import path from "node:path";
import { appTool, baseOf, bookkeeping, calling, liesAt, mapperIn, searching, webSearch } from "./action";
import type { Arguments, HostAction, Mapper } from "./action";
import { proposedBy, replaced, withLf, withCrlf, type WriteBehaviour } from "./edits";

const BOOKKEEPING =
  "write_todos ask_user enter_plan_mode exit_plan_mode activate_skill get_internal_docs update_topic complete_task invoke_agent list_mcp_resources list_background_processes read_background_output tracker_create_task tracker_update_task tracker_get_task tracker_list_tasks tracker_add_dependency tracker_visualize";

const OWN_NOTES = /^tmp\/[^/]+\/(([^/]+\/)?plans|memory)\/.+\.md$/;
const OWN_OUTPUT = /^tmp\/[^/]+\/tool-outputs\/.+$/;

function isOwn(args: Arguments, file: string, pattern: RegExp): boolean {
  return liesAt(file, path.join(args.call.variables.GEMINI_CLI_HOME || args.machine.home, ".gemini"), pattern);
}

function withEndingsOf(before: string | undefined, text: string, { machine }: Arguments): string {
  return (!before ? machine.platform === "win32" : before.includes("\r\n")) ? withCrlf(text) : text;
}

function write(args: Arguments): WriteBehaviour {
  return {
    written: (input, before) => withEndingsOf(before, args.with(input).text("content"), args),
    inputFor: (content) => ({ content }),
  };
}

function replace(args: Arguments): WriteBehaviour {
  return {
    written(input, before) {
      const edit = args.with(input);
      const [old, fresh] = [edit.text("old_string"), edit.text("new_string")];
      if (old === "" && before !== undefined) throw new Error("old_string is empty, but the file exists.");
      if (old === "") return withEndingsOf(before, fresh, args);
      const isEvery = edit.flag("allow_multiple");
      const text = replaced(before && withLf(before), withLf(old), withLf(fresh), isEvery);
      // The file keeps its final line ending, or its lack of one.
      const ended = before!.endsWith("\n") ? text.replace(/(?<!\n)$/, "\n") : text.replace(/\n$/, "");
      return withEndingsOf(before, ended, args);
    },
    inputFor: (text, before = "") => ({ old_string: withLf(before), new_string: withLf(text) }),
  };
}

function changing(tool: string, writing: (args: Arguments) => WriteBehaviour): Mapper {
  return (args) => {
    const file = args.path("file_path");
    return {
      ...calling(tool, { path: file }),
      isHostsOwn: isOwn(args, file, OWN_NOTES),
      propose: () => [proposedBy(writing(args), file, args.input)],
    };
  };
}

function grep(args: Arguments): HostAction {
  const globs = args.texts("include_pattern").flatMap((glob) => ["-g", glob]);
  const options = [...(args.flag("no_ignore") ? ["--no-ignore"] : []), ...globs, "-g", "!.git"];
  return { calls: [searching(args, args.path("dir_path", "."), options, args.text("pattern"))] };
}

function readMany(args: Arguments): HostAction {
  const calls = args.texts("include").map((glob) => {
    const base = baseOf(args, args.call.cwd, glob);
    const name = glob.split(/[/\\]/).at(-1)!;
    const isByName = /^[\w.*-]*\*\.\w+$/.test(name);
    return searching(args, base, ["--no-ignore", ...(isByName ? ["--iglob", name] : [])]);
  });
  if (calls.length === 0) throw new Error("The argument include of read_many_files names no files.");
  return { calls };
}

function fetch(args: Arguments): HostAction {
  const words = args.text("prompt", "").split(/\s+/);
  const urls = [...args.texts("url"), ...words.filter((word) => word.includes("://"))].filter((url) =>
    URL.canParse(url),
  );
  if (urls.length === 0) throw new Error("The call names no http or https address.");
  return { calls: urls.map((url) => ({ tool: "web_fetch", args: { url } })) };
}

const TOOLS: Readonly<Record<string, Mapper>> = {
  ...Object.fromEntries(BOOKKEEPING.split(" ").map((name) => [name, bookkeeping])),
  run_shell_command: (args) =>
    calling("execute_command", {
      command: args.text("command"),
      cwd: path.resolve(args.call.cwd, args.text("dir_path", ".")),
      ...(args.flag("is_background") && { background: true }),
    }),
  read_file(args) {
    const file = args.path("file_path");
    const isHostsOwn = [OWN_NOTES, OWN_OUTPUT].some((pattern) => isOwn(args, file, pattern));
    return { ...calling("read_file", { path: file }), isHostsOwn };
  },
  read_many_files: readMany,
  write_file: changing("write_file", write),
  replace: changing("edit_file", replace),
  list_directory: (args) => calling("list_files", { path: args.path("dir_path", ".") }),
  glob(args) {
    const pattern = args.text("pattern");
    return calling("glob", { pattern, path: baseOf(args, args.path("dir_path", "."), pattern) });
  },
  grep_search: grep,
  search_file_content: grep,
  web_fetch: fetch,
  google_web_search: webSearch,
};

export function geminiAction(args: Arguments): HostAction {
  const { tool, input, mcp } = args.call;
  return mcp ? appTool(mcp.server, mcp.tool, input) : mapperIn(TOOLS, tool)(args);
}
