import * as z from "zod";
import type { ActionTool } from "../gate/tool";
import type { Todo } from "./events";
import type { Transcript } from "./transcript";

const MAX_TODOS = 50;
const MAX_TEXT = 500;

export function todoTool(transcript: Transcript): ActionTool<{ todos: Todo[] }> {
  return {
    name: "update_todos",
    description: "Replace the to-do list that the user sees. Keep one for a task of three or more steps.",
    schema: z.object({
      todos: z
        .array(z.object({ text: z.string().min(1).max(MAX_TEXT), status: z.enum(["pending", "active", "done"]) }))
        .max(MAX_TODOS),
    }),
    traits: { harmless: true, asksItself: true },
    prepare: ({ todos }) => ({
      resumable: true,
      apply() {
        transcript.emit({ type: "todos", todos });
        return Promise.resolve("Shown.");
      },
    }),
  };
}
