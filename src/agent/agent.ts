import type PQueue from "p-queue";
import { untilAborted } from "../base/waiting";
import type { Workspace } from "../workspace/workspace";
import type { Gate } from "../gate/gate";
import type { Tool } from "../gate/tool";
import type { Effort, Model, ModelRequest, Reply } from "../models/model";
import type { Jobs } from "../tools/shell/jobs";
import type { Transcript } from "./transcript";

/** What the loop works with, for the agent or for a subagent. */
export interface Agent {
  readonly thread: string;
  /** A subagent's. */
  readonly name?: string;
  readonly transcript: Transcript;
  readonly workspace: Workspace;
  /** Asked for at the first reply, so that a resumed request shows before any model is needed. */
  readonly model: () => Promise<Model>;
  readonly tools: readonly Tool[];
  readonly gate: Gate;
  readonly signal: AbortSignal;
  /** The user's and the project's own guidance, and the list of their skills. */
  readonly instructions: string;
  readonly jobs?: Jobs;
  readonly effort?: () => Effort | undefined;
  /** Subagents that work side by side take turns at all but allowed reads. */
  readonly turns?: PQueue;
  readonly tokenBudget?: number;
  readonly problems?: Problems;
}

/** All that a request to the model needs. */
export type ModelCaller = Pick<Agent, "model" | "signal" | "transcript" | "thread">;

/** The editor's diagnostics. */
export interface Problems {
  /** The errors that appeared since it was last asked, each with its file. It may wait a moment for those of `edited`. */
  news(edited: readonly string[], signal: AbortSignal): Promise<{ path: string; text: string }[]>;
}

/** The person chose not to let the run go on. */
export class Halt extends Error {}

/** One request to the model. It ends at once when the run stops, whatever the model does. */
export async function respond(
  { model, signal, transcript }: ModelCaller,
  request: Pick<ModelRequest, "system" | "messages" | "tools" | "effort">,
  onStream?: (type: "text" | "thinking", text: string) => void,
): Promise<Reply> {
  signal.throwIfAborted();
  const whileOn = (take: (text: string) => void) => (text: string) => void (signal.aborted || take(text));
  const onNotice: ModelRequest["onNotice"] = (text, isStatus) =>
    void (signal.aborted || transcript.show({ type: "notice", text, ...(isStatus && { isStatus }) }));
  const onText = whileOn((text) => onStream?.("text", text));
  const onThinking = whileOn((text) => onStream?.("thinking", text));
  const replying = model().then((own) => own.respond({ ...request, signal, onText, onThinking, onNotice }));
  const reply = await untilAborted(replying, signal);
  if (reply.usage) transcript.emit({ type: "usage", ...reply.usage });
  return reply;
}

/** Asks whether to go on despite a concern. Gives the person's feedback if they said no, and ends the run without any. */
export async function askAbout(
  { gate }: Agent,
  id: string,
  concern: string | undefined,
): Promise<{ by?: string; feedback: string } | undefined> {
  const answer = concern === undefined ? undefined : await gate.questions.askToContinue(id, concern);
  if (answer?.choice !== "reject") return undefined;
  if (!answer.feedback) throw new Halt(`The agent ${concern}.`);
  return { by: answer.by, feedback: answer.feedback };
}
