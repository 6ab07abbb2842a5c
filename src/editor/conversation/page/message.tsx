import type { VNode } from "preact";
import type { Image } from "../../../base/images";
import { plural } from "../../../base/text";
import type { QueuedMessage } from "../protocol";
import { focusInput, post } from "./host";
import { Icon, IconButton } from "./icons";
import { Pictures } from "./pictures";

/** One of the user's that the agent has got. */
export function Message({ id, text, images }: { id: string; text: string; images?: readonly Image[] }): VNode {
  return (
    <article class="task" aria-label="You">
      <div class="body" dir="auto">
        <div class="said">{text}</div>
        <Pictures images={images} />
      </div>
      <IconButton icon="debug-step-back" label="Rewind to here…" onClick={() => post({ type: "rewind", row: id })} />
    </article>
  );
}

export function Queued({ id, text, imageCount }: QueuedMessage): VNode {
  const withdraw = (): void => {
    post({ type: "withdraw", message: id });
    focusInput();
  };
  return (
    <article class="task queued" aria-label="Queued">
      <div class="body">
        <div class="said" dir="auto">
          {text}
        </div>
        <small>
          <Icon name="watch" /> Queued{imageCount > 0 && `, with ${plural(imageCount, "image")}`}
        </small>
      </div>
      <IconButton icon="close" label="Withdraw" onClick={withdraw} />
    </article>
  );
}
