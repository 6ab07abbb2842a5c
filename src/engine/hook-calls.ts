import type { Backends } from "../approvers/backends";
import { GUESTS } from "../bridges/hooks/guests";
import { HOST_NAMES } from "../bridges/hooks/hosts";
import { vouchForHook } from "../bridges/hooks/answer";
import type { HookCall, Reply } from "../bridges/hooks/wire";
import type { LiveConfig } from "../config/live-config";
import { RunPolicy } from "../config/run-policy";
import type { Approver } from "../gate/approver";
import type { DeskOptions } from "../gate/desk";
import { oversight } from "./oversight";

/** A hook never hears that a session ended, so only the latest are kept. */
const MAX_SESSIONS = 32;

interface Session {
  readonly policy: RunPolicy;
  prompt?: string;
  waiting: number;
}

/** Decides, asks for and logs the calls that hooks bring. Each session of a host is one run. */
export class HookCalls {
  private readonly sessions = new Map<string, Session>();

  constructor(
    private readonly live: LiveConfig,
    private readonly approver: Approver,
    private readonly backends: Backends,
    private readonly storeFolder: string,
  ) {}

  async answer(call: HookCall, signal: AbortSignal): Promise<Reply> {
    const run = `${call.host}-${call.session.replace(/[^\w-]/g, "").slice(0, 64)}`;
    const session = this.sessionOf(run);
    this.live.refresh();
    if (call.prompt === undefined ? session.waiting === 0 : call.prompt !== session.prompt)
      session.policy.releaseRestrictions();
    session.prompt = call.prompt;
    const options: DeskOptions = {
      ...oversight(run, session.policy, this.approver, this.backends, this.storeFolder),
      agent: { name: call.guest ? GUESTS[call.guest].name : HOST_NAMES[call.host] },
      // A host does not bring a call back after a restart.
      ledger: { waiting(): void {}, starting(): void {} },
      signal,
    };
    session.waiting++;
    return vouchForHook(options, call).finally(() => session.waiting--);
  }

  private sessionOf(run: string): Session {
    const session = this.sessions.get(run) ?? { policy: new RunPolicy(this.live), waiting: 0 };
    this.sessions.delete(run);
    for (const [oldest, { policy, waiting }] of this.sessions) {
      if (this.sessions.size < MAX_SESSIONS || waiting > 0) continue;
      policy.dispose();
      this.sessions.delete(oldest);
    }
    this.sessions.set(run, session);
    return session;
  }
}
