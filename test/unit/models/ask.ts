import type { Effort, Message, Model } from "../../../src/models/model";

export const KEY = "dummy-key-123";
export const TASK: Message = { role: "user", text: "Fix it." };
export const READ = { tool: "read_file", input: { path: "a.txt" } };
const TOOL = {
  name: "read_file",
  description: "Reads.",
  parameters: { type: "object", properties: { path: { type: "string" } } },
};

/** The models whose rules the strict server has. */
export const MODELS = [
  "anthropic/claude-sonnet-5-5",
  "openai/gpt-6.1-sol",
  "google/gemini-pro-latest",
  "ollama/scripted",
  "openai-compatible/scripted",
] as const;

export function ask(model: Model, messages: Message[] = [TASK], effort?: Effort) {
  const [texts, thoughts, notices]: [string[], string[], string[]] = [[], [], []];
  const stop = new AbortController();
  const reply = model.respond({
    system: "Be brief.",
    messages,
    tools: [TOOL],
    effort,
    signal: stop.signal,
    onText: (text) => texts.push(text),
    onThinking: (text) => thoughts.push(text),
    onNotice: (text) => notices.push(text),
  });
  return { reply, texts, thoughts, notices, stop };
}
