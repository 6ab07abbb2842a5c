import type { VNode } from "preact";
import { Fold } from "./fold";
import { Reply } from "./reply";

const HINT_LENGTH = 80;

export function Thinking({ text, isLive }: { text: string; isLive: boolean }): VNode {
  const hint = text
    .trimStart()
    .slice(0, HINT_LENGTH)
    .split("\n")[0]!
    .replace(/^#+|\*\*|`/g, "");
  return (
    <Fold icon={isLive ? "loading" : "lightbulb"} label={isLive ? "Thinking…" : "Thought"} hint={hint}>
      <Reply text={text} label="Thinking" />
    </Fold>
  );
}
