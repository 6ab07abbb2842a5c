import { promptFor } from "../../agent/context";
import { MAIN, type Transcript } from "../../agent/transcript";
import type { Gate } from "../../gate/gate";
import { hasOwnLoopback } from "../../sandbox/portable/settings";

const MAX_RECAP = 30_000;
const GO_ON = "Go on with the task.";
const PLANNING = "This is plan mode: read what you need and propose a plan. Changes will be refused.";
const IN_DRAFT =
  "The user reviews it once, after your answer, and their own files change only if they apply it. Secret files such " +
  "as .env and the user's home folder are not there, and nothing that you run can leave the sandbox.";
const OWN_LOOPBACK = "localhost is the draft's own.";
const WITH_OVERLAYS =
  "Other hosts, installs, git's remotes and programs such as gh work, but each use may wait for the user's approval.";
const IN_A_COPY =
  "For temporary files use $TMPDIR, not /tmp. Other hosts and installs work, but each use may wait for the user's " +
  "approval. Programs such as gh and ssh have no sign-in there, so leave pushing to the user.";

export interface Standing {
  /** The agent knows the run so far. */
  readonly remembers: boolean;
  /** What a process that has just started must know of its place. */
  readonly place: string | undefined;
}

/** `copy` is where the draft lies, if that is not at `root`. `earlierCopy` is the same for the last process. */
export function placeNote(
  root: string,
  isInDraft: boolean,
  copy: string | undefined,
  earlierCopy: string | undefined,
): string | undefined {
  if (!isInDraft) return earlierCopy && `You now work on the user's own files, in ${root}. Do not use ${earlierCopy}.`;
  const lead = "You work in a draft: a private copy of the workspace";
  if (!copy) return `${lead}, at its usual path, in a sandbox. ${IN_DRAFT} ${OWN_LOOPBACK} ${WITH_OVERLAYS}`;
  const paths = `The workspace itself, ${root}, cannot be used: take each path in it to mean the same file in the copy.`;
  const loopback = hasOwnLoopback(process.platform) ? OWN_LOOPBACK : "Nothing there can listen on a port.";
  return `${lead}, in a sandbox, at ${copy}. ${paths} ${IN_DRAFT} ${loopback} ${IN_A_COPY}`;
}

/** The queued tasks and what became of the draft, or with neither a word to go on. They count as sent. */
export async function nextPrompt(transcript: Transcript, gate: Gate, standing: Standing): Promise<string> {
  const { remembers, place } = standing;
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
  const notes = [...(place ? [place] : []), ...(gate.mode === "plan" ? [PLANNING] : [])];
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
