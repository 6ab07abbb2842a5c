import { answerHook } from "../bridges/hooks/answer";
import { GUESTS } from "../bridges/hooks/guests";
import { HOST_NAMES } from "../bridges/hooks/hosts";
import type { HookCall, Reply } from "../bridges/hooks/wire";
import type { Approver } from "../gate/approver";
import { Run, type ProjectParts } from "./run";

/** A hook never hears that a session ended, so only the latest are kept. */
const MAX_SESSIONS = 32;

interface Session {
  readonly run: Run;
  prompt?: string;
  waiting: number;
}

/** Decides, asks for and logs the calls that hooks bring. Each session of a host is one run. */
export class HookCalls {
  private readonly sessions = new Map<string, Session>();

  constructor(
    private readonly project: ProjectParts,
    private readonly approver: Approver,
  ) {}

  async answer(call: HookCall, signal: AbortSignal): Promise<Reply> {
    const run = `${call.host}-${call.session.replace(/[^\w-]/g, "").slice(0, 64)}`;
    const session = this.sessionOf(run);
    this.project.config.refresh();
    if (call.prompt === undefined ? session.waiting === 0 : call.prompt !== session.prompt)
      session.run.policy.releaseRestrictions();
    session.prompt = call.prompt;
    const agent = { name: call.guest ? GUESTS[call.guest].name : HOST_NAMES[call.host] };
    const context = { ...session.run.gateContext(this.project, this.approver, signal), agent };
    session.waiting++;
    return answerHook(context, call).finally(() => session.waiting--);
  }

  private sessionOf(id: string): Session {
    const session = this.sessions.get(id) ?? { run: new Run(id, this.project.config), waiting: 0 };
    this.sessions.delete(id);
    for (const [oldest, { run, waiting }] of this.sessions) {
      if (this.sessions.size < MAX_SESSIONS || waiting > 0) continue;
      run.close();
      this.sessions.delete(oldest);
    }
    this.sessions.set(id, session);
    return session;
  }
}
