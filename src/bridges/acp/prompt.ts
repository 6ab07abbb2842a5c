import { promptFor } from "../../agent/context";
import { MAIN, type Transcript } from "../../agent/transcript";
import type { Gate } from "../../gate/gate";

const MAX_RECAP = 30_000;
const GO_ON = "Go on with the task.";
const PLANNING = "This is plan mode: read what you need and propose a plan. Changes will be refused.";
const IN_DRAFT =
  "You work in a draft: a private copy of the workspace, at its usual path, in a sandbox. The user reviews it once, " +
  "after your answer, and their own files change only if they apply it. Secret files such as .env and the user's home " +
  "folder are not there, and nothing that you run can leave the sandbox. localhost is the draft's own. Other hosts, " +
  "installs, git's remotes and programs such as gh work, but each use may wait for the user's approval.";

export interface Standing {
  /** The agent knows the run so far. */
  readonly remembers: boolean;
  /** Its process has just started in a draft. */
  readonly entersDraft: boolean;
}

/** The queued tasks and what became of the draft, or with neither a word to go on. They count as sent. */
export async function nextPrompt(transcript: Transcript, gate: Gate, standing: Standing): Promise<string> {
  const { remembers, entersDraft } = standing;
  const last = transcript.messagesOf(MAIN).findLast((message) => message.role === "user");
  const recap = remembers ? [] : recapOf(transcript);
  const texts: string[] = [];
  for (let task; (task = transcript.nextTask());) {
    const text = await promptFor(task, transcript, gate);
    transcript.add({ type: "message", thread: MAIN, message: { role: "user", text }, taken: true });
    texts.push(text);
  }
  if (transcript.news.length > 0) {
    const text = transcript.news.join("\n\n");
    transcript.add({ type: "told", message: { role: "user", text, note: true } });
    texts.push(text, ...(texts.length === 0 ? [GO_ON] : []));
  }
  if (texts.length === 0) texts.push(remembers || !last ? `You were interrupted. ${GO_ON}` : last.text);
  const notes = [...(entersDraft ? [IN_DRAFT] : []), ...(gate.mode === "plan" ? [PLANNING] : [])];
  return [...texts, ...recap, ...notes].join("\n\n");
}

function recapOf(transcript: Transcript): string[] {
  const said = transcript.messagesOf(MAIN).flatMap((message) => {
    if (message.role !== "assistant") return message.role === "user" ? `User: ${message.text}` : [];
    return message.parts.flatMap((part) => (part.type === "text" ? `You: ${part.text}` : []));
  });
  if (said.length === 0) return [];
  const lead = "You were started anew. Some of the work may be done already. This was said before:";
  return [`${lead}\n\n${said.join("\n\n").slice(-MAX_RECAP)}`];
}
