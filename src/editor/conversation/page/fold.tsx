import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import { Icon } from "./icons";

interface FoldProps {
  readonly icon: string;
  readonly label: string;
  /** Stands beside the label while it is folded. */
  readonly hint: string;
  readonly children: ComponentChildren;
}

/** One quiet line of the log that opens. */
export function Fold({ icon, label, hint, children }: FoldProps): VNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <div class="fold">
      <button class="head" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        <Icon name={icon} />
        <b>{label}</b> <span class="hint">{isOpen ? "" : hint}</span>
        <Icon name={isOpen ? "chevron-down" : "chevron-right"} />
      </button>
      {isOpen && <div class="folded">{children}</div>}
    </div>
  );
}
