import type { VNode } from "preact";
import { plural } from "../../../base/text";
import type { Status } from "../protocol";
import { command } from "./host";
import { Icon, IconButton } from "./icons";

const compact = new Intl.NumberFormat("en-US", { notation: "compact" });

export function Toolbar({ status, canSend, onSend }: { status: Status; canSend: boolean; onSend: () => void }): VNode {
  const { mode, model, usage, state } = status;
  return (
    <div class="toolbar">
      <button
        class={mode.isBypass ? "quiet mode bypass" : "quiet mode"}
        aria-label={`Mode: ${mode.label}`}
        title={`${mode.description}. Click to switch.`}
        onClick={command("switchMode")}
      >
        <Icon name={mode.isBypass ? "warning" : "shield"} /> {mode.label}
      </button>
      <button
        class="quiet model"
        aria-label={`Model: ${model || "not chosen"}`}
        title={model || "Choose a model"}
        onClick={command("chooseModel")}
      >
        {model ? model.slice(model.indexOf("/") + 1) : "Model"}
      </button>
      <span class="end">
        {usage && usage.input + usage.output > 0 && <Usage {...usage} />}
        {state === "running" ? (
          <IconButton icon="stop-circle" label="Stop" onClick={command("stop")} />
        ) : (
          <IconButton icon="arrow-up" label="Send" disabled={!canSend} onClick={onSend} />
        )}
      </span>
    </div>
  );
}

function Usage({ input, output, budget }: NonNullable<Status["usage"]>): VNode {
  const used = input + output;
  const limit = budget ? `, of a budget of ${plural(budget, "token")}` : "";
  return (
    <span
      class={budget && used >= budget ? "usage spent" : "usage"}
      title={`${plural(input, "input token")} and ${plural(output, "output token")}${limit}`}
    >
      {compact.format(used)}
      {budget ? ` / ${compact.format(budget)}` : ""}
      <span class={budget ? "unseen" : undefined}> tokens</span>
    </span>
  );
}
