import type { ClientContext, NewSessionResponse, SessionConfigOption, SessionUpdate } from "@agentclientprotocol/sdk";
import type { Mode } from "../../policy/modes";
import type { Profile } from "./presets";

/** An agent's own mode. Assent's looser modes are the gate's business, so the agent keeps asking in all of them. */
export class AgentModes {
  private readonly offered: readonly string[];
  /** Where it has its modes as a configuration option instead. */
  private readonly configId: string | undefined;
  private readonly asking: string | undefined;
  current: string | undefined;

  /** Throws where it has modes, but none that is known to ask. */
  constructor(
    private readonly profile: Profile,
    private readonly agent: ClientContext,
    private readonly sessionId: string,
    { modes, configOptions }: Omit<NewSessionResponse, "sessionId">,
  ) {
    const option = modeOption(configOptions);
    const choices = option?.options.flatMap((each) => ("group" in each ? each.options : each));
    this.offered = modes?.availableModes.map(({ id }) => id) ?? choices?.map(({ value }) => value) ?? [];
    this.configId = modes ? undefined : option?.id;
    this.current = modes?.currentModeId ?? option?.currentValue;
    this.asking = this.firstOf(profile.asking);
    if (this.asking === undefined && this.offered.length > 0) {
      const advice = `Set agents.${profile.name}.mode to the one that does: it has ${this.offered.join(", ")}.`;
      throw new Error(`it has no mode that is known to ask before it acts. ${advice}`);
    }
  }

  wanted(mode: Mode): string | undefined {
    return (mode === "plan" ? this.firstOf(this.profile.planning) : undefined) ?? this.asking;
  }

  /** Whether the update says that the agent is now in another mode. */
  take(update: SessionUpdate): boolean {
    const before = this.current;
    if (update.sessionUpdate === "current_mode_update") this.current = update.currentModeId;
    if (update.sessionUpdate === "config_option_update")
      this.current = modeOption(update.configOptions)?.currentValue ?? before;
    return this.current !== before;
  }

  async set(mode: Mode): Promise<void> {
    const { agent, sessionId, configId } = this;
    const modeId = (this.current = this.wanted(mode));
    if (modeId === undefined) return;
    if (configId === undefined) await agent.request("session/set_mode", { sessionId, modeId });
    else await agent.request("session/set_config_option", { sessionId, configId, value: modeId });
  }

  private firstOf(ids: readonly string[] = []): string | undefined {
    return ids.find((id) => this.offered.includes(id));
  }
}

function modeOption(
  options: SessionConfigOption[] | null | undefined,
): (SessionConfigOption & { type: "select" }) | undefined {
  return options?.filter((option) => option.type === "select").find(({ category, id }) => (category ?? id) === "mode");
}
