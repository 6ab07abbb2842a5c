import type { ModelRequest, Reply } from "../models/model";
import { untilAborted } from "../base/waiting";
import type { Agent } from "./agent";

/** One request to the model. It ends at once when the run stops, whatever the model does. */
export async function respond(
  { model, signal, transcript }: Agent,
  request: Pick<ModelRequest, "system" | "messages" | "tools">,
  onText: (text: string) => void,
): Promise<Reply> {
  signal.throwIfAborted();
  const whileOn = (take: (text: string) => void) => (text: string) => void (signal.aborted || take(text));
  const onNotice = whileOn((text) => transcript.show({ type: "notice", text }));
  const replying = model().then((own) => own.respond({ ...request, signal, onText: whileOn(onText), onNotice }));
  const reply = await untilAborted(replying, signal);
  if (reply.usage) transcript.emit({ type: "usage", ...reply.usage });
  return reply;
}
