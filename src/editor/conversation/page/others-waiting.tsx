import type { VNode } from "preact";
import type { Status } from "../protocol";
import { post } from "./host";
import { Icon } from "./icons";

/** Points to the other runs that wait. It stands above the cards, so that their buttons stay where they are. */
export function OthersWaiting({ runs }: { runs: Status["othersWaiting"] }): VNode | null {
  if (runs.length === 0) return null;
  return (
    <div class="others" role="group" aria-label="Other runs that wait">
      {runs.map(({ run, title, request }) => (
        <button
          key={run}
          class="quiet"
          title={`Go to “${title}”`}
          onClick={() => post(request ? { type: "goTo", request } : { type: "switch", run })}
        >
          <Icon name={request ? "bell-dot" : "comment-discussion"} />
          <span>Waiting:</span> <bdi>{title}</bdi>
        </button>
      ))}
    </div>
  );
}
