import { denial, type HookCall, type Reply } from "./wire";

const PS_TIMEOUT_MS = 2000;

/** From a line of `ps -o tty=,args=`: the process has a terminal, and no flag that turns its prompts off. */
export function isInteractive(listing: string): boolean {
  return /^\s*[^\s?]/.test(listing) && !/\s(-p|--prompt|--acp|--experimental-acp)(\s|=|$)/.test(listing);
}

function parentListing(): string {
  const { spawnSync } = process.getBuiltinModule("node:child_process");
  const args = ["-ww", "-o", "tty=", "-o", "args=", "-p", String(process.ppid)];
  return spawnSync("/bin/ps", args, { encoding: "utf8", timeout: PS_TIMEOUT_MS }).stdout ?? "";
}

/** Told to ask, Gemini CLI waits for ever where it has no prompt, and does not ask about a server that it trusts. */
export function unlessUnaskable(reply: Reply, { host, mcp }: HookCall): Reply {
  if (reply.decision !== "ask" || host !== "gemini" || (!mcp && isInteractive(parentListing()))) return reply;
  return denial(
    `${reply.reason} Gemini CLI cannot ask here. Open the project in VS Code, or allow the call by a rule.`,
  );
}
