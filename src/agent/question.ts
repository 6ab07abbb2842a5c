import * as z from "zod";
import type { ActionTool } from "../gate/tool";
import type { Transcript } from "./transcript";

const MAX_QUESTION = 2000;
const MAX_CHOICES = 8;
const MAX_CHOICE = 300;

/** The answer comes as an ordinary message, which no approver sees. So it can never be taken for consent. */
export function questionTool(transcript: Transcript): ActionTool<{ question: string; choices?: string[] }> {
  return {
    name: "ask_user",
    description: "Ask what only the user can decide. This ends your turn. An answer approves no call.",
    schema: z.object({
      question: z.string().min(1).max(MAX_QUESTION),
      choices: z.array(z.string().min(1).max(MAX_CHOICE)).max(MAX_CHOICES).optional(),
    }),
    traits: { harmless: true, asksItself: true },
    prepare: ({ question, choices = [] }) => ({
      apply() {
        if (transcript.isAsking) throw new Error("Not asked. Ask one question at a time.");
        if (transcript.queue.length > 0) throw new Error("Not asked. Read the user's new message first.");
        transcript.emit({ type: "question", text: question, choices: [...new Set(choices)] });
        return Promise.resolve("Asked. The user's next message follows.");
      },
    }),
  };
}
