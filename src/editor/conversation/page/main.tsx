import { render, type VNode } from "preact";
import { useLayoutEffect, useReducer } from "preact/hooks";
import { Composer } from "./composer";
import { focusInput, post, useHostMessages } from "./host";
import { Log } from "./log";
import { OthersWaiting } from "./others-waiting";
import { RequestCard } from "./request-card";
import { RunActions, Servers } from "./run-actions";
import { NOTHING, updated } from "./state";
import { Todos } from "./todos";
import { Footer } from "./toolbar";
import { Welcome } from "./welcome";

function Page(): VNode | null {
  const [{ rows, status, announcement, resets }, update] = useReducer(updated, NOTHING);
  useHostMessages((message) => message.type === "update" && update(message));
  useLayoutEffect(() => post({ type: "ready" }), []);
  if (!status) return null;
  const all = [...rows.values()];
  const last = all.findLast(({ kind }) => kind !== "notice");
  return (
    <>
      {rows.size > 0 ? (
        <Log key={resets} rows={all} last={last} status={status} />
      ) : (
        <Welcome hasTour={status.hasTour} />
      )}
      {/* A request needs the room, to show what it asks. */}
      <Todos todos={status.requests.length > 0 ? [] : status.todos} />
      <OthersWaiting runs={status.othersWaiting} />
      <div class="requests">
        {status.requests.map((request, position) => (
          <RequestCard key={request.id} request={request} position={position} />
        ))}
      </div>
      <Servers servers={status.servers} />
      <RunActions status={status} hasFailed={last?.kind === "end" && last.status === "failed"} />
      <Composer status={status} isFollowUp={rows.size > 0} />
      <Footer status={status} />
      <div class="unseen" role="status">
        {announcement}
      </div>
    </>
  );
}

// The editor's command to focus the view reaches only the window. A click must keep its own target and selection.
window.addEventListener("focus", () => {
  if (document.activeElement === document.body && !document.body.matches(":hover")) focusInput();
});
// An undo by another process tells the view nothing.
window.addEventListener("focus", () => post({ type: "refresh" }));
render(<Page />, document.body.appendChild(document.createElement("main")));
