import { sendTestRequest } from "../engine/test-request";
import type { Flags } from "./flags";
import { open } from "./open";

export async function testApproval(flags: Flags): Promise<void> {
  const { assent, terminal } = open(flags);
  const stop = new AbortController();
  process.once("SIGINT", () => stop.abort());
  try {
    terminal.say(await sendTestRequest(assent, stop.signal, (message) => terminal.say(message)));
  } finally {
    await assent.dispose();
  }
}
