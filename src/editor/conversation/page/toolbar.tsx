import type { VNode } from "preact";
import type { Status } from "../protocol";
import { AttachButton } from "./attachments";
import { command } from "./host";
import { Icon, IconButton } from "./icons";
import { Usage } from "./usage";

interface ToolbarProps {
  readonly status: Status;
  readonly canSend: boolean;
  readonly onSend: () => void;
  readonly onAttach: (files: FileList) => void;
}

/** Inside the composer: what the next message goes with. */
export function Toolbar({ status, canSend, onSend, onAttach }: ToolbarProps): VNode {
  const { model, effort, isOwnAgent, state } = status;
  return (
    <div class="toolbar">
      <AttachButton onPick={onAttach} />
      <button
        class="quiet model"
        aria-label={`Model: ${model || "not chosen"}`}
        title={model || "Choose a model"}
        onClick={command("chooseModel")}
      >
        {model ? model.slice(model.indexOf("/") + 1) : "Model"}
      </button>
      {isOwnAgent && (
        <button
          class="quiet labelled"
          aria-label={`Reasoning effort: ${effort ?? "default"}`}
          title="Choose how much the model thinks"
          onClick={command("chooseEffort")}
        >
          <Icon name="lightbulb" /> {effort}
        </button>
      )}
      <span class="end">
        {state === "running" ? (
          <IconButton icon="stop-circle" label="Stop" onClick={command("stop")} />
        ) : (
          <IconButton icon="arrow-up" label="Send" disabled={!canSend} onClick={onSend} />
        )}
      </span>
    </div>
  );
}

/** Below the composer: how the run stands. */
export function Footer({ status }: { status: Status }): VNode {
  const { mode, usage, isOwnAgent, state } = status;
  return (
    <div class="toolbar footer">
      <button
        class={mode.isBypass ? "quiet labelled bypass" : "quiet labelled"}
        aria-label={`Mode: ${mode.label}`}
        title={`${mode.description}. Click to switch.`}
        onClick={command("switchMode")}
      >
        <Icon name={mode.isBypass ? "warning" : "shield"} /> {mode.label}
      </button>
      {usage && usage.input + usage.output > 0 && <Usage usage={usage} canCompact={isOwnAgent && state === "idle"} />}
    </div>
  );
}
