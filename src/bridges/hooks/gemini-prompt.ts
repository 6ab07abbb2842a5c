import { denial, type HookCall, type Reply } from "./wire";

const QUERY_MS = 2000;
const TERMINAL = /^\/dev\/(pts\/|tty)/;
const PROMPTLESS = /\s(-[dsy]*p|--(prompt|acp|experimental-acp)(\s|=|$))/;

/** The process that started the hook. */
export interface Parent {
  readonly commandLine: string;
  /** What its standard input and output are open on. */
  readonly streams: readonly string[];
  readonly variables: NodeJS.ProcessEnv;
}

/** As Gemini CLI itself decides whether it is headless. */
export function isInteractive({ commandLine, streams, variables }: Parent): boolean {
  const isInCi = variables.CI === "true" || variables.GITHUB_ACTIONS === "true";
  const hasTerminals = streams.length === 2 && streams.every((name) => TERMINAL.test(name));
  return hasTerminals && !isInCi && commandLine !== "" && !PROMPTLESS.test(commandLine);
}

function outputOf(program: string, ...args: string[]): string {
  const { spawnSync } = process.getBuiltinModule("node:child_process");
  return spawnSync(program, args, { encoding: "utf8", timeout: QUERY_MS }).stdout ?? "";
}

/** Where it cannot be looked at, as on Windows, it has no streams. */
function parent(): Parent {
  const pid = String(process.ppid);
  const streams =
    process.platform === "linux"
      ? outputOf("/bin/readlink", `/proc/${pid}/fd/0`, `/proc/${pid}/fd/1`).match(/.+/g)
      : outputOf("/usr/sbin/lsof", "-a", "-p", pid, "-d", "0,1", "-Fn").match(/(?<=^n).+/gm);
  const commandLine = outputOf("/bin/ps", "-ww", "-o", "args=", "-p", pid);
  return { commandLine, streams: streams ?? [], variables: process.env };
}

/** Told to ask, Gemini CLI waits for ever where it has no prompt, and does not ask about a server that it trusts. */
export function unlessUnaskable(reply: Reply, { host, mcp }: HookCall): Reply {
  if (reply.decision !== "ask" || host !== "gemini" || (!mcp && isInteractive(parent()))) return reply;
  return denial(
    `${reply.reason} Gemini CLI cannot ask here. Open the project in VS Code, or allow the call by a rule.`,
  );
}
