import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import type { HookCall } from "./wire";
import { orUndefined } from "../../base/errors";

/** The tools that Claude's preset makes ask. */
export const CLAUDE_TOOLS = "Bash PowerShell Monitor Read Edit Write NotebookEdit Grep WebFetch".split(" ");

function recordOf(store: string, agent: string, session: string): string {
  return path.join(store, "agents", "turns", encodeURIComponent(`${agent}-${session}`).slice(0, 200));
}

/**
 * Tells the hook that this session asks through ACP, and returns what ends that. It is a file, since a project can set
 * its host's variables, and an agent that this one starts would inherit them.
 */
export function announceTurn(store: string, agent: string, session: string): () => void {
  const file = recordOf(store, agent, session);
  mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
  writeFileSync(file, String(process.pid));
  return () => rmSync(file, { force: true });
}

/** Whether the call reaches the gate anyway, so that the hook would ask a second time. */
export function asksThroughAcp(store: string, { host, session, tool }: HookCall): boolean {
  const file = recordOf(store, host, session);
  // Gemini CLI runs no hook for a call that it brings to an ACP client.
  if (host !== "claude" || !CLAUDE_TOOLS.includes(tool) || !existsSync(file)) return false;
  // Either throws where the turn is over, or the process that ran it crashed.
  const pid = Number(orUndefined(() => readFileSync(file, "utf8")));
  return pid > 0 && orUndefined(() => process.kill(pid, 0)) === true;
}
