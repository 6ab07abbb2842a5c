import type { VNode } from "preact";
import { plural } from "../../../base/text";
import type { Status } from "../protocol";
import { command } from "./host";

/** What can be done with a run that is not working. */
export function RunActions({ status, hasFailed }: { status: Status; hasFailed: boolean }): VNode | null {
  if (status.state === "running") return null;
  return (
    <>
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
