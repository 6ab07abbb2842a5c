import type { VNode } from "preact";
import { plural } from "../../../base/text";
import type { Status } from "../protocol";
import { command, post } from "./host";

const MAX_SERVERS = 4;

/** They are offered during a review too, which is when a person wants to try the result. */
export function Servers({ servers }: Pick<Status, "servers">): VNode | null {
  if (servers.length === 0) return null;
  return (
    <div class="run-actions" role="group" aria-label="Servers in the sandbox">
      <span>Open in the browser:</span>
      {servers.slice(0, MAX_SERVERS).map((port) => (
        <button key={port} onClick={() => post({ type: "server", port })}>
          Port {port}
        </button>
      ))}
    </div>
  );
}

/** What can be done with a run, beside answering it. */
export function RunActions({ status, hasFailed }: { status: Status; hasFailed: boolean }): VNode | null {
  const { draft } = status;
  if (status.isElsewhere) {
    const isInTurn = status.state === "interrupted";
    return (
      <div class="run-actions" role="group" aria-label="Another window">
        <p>
          {isInTurn ? "This run goes on" : "Its background jobs go on"} in a window that lost its connection, another
          window or a terminal.
        </p>
        <button class="primary" onClick={command("stop")}>
          Stop
        </button>
        {isInTurn && <button onClick={command("resume")}>Continue here</button>}
      </div>
    );
  }
  if (status.state === "running") {
    if (!draft || status.requests.length > 0) return null;
    return (
      <div class="run-actions" role="group" aria-label="Draft">
        <span>Working in a draft.</span>
        <button onClick={command("showDraft")}>Show changes</button>
      </div>
    );
  }
  return (
    <>
      {draft?.waits && (
        <div class="run-actions" role="group" aria-label="Draft">
          <span>A draft waits ({draft.size}).</span>
          <button class="primary" onClick={command("reviewDraft")}>
            Review
          </button>
          <button onClick={command("discardDraft")}>Discard…</button>
        </div>
      )}
      {status.jobs > 0 && (
        <div class="run-actions" role="group" aria-label="Background jobs">
          <span>{plural(status.jobs, "background job")} running.</span>
          <button onClick={command("stop")}>Stop</button>
        </div>
      )}
      {status.undoable.length > 0 && (
        <div class="run-actions" role="group" aria-label="Changes of this run">
          <button onClick={command("reviewChanges")}>Review changes</button>
          <button onClick={command("undoRun")}>Undo</button>
        </div>
      )}
      {status.state === "interrupted" && !hasFailed && (
        <div class="run-actions">
          <span>The run is unfinished.</span>
          <button class="primary" onClick={command("resume")}>
            Resume
          </button>
        </div>
      )}
    </>
  );
}
