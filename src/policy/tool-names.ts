/** Tools are made in a later layer; a test keeps this list true. */
export const BUILT_IN_TOOLS: readonly string[] = [
  ...["read_file", "list_files", "glob", "grep", "write_file", "edit_file", "apply_patch", "delete_file", "move_file"],
  ...["copy_file", "execute_command", "command_output", "kill_process", "execute_code", "web_fetch", "scrape_page"],
  ...["crawl", "subagent", "present_plan", "keep_output", "update_todos", "ask_user"],
];

/** Those that put text in a file. */
export const WRITING_TOOLS: readonly string[] = ["write_file", "edit_file", "apply_patch"];
