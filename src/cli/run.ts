import { text } from "node:stream/consumers";
import type { RunResult } from "../agent/events";
import { EXIT, failure } from "./exit";
import type { Flags } from "./flags";
import { open } from "./open";
import { Session } from "./session";

const HOW_TO_ALLOW = "Add --allow 'RULE' for one run, or save it with: assent permissions add allow 'RULE'";

export async function run(words: readonly string[], flags: Flags): Promise<void> {
  const opened = open(flags);
  const task = words.join(" ") === "-" ? await text(process.stdin) : words.join(" ");
  if (task.trim() === "") throw failure("The task is empty.");
  const session = await Session.start(opened, flags);
  await runOnce(session, () => session.send(task));
}

export async function runOnce(session: Session, turn: () => Promise<RunResult>): Promise<void> {
  try {
    const { status, error = "The run was stopped.", needs } = await turn();
    if (session.signal) process.exitCode = session.signalCode;
    else if (status !== "done")
      throw failure(needs?.length ? `${error}\n${HOW_TO_ALLOW}` : error, needs ? EXIT.unanswered : EXIT.failed);
  } finally {
    await session.close();
  }
}
