import { EventEmitter } from "node:events";
import { messageOf } from "../base/errors";
import { isLooser, parseMode, type Mode } from "../policy/modes";
import type { ConsentEntry } from "./consent";
import { valueOf } from "./entries";
import { choicesOf, type ProjectLocation } from "./files";
import type { Configuration } from "./load";

/** The mode that the person chose for a project. Its runs start in it, and follow each switch unless they keep their own. */
export class ProjectMode extends EventEmitter<{ switch: []; reload: [remaining: (mode: Mode) => Mode] }> {
  /** Why the mode will not be remembered. */
  warning: string | undefined;
  private chosen: Mode | undefined;
  private loaded: Configuration | undefined;

  constructor(
    private readonly location: ProjectLocation,
    private readonly onWarning: () => void,
  ) {
    super();
    // Each run listens.
    this.setMaxListeners(0);
  }

  get current(): Mode {
    return this.permitted(this.chosen ?? "default");
  }

  /** The secure backend does not allow Bypass mode. */
  permitted(mode: Mode): Mode {
    return mode === "bypass_permissions" && valueOf(this.loaded?.entries ?? [], "backend") === "secure"
      ? "default"
      : mode;
  }

  set(mode: Mode): void {
    if (this.permitted(mode) !== mode) throw new Error("The secure backend does not allow Bypass mode.");
    this.switchTo(mode);
    if (mode === "bypass_permissions" || this.location.surface !== "editor") return;
    const remembered = { chosen: mode, over: valueOf(this.loaded?.entries ?? [], "defaultMode")! };
    choicesOf(undefined, this.location)
      .update((choices) => (mode === this.chosen ? { ...choices, mode: remembered } : choices))
      .catch((error: unknown) => {
        this.warning = `The mode holds until a reload, but could not be saved: ${messageOf(error)}`;
        this.onWarning();
      });
  }

  /** Without remembering it, as for a mode that another configuration of the same project has chosen. */
  switchTo(mode: Mode): void {
    this.chosen = mode;
    this.emit("switch");
  }

  /** Settings choose the mode at the start. From then on only a person changes it, or the end of their consent. */
  onLoad(loaded: Configuration): void {
    const [earlier, configured] = [this.loaded, valueOf(loaded.entries, "defaultMode")!];
    this.loaded = loaded;
    if (!this.chosen) return this.switchTo(this.firstMode(loaded, configured));
    const remaining = (mode: Mode): Mode =>
      earlier && isWithdrawn(mode, earlier, loaded) && isLooser(mode, configured) ? configured : mode;
    this.emit("reload", remaining);
    if (remaining(this.chosen) !== this.chosen) this.switchTo(configured);
  }

  /** The mode of a run that was in `saved` when its window ended. Bypass ends there, and a new clone inherits nothing. */
  restored(saved: Mode): Mode {
    const { current } = this;
    // Only a person's switch, or their approval of a plan, takes a run out of the project's mode.
    const wasChosen = this.loaded?.rememberedMode !== undefined || current === "plan";
    return saved !== "bypass_permissions" && (wasChosen || !isLooser(saved, current)) ? saved : current;
  }

  private firstMode({ entries, rememberedMode }: Configuration, configured: Mode): Mode {
    const remembered = this.location.surface === "editor" ? rememberedMode : undefined;
    const chosen = remembered && parseMode(remembered.chosen);
    if (!chosen || chosen === "bypass_permissions") return configured;
    if (remembered.over === configured) return chosen;
    // A new default takes over, but a pull must not undo the user's stricter choice.
    const isFromUser = entries.findLast(({ setting }) => setting === "defaultMode")?.origin === "user";
    return isFromUser || !isLooser(configured, chosen) ? configured : chosen;
  }
}

/** A loose mode ends with the consent to it, and does not pass to another project at this path. */
function isWithdrawn(mode: Mode, earlier: Configuration, now: Configuration): boolean {
  const holdsMode = (entries: readonly ConsentEntry[]): boolean =>
    entries.some(({ setting, value }) => setting === "defaultMode" && value === mode);
  const isRevoked = holdsMode(earlier.accepted) && !holdsMode([...now.entries, ...now.otherConsents]);
  return isRevoked || (earlier.rememberedMode !== undefined && now.rememberedMode === undefined);
}
