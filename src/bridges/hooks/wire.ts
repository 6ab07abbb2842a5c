import path from "node:path";
import type { Socket } from "node:net";
import { MOVED_PLACES } from "../../paths/moved-places";
import { withoutMark } from "../../workspace/byte-order-marks";
import { isRecord } from "../../base/records";
import { type GuestId, guestOf, GUESTS, translated } from "./guests";
import { EVENTS, type HookHost } from "./hosts";
import { orUndefined } from "../../base/errors";

export const MAX_INPUT_BYTES = 16 * 1024 * 1024;

const PROJECT_VARIABLES: Readonly<Record<Exclude<HookHost, "codex">, string>> = {
  claude: "CLAUDE_PROJECT_DIR",
  gemini: "GEMINI_PROJECT_DIR",
  copilot: "COPILOT_PROJECT_DIR",
};
/** All of the host's environment that bears on a decision. */
const VARIABLES = [
  "SHELL",
  "CLAUDE_CODE_SHELL",
  "CLAUDE_CODE_SHELL_PREFIX",
  "GEMINI_CLI_HOME",
  ...Object.keys(MOVED_PLACES),
];

export type Fields = Readonly<Record<string, unknown>>;

/** One tool call, in the host's own terms. */
export interface HookCall {
  readonly host: HookHost;
  /** It comes from another program that runs Claude Code's hooks. */
  readonly guest?: GuestId;
  readonly session: string;
  /** Changes each time that the user speaks, where the host tells. */
  readonly prompt?: string;
  readonly tool: string;
  readonly input: Fields;
  readonly mcp?: { readonly server: string; readonly tool: string };
  /** The folder that the host was started in, and the one that it is in now. */
  readonly project: string;
  readonly cwd: string;
  /** The host's own plan mode is on. */
  readonly isPlanning: boolean;
  readonly variables: Readonly<Record<string, string | undefined>>;
}

export interface Reply {
  /** `ask` has the host prompt. `pass` leaves the call to the host's own rules. */
  readonly decision: "allow" | "ask" | "deny" | "pass";
  readonly reason: string;
  /** The tool's whole input, with the reviewer's edits, and what the model is told of them. */
  readonly edited?: { readonly input: Fields; readonly note: string };
}

export function denial(reason: string): Reply {
  return { decision: "deny", reason };
}

/** Throws on anything but the host's event before a tool call. */
export function parseCall(host: HookHost, text: string, environment: NodeJS.ProcessEnv): HookCall {
  // The parser's message would quote the input.
  const sent = orUndefined((): unknown => JSON.parse(withoutMark(text)));
  if (!isRecord(sent)) throw new Error("The hook's input is not a JSON object.");
  const guest = host === "claude" ? guestOf(sent) : undefined;
  const event = guest ? translated(sent) : host === "copilot" ? fromCopilot(sent) : sent;
  const { hook_event_name, tool_name: tool, tool_input: input, cwd, permission_mode, mcp_context: mcp } = event;
  if (hook_event_name !== EVENTS[host]) throw new Error(`This hook answers only the event ${EVENTS[host]}.`);
  if (typeof tool !== "string" || tool === "") throw new Error("The hook's input has no tool_name.");
  if (!isRecord(input)) throw new Error("The hook's input has no tool_input object.");
  if (typeof cwd !== "string" || !path.isAbsolute(cwd)) throw new Error("The hook's input has no absolute cwd.");
  return {
    host,
    guest,
    session: typeof event.session_id === "string" ? event.session_id : "",
    prompt: typeof event.prompt_id === "string" ? event.prompt_id : undefined,
    tool,
    input,
    mcp: isRecord(mcp) ? { server: String(mcp.server_name), tool: String(mcp.tool_name) } : undefined,
    project: guest ? String(event.project) : projectOf(host, cwd, environment),
    cwd,
    isPlanning: permission_mode === "plan",
    variables: Object.fromEntries(VARIABLES.map((name) => [name, environment[name]])),
  };
}

/** Only its event after a call has a result. */
function fromCopilot(sent: Fields): Fields {
  const isBefore = "toolArgs" in sent && !("toolResult" in sent);
  return { ...translated(sent), cwd: sent.cwd, hook_event_name: isBefore && EVENTS.copilot };
}

/** Codex starts the hook in the session's folder. Its `cwd` is the call's own, which the model chooses. */
function projectOf(host: HookHost, cwd: string, environment: NodeJS.ProcessEnv): string {
  return host === "codex" ? process.cwd() : path.resolve(cwd, environment[PROJECT_VARIABLES[host]] || ".");
}

/** What the host reads on standard output. Unless it is surely Claude Code that asks, a guest's form is there too. */
export function formatReply(host: HookHost, { decision, reason: why, edited }: Reply, call?: HookCall): string {
  const [reason, hookEventName] = [`Assent: ${why}`, EVENTS[host]];
  // Codex takes only a denial. Any other decision, or a further key, counts as a failed hook.
  if (decision === "pass" || (host === "codex" && decision === "allow")) return "{}";
  if (host === "codex") {
    const hookSpecificOutput = { hookEventName, permissionDecision: "deny", permissionDecisionReason: reason };
    return JSON.stringify({ hookSpecificOutput });
  }
  if (host === "copilot") {
    const changes = { modifiedArgs: edited?.input, additionalContext: edited?.note };
    return JSON.stringify({ ...GUESTS.copilot.reply(decision, reason), ...changes });
  }
  if (host === "gemini") {
    const hookSpecificOutput = edited && { hookEventName, tool_input: edited.input };
    const systemMessage = decision === "ask" ? reason : undefined;
    return JSON.stringify({ decision, reason, systemMessage, hookSpecificOutput });
  }
  const hookSpecificOutput = {
    hookEventName,
    permissionDecision: decision,
    permissionDecisionReason: reason,
    updatedInput: edited?.input,
    additionalContext: edited?.note,
  };
  const guest = call ? call.guest : "copilot";
  return JSON.stringify({ hookSpecificOutput, ...(guest && GUESTS[guest].reply(decision, reason)) });
}

/** Hears each line of a socket. A line over `maxLength` ends the connection. */
export function onLines(socket: Socket, maxLength: number, hear: (line: string) => void): void {
  let rest = "";
  socket.setEncoding("utf8").on("data", (chunk: string) => {
    const lines = chunk.split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop()!;
    if (rest.length > maxLength) socket.destroy();
    for (const line of lines) if (!socket.destroyed) hear(line);
  });
}
