import type { Answer } from "../gate/approver";
import { RemoteApprover } from "../approvers/remote";
import { asking } from "../gate/verdicts";
import type { Project } from "./project";
import { ANY_CHANNEL } from "../config/channels";

const WAIT_MS = 300_000;

/** Sends a request that does nothing through the configured service, and says how it went. Throws on a faulty set-up. */
export async function sendTestRequest(
  project: Project,
  stop: AbortSignal,
  notify: (message: string) => void,
): Promise<string> {
  project.config.refreshOrThrow();
  const backends = await project.backends();
  const name = backends.channelName;
  if (!name) throw new Error(`Choose ${ANY_CHANNEL} as the approval backend first.`);
  const settled = new AbortController();
  const timer = setTimeout(() => settled.abort(), WAIT_MS);
  const signal = AbortSignal.any([stop, settled.signal]);
  const remote = new RemoteApprover(name, () => backends.channel(name), backends.cardContextFor("test"), notify);
  let answer: Answer | undefined;
  try {
    const problems = (await (await backends.channel(name)).diagnose?.(signal)) ?? [];
    if (problems.length > 0) throw new Error(problems.join(" "));
    notify(`Sending a test request through ${name}. Answer it there.`);
    const call = { tool: "test_request", args: { note: "Only a test. Nothing happens, whatever you answer." } };
    const offerFor = (): { problem: string } => ({ problem: "This is a test." });
    const subject = { kind: "call", callIds: ["test"], calls: [call], verdict: asking("tests the set-up") } as const;
    answer = await remote.ask({ ...subject, id: "test", run: "test", call, otherOffers: [], offerFor }, signal);
    return `It works: ${answer.by} ${answer.choice === "reject" ? "rejected" : "approved"} the test request.`;
  } catch (error) {
    const cause = signal.aborted
      ? "No answer came. If you gave one, check that your id is among the approvers."
      : (error as Error).message;
    throw new Error(backends.mask(`${name}: ${cause}`), { cause: error });
  } finally {
    clearTimeout(timer);
    settled.abort(answer);
    await remote.drained();
  }
}
