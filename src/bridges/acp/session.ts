import { setImmediate } from "node:timers/promises";
import type * as acp from "@agentclientprotocol/sdk";
import { failure } from "../../gate/outcome";
import { messageOf } from "../../base/errors";
import type { Mode } from "../../policy/modes";
import { atMost, untilAborted } from "../../base/waiting";
import type { Connection } from "./connection";
import { AgentModes } from "./modes";
import type { Profile } from "./presets";
import type { Services } from "./services";
import type { Site } from "./site";
import type { Turn } from "./turn";

const PROTOCOL_VERSION = 1;
const AUTH_REQUIRED = -32000;
const START_SECONDS = 60;
const SILENT_SECONDS = 600;
const CANCEL_MS = 1000;
const MAX_MODE_RESETS = 5;

/** An agent's process, and our one session with it. */
export class AgentSession {
  id = "";
  /** The tokens in its context, as it last reported them. */
  contextTokens = 0;
  private connection: Connection | undefined;
  private modes: AgentModes | undefined;
  private active: { readonly turn: Turn; readonly services: Services; modeResets: number } | undefined;
  private silence: NodeJS.Timeout | undefined;
  private closing: Promise<void> | undefined;
  private prompting: Promise<unknown> | undefined;

  constructor(
    readonly profile: Profile,
    private readonly root: string,
    private readonly site: Site,
  ) {}

  /** Where it works, if that is not the workspace's own path. */
  get copy(): string | undefined {
    return this.site.cwd === this.root ? undefined : this.site.cwd;
  }

  get isAlive(): boolean {
    return !this.closing && this.connection?.lost.aborted === false;
  }

  /** Returns whether the agent took up the `earlier` session. */
  async open(earlier: string | undefined, signal: AbortSignal): Promise<boolean> {
    const { profile, root, site } = this;
    const listener = {
      onUpdate: (notification: acp.SessionNotification) => this.onUpdate(notification),
      onMessage: () => void this.silence?.refresh(),
      services: () => this.active?.services,
    };
    const { connect } = await import("./connection");
    const start = async (): Promise<Connection> => {
      const launch = await profile.launch(site, root, signal);
      signal.throwIfAborted();
      return connect(await site.start(launch), launch, profile.label, listener);
    };
    this.connection = await start().catch((error: unknown) => {
      signal.throwIfAborted();
      const advice = profile.install ? ` If it is missing, install it with: npm install -g ${profile.install}` : "";
      throw new Error(`${profile.label} could not be started. ${messageOf(error)}${advice}`);
    });
    const { agent } = this.connection;
    return this.exchange(START_SECONDS, signal, async () => {
      const { protocolVersion, agentCapabilities } = await agent.request("initialize", {
        protocolVersion: PROTOCOL_VERSION,
        clientCapabilities: { fs: { readTextFile: true, writeTextFile: true }, terminal: true },
      });
      if (protocolVersion !== PROTOCOL_VERSION)
        throw new Error(`it speaks version ${protocolVersion} of the protocol, and Assent version 1.`);
      const place: acp.NewSessionRequest = { cwd: site.cwd, mcpServers: [], _meta: profile.sessionMeta };
      let loaded: acp.NewSessionResponse | undefined;
      if (earlier !== undefined && agentCapabilities?.loadSession) {
        const loading = agent.request("session/load", { ...place, sessionId: earlier });
        loaded = await loading.then((state) => ({ ...state, sessionId: earlier })).catch(() => undefined);
      }
      const session = loaded ?? (await agent.request<acp.NewSessionResponse>("session/new", place));
      this.id = session.sessionId;
      this.modes = new AgentModes(profile, agent, this.id, session);
      return loaded !== undefined;
    });
  }

