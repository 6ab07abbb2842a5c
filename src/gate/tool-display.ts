import type { ToolCall } from "../policy/effects";

type Args = ToolCall["args"];

/** How a tool's calls are shown. It goes by name, since translated calls and stored records have nothing else. */
export interface ToolDisplay {
  /** Heads its row. */
  readonly verb: string;
  /** Heads a request, as in "read a file". */
  readonly intent?: string;
  /** The argument that says what a call is about, or a way to work that out. */
  readonly subject?: string | ((args: Args) => string | undefined);
  /** What the subject is: a `command` or `code` to run, or a `file` that is there after the call. */
  readonly kind?: "command" | "code" | "file";
  /** What it does appears in the conversation, so it gets a row only where it fails. */
  readonly showsItself?: true;
}

const fromTo = ({ src, dst }: Args): string | undefined =>
  typeof src === "string" && typeof dst === "string" ? `${src} → ${dst}` : undefined;
const symbolIn = ({ symbol, path }: Args): string | undefined =>
  typeof symbol === "string" && typeof path === "string" ? `${symbol} from ${path}` : undefined;
const firstLine = ({ plan }: Args): string | undefined =>
  typeof plan === "string" ? /^\s*#*\s*(.*)/.exec(plan)![1] : undefined;
const patchedFiles = ({ patch }: Args): string | undefined =>
  [...String(patch).matchAll(/^(?:\*\*\* \w+ File: |\+\+\+ (?:b\/)?)(.+)/gm)].map(([, file]) => file).join(", ");

const DISPLAYS = new Map<string, ToolDisplay>([
  ["read_file", { verb: "Read", intent: "read a file", subject: "path", kind: "file" }],
  ["write_file", { verb: "Write", intent: "write a file", subject: "path", kind: "file" }],
  ["edit_file", { verb: "Edit", intent: "edit a file", subject: "path", kind: "file" }],
  ["apply_patch", { verb: "Patch", intent: "apply a patch", subject: patchedFiles }],
  ["delete_file", { verb: "Delete", intent: "delete", subject: "path" }],
  ["move_file", { verb: "Move", intent: "move", subject: fromTo }],
  ["copy_file", { verb: "Copy", intent: "copy", subject: fromTo }],
  ["list_files", { verb: "List", intent: "list files", subject: "path" }],
  ["glob", { verb: "Find", intent: "find files", subject: "pattern" }],
  ["grep", { verb: "Search", intent: "search files", subject: "pattern" }],
  ["find_symbol", { verb: "Look up", intent: "look up symbols", subject: symbolIn }],
  ["execute_command", { verb: "Run", intent: "run a command", subject: "command", kind: "command" }],
  ["execute_code", { verb: "Run code", intent: "run code", subject: "code", kind: "code" }],
  ["command_output", { verb: "Output of", subject: "id" }],
  ["kill_process", { verb: "Kill", intent: "end a process", subject: "id" }],
  ["keep_output", { verb: "Keep sandbox output" }],
  ["apply_draft", { verb: "Apply draft", intent: "apply its draft", subject: "id" }],
  ["connect", { verb: "Connect", intent: "connect from the sandbox", subject: "host" }],
  ["web_fetch", { verb: "Fetch", intent: "fetch a page", subject: "url" }],
  ["scrape_page", { verb: "Scrape", subject: "url" }],
  ["crawl", { verb: "Crawl", subject: "url" }],
  ["present_plan", { verb: "Plan", subject: firstLine }],
  ["update_todos", { verb: "Update to-dos", showsItself: true }],
  ["ask_user", { verb: "Ask", subject: "question", showsItself: true }],
  ["subagent", { verb: "Subagent", subject: "task" }],
]);

/** What other tools usually call their subject, best first. */
const USUAL_SUBJECTS = ["command", "pattern", "path", "url", "code", "task", "id"];

export function displayOf(tool: string): ToolDisplay {
  return DISPLAYS.get(tool) ?? { verb: tool };
}

/** The command, path or address of a call; else all its arguments. Untrusted text, of any length. */
export function subjectOf({ tool, args: input }: { readonly tool: string; readonly args: unknown }): string {
  const args = (input ?? {}) as Args;
  const { subject = "" } = displayOf(tool);
  const own = typeof subject === "string" ? args[subject] : subject(args) || undefined;
  const candidates = [own, ...USUAL_SUBJECTS.map((name) => args[name])];
  return candidates.find((value) => typeof value === "string") ?? JSON.stringify(args);
}
