import path from "node:path";
import { isRecord } from "../../base/records";
import { orUndefined } from "../../base/errors";

type Fields = Readonly<Record<string, unknown>>;

/** Another agent that runs the hooks in Claude Code's settings. */
interface Guest {
  readonly name: string;
  sent(event: Fields): boolean;
  /** It prompts when the hook says so. One that does not keeps its own permissions, and only restrictions are added. */
  readonly canAsk: boolean;
  /** A decision in its own form, which goes beside Claude Code's. */
  reply(decision: string, reason: string): Fields;
}

export type GuestId = "cursor" | "grok" | "copilot";

export const GUESTS: Readonly<Record<GuestId, Guest>> = {
  cursor: {
    name: "Cursor",
    sent: (event) => event.hook_event_name === "preToolUse",
    canAsk: false,
    reply: (permission, reason) => ({ permission, user_message: reason, agent_message: reason }),
  },
  grok: {
    name: "Grok",
    sent: (event) => event.hookEventName === "pre_tool_use",
    canAsk: false,
    reply: (decision, reason) => ({ decision, reason }),
  },
  // Any event that only resembles Claude Code's ends here, where every call is judged.
  copilot: {
    name: "Copilot",
    sent: (event) => event.hook_event_name === "PreToolUse" || (!("hook_event_name" in event) && "toolArgs" in event),
    canAsk: true,
    reply: (permissionDecision, permissionDecisionReason) => ({ permissionDecision, permissionDecisionReason }),
  },
};

/** Only the event's own fields count: a model writes the tool's input, and a project can set variables. */
export function guestOf(event: Fields): GuestId | undefined {
  const { hook_event_name: name, permission_mode: mode } = event;
  if (name === "PreToolUse" && typeof mode === "string" && !("timestamp" in event)) return undefined;
  return (Object.keys(GUESTS) as GuestId[]).find((id) => GUESTS[id].sent(event));
}

/** A guest's event with Claude Code's field names, and the folder of its project. */
export function translated(event: Fields, paths: path.PlatformPath = path): Fields {
  const folder = (given: unknown): string | undefined => {
    if (typeof given !== "string" || given === "") return undefined;
    // An editor may give the path of a file URL.
    return paths.sep === "/" ? given : given.replace(/^\/(?=[a-z]:)/i, "");
  };
  const [root] = [event.workspace_roots ?? event.workspaceRoot].flat();
  const project = paths.resolve(folder(root) ?? folder(event.cwd) ?? ".");
  return {
    hook_event_name: "PreToolUse",
    session_id: event.session_id ?? event.sessionId ?? event.conversation_id,
    permission_mode: event.permission_mode,
    tool_name: event.tool_name ?? event.toolName,
    tool_input: argumentsIn(event.tool_input ?? event.toolInput ?? event.toolArgs ?? {}),
    cwd: paths.resolve(project, folder(event.cwd) ?? "."),
    project,
  };
}

/** Some send the arguments as JSON text, and a patch as plain text. */
function argumentsIn(input: unknown): unknown {
  if (typeof input !== "string") return input;
  const parsed = orUndefined((): unknown => JSON.parse(input));
  return isRecord(parsed) ? parsed : { input };
}