  prompt(text: string, turn: Turn, services: Services): Promise<acp.PromptResponse> {
    const { agent } = this.connection!;
    return this.exchange(SILENT_SECONDS, turn.signal, async () => {
      // Each time, since an agent may change its mode without a word.
      await this.modes!.set(turn.gate.mode);
      turn.signal.throwIfAborted();
      this.active = { turn, services, modeResets: 0 };
      const request: acp.PromptRequest = { sessionId: this.id, prompt: [{ type: "text", text }] };
      const response = await (this.prompting = agent.request("session/prompt", request));
      this.prompting = undefined;
      // Its last updates are handled by then.
      await setImmediate();
      return response;
    }).finally(() => (this.active = undefined));
  }

  /** Between turns nothing is sent: the next prompt sets the mode. */
  follow(mode: Mode): void {
    const { modes, active } = this;
    if (!active || !modes || modes.wanted(mode) === undefined || modes.current === modes.wanted(mode)) return;
    modes.set(mode).catch((error: unknown) => {
      const why = `${this.profile.label} could not be put into a mode in which it asks: ${messageOf(error)}`;
      active.turn.fail(failure(why));
    });
  }

  /** Cancels the prompt, if there is one, and then ends the process. */
  close(): Promise<void> {
    return this.connection ? (this.closing ??= this.end(this.connection)) : Promise.resolve();
  }

  /** Ends the process without waiting for it to cancel its prompt. */
  kill(): void {
    this.connection?.close("was stopped").catch(() => undefined);
  }

  private async end(connection: Connection): Promise<void> {
    const { prompting } = this;
    if (prompting && !connection.lost.aborted) {
      void connection.agent.notify("session/cancel", { sessionId: this.id }).catch(() => undefined);
      await atMost(CANCEL_MS, prompting);
    }
    await connection.close("was stopped");
  }

  private onUpdate({ sessionId, update }: acp.SessionNotification): void {
    const { active, modes, profile } = this;
    if (update.sessionUpdate === "usage_update") this.contextTokens = update.used;
    const hasMoved = sessionId === this.id && modes?.take(update);
    // What comes between turns is mostly the replay of a loaded session, which the run has saved itself.
    if (!active) return;
    const { turn } = active;
    try {
      turn.log.take(update);
      if (!hasMoved || modes!.current === modes!.wanted(turn.gate.mode)) return;
      if (++active.modeResets > MAX_MODE_RESETS)
        throw new Error(`${profile.label} keeps leaving the mode in which it asks.`);
      const text = `${profile.label} switched to its mode “${modes!.current}”, and was put back.`;
      turn.log.emit({ type: "notice", text });
      this.follow(turn.gate.mode);
    } catch (error) {
      turn.fail(failure(messageOf(error)));
    }
  }

  /** Waits for the agent, unless it dies or stays silent, and words what went wrong. */
  private async exchange<Result>(usual: number, signal: AbortSignal, work: () => Promise<Result>): Promise<Result> {
    const { label, timeout: seconds = usual } = this.profile;
    const connection = this.connection!;
    const over = AbortSignal.any([signal, connection.lost]);
    this.silence = setTimeout(() => {
      if (this.active?.services.isBusy) this.silence?.refresh();
      else void connection.close(`said nothing for ${seconds} s`);
    }, seconds * 1000);
    try {
      return await untilAborted(work(), over);
    } catch (error) {
      const { code, data } = error as { code?: unknown; data?: { details?: unknown } };
      // The connection's end shows here first, and its cause a moment later.
      if (typeof code !== "number") await atMost(CANCEL_MS, untilAborted(new Promise(() => undefined), over));
      over.throwIfAborted();
      const cause = [messageOf(error), ...(typeof data?.details === "string" ? [data.details] : [])].join(": ");
      const message =
        code === AUTH_REQUIRED ? `is not signed in. ${this.site.signInAdvice} It said: ${cause}` : `failed: ${cause}`;
      throw new Error(`${label} ${message}`, { cause: error });
    } finally {
      clearTimeout(this.silence);
      this.silence = undefined;
    }
  }
}
