import { sendTestRequest } from "../engine/test-request";
import type { Flags } from "./flags";
import { open } from "./open";

export async function testApproval(flags: Flags): Promise<void> {
  const { project, terminal } = open(flags);
  const stop = new AbortController();
  process.once("SIGINT", () => stop.abort());
  try {
    terminal.say(await sendTestRequest(project, stop.signal, (message) => terminal.say(message)));
  } finally {
    await project.dispose();
  }
}
