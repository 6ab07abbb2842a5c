import type { Project } from "../engine/project";
import type { AgentResult } from "./api";

/** One task, from start to end. The engine is of no use afterwards. */
export async function runAgent(engine: Project, task: string, signal: AbortSignal): Promise<AgentResult> {
  if (typeof task !== "string" || !task.trim()) throw new TypeError("The agent needs a task, as text.");
  const conversation = await engine.start(task);
  const stop = (): void => conversation.stop();
  let text = "";
  conversation.on("event", (event) => {
    if (event.type === "text") text += event.text;
    else if (event.type === "call") text = "";
  });
  signal.addEventListener("abort", stop);
  try {
    return { ...(signal.aborted ? { status: "stopped" } : await conversation.send({ text: task })), text };
  } finally {
    signal.removeEventListener("abort", stop);
    conversation.close();
    await engine.dispose();
  }
}
