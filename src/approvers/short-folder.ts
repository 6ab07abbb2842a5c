import path from "node:path";
import type { ToolCall } from "../policy/effects";

/** A command's arguments for a reader: no `cwd` where it is `root`, and a relative one where it is below. */
export function withShortFolder(args: ToolCall["args"], root: string): ToolCall["args"] {
  const { cwd, ...others } = args;
  if (typeof args.command !== "string" || typeof cwd !== "string") return args;
  // By its spelling alone: `link/..` need not be the root.
  if (cwd === root || cwd === root + path.sep || cwd === ".") return others;
  return { ...args, cwd: shortPath(cwd, root) };
}

/** Other vendors' agents spell every path in full, which pushes the file's name out of a row. */
export function shortSubject({ tool, subject }: { tool: string; subject: string }, root: string | undefined): string {
  return root === undefined || tool === "execute_command" ? subject : shortPath(subject, root);
}

function shortPath(file: string, root: string): string {
  const below = file.startsWith(root + path.sep) ? file.slice(root.length + 1) : "";
  return /^[^~/\\]/.test(below) ? below : file;
}
