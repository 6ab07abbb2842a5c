import { writeSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { asksThroughAcp } from "../bridges/hooks/acp-turns";
import { askWindow } from "../bridges/hooks/ask-window";
import { unlessUnaskable } from "../bridges/hooks/gemini-prompt";
import { DEFAULT_TIMEOUT_SECONDS, HOSTS, OTHER_TIMEOUT_SECONDS, type HookHost } from "../bridges/hooks/hosts";
import { windowsOn } from "../bridges/hooks/window-records";
import { denial, formatReply, MAX_INPUT_BYTES, parseCall, type HookCall, type Reply } from "../bridges/hooks/wire";
import { hasCode, messageOf } from "../base/errors";
import { realFolder, storeHome } from "../store/locations";
import { enableCompileCache } from "./compile-cache";
import { findRoot } from "./find-root";

const MAX_TIMEOUT_SECONDS = 2_000_000;
const MAX_MARGIN_SECONDS = 10;
/** For a request to be taken back from a chat, and logged. */
const WITHDRAWAL_MS = 2000;
const ORPHAN_CHECK_MS = 1000;

export function isHookCall([command, host, ...flags]: readonly string[]): boolean {
  return command === "hook" && HOSTS.includes(host as HookHost) && !flags.includes("--help") && !flags.includes("-h");
}

/** Answers a host's call. A host goes ahead when its hook fails or is late, so every way out is a reply with exit code 0. */
export function hook(host: HookHost, flags: readonly string[]): void {
  let call: HookCall | undefined;
  let withdrawal: AbortController | undefined;
  let hasReplied = false;
  const reply = (given: Reply): void => {
    if (!hasReplied) print(formatReply(host, given, call));
    hasReplied = true;
  };
  const finish = (given: Reply): void => {
    reply(given);
    process.exit(0);
  };
  const giveUp = (cause: unknown): void => {
    if (!withdrawal) return finish(denial(messageOf(cause)));
    reply(denial(messageOf(cause)));
    withdrawal.abort();
    setTimeout(() => process.exit(0), WITHDRAWAL_MS);
  };
  const giveUpBefore = (seconds: number): void => {
    const left = seconds - Math.min(seconds / 2, MAX_MARGIN_SECONDS) - process.uptime();
    setTimeout(giveUp, Math.max(1, left * 1000), "Nobody decided this call in time, so it was not run.");
  };
  process.on("uncaughtException", giveUp);
  for (const signal of ["SIGTERM", "SIGINT", "SIGHUP", "SIGQUIT"])
    process.on(signal, () => giveUp("The hook was stopped."));
  // A host may end only the shell that it started the hook with.
  const parent = process.ppid;
  setInterval(() => process.ppid === parent || giveUp("The agent is gone."), ORPHAN_CHECK_MS);

  const decide = async (): Promise<Reply> => {
    const timeout = timeoutIn(flags);
    giveUpBefore(timeout ?? DEFAULT_TIMEOUT_SECONDS[host]);
    call = parseCall(host, await readInput(), process.env);
    if (call.guest) giveUpBefore(OTHER_TIMEOUT_SECONDS);
    const [home, store] = [homedir(), storeHome()];
    if (asksThroughAcp(store, call)) return { decision: "pass", reason: "" };
    const folders = foldersOf(realFolder(call.project), home, store);
    const fromWindow = await askWindow(windowsOn(store, folders), call);
    if (fromWindow) return fromWindow;
    enableCompileCache("hook");
    const { answerAlone } = await import("../engine/hook-alone");
    withdrawal = new AbortController();
    return answerAlone(call, folders, { home, store }, withdrawal.signal);
  };
  decide().then(
    (given) => finish(unlessUnaskable(given, call!)),
    (error: unknown) => finish(denial(messageOf(error))),
  );
}

function timeoutIn(flags: readonly string[]): number | undefined {
  if (flags.length === 0) return undefined;
  const seconds = Number(/^--timeout[ =]([\d.]+)$/.exec(flags.join(" "))?.[1]);
  if (seconds > 0 && seconds <= MAX_TIMEOUT_SECONDS) return seconds;
  throw new Error(`The hook takes only --timeout SECONDS, and was given: ${flags.join(" ")}`);
}

/** The project folder, and each above it up to its project's root. A window further up has another project's rules. */
function foldersOf(project: string, home: string, store: string): string[] {
  const root = findRoot(project, home, store);
  const folders = [project];
  while (folders.at(-1) !== root) folders.push(path.dirname(folders.at(-1)!));
  return folders;
}

function readInput(): Promise<string> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    process.stdin.on("error", reject).on("data", (chunk: Buffer) => {
      size += chunk.length;
      if (size <= MAX_INPUT_BYTES) chunks.push(chunk);
    });
    // All is read, because a host that cannot finish writing takes that for a failed hook.
    process.stdin.on("end", () => {
      if (size <= MAX_INPUT_BYTES) resolve(Buffer.concat(chunks).toString());
      else reject(new Error(`The call is over ${MAX_INPUT_BYTES >> 20} MB, which is more than a hook takes.`));
    });
  });
}

/** Whole before the process exits, which `process.stdout` does not promise. */
function print(line: string): void {
  const bytes = Buffer.from(`${line}\n`);
  for (let at = 0; at < bytes.length;) {
    try {
      at += writeSync(1, bytes, at);
    } catch (error) {
      if (!hasCode(error, "EAGAIN")) return;
    }
  }
}
