import path from "node:path";
import type { ToolCall } from "../policy/effects";

/** A command's arguments for a reader: no `cwd` where it is `root`, and a relative one where it is below. */
export function withShortFolder(args: ToolCall["args"], root: string): ToolCall["args"] {
  const { cwd, ...others } = args;
  if (typeof args.command !== "string" || typeof cwd !== "string") return args;
  // By its spelling alone: `link/..` need not be the root.
  if (cwd === root || cwd === root + path.sep || cwd === ".") return others;
  const below = cwd.startsWith(root + path.sep) ? cwd.slice(root.length + 1) : "";
  return /^[^~/\\]/.test(below) ? { ...args, cwd: below } : args;
}
