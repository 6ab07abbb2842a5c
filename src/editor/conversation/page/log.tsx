import type { VNode } from "preact";
import { useLayoutEffect, useMemo } from "preact/hooks";
import type { ShownRow, Status } from "../protocol";
import { stretchesOf, summaryOf } from "../stretches";
import { Call } from "./call";
import { Fold } from "./fold";
import { useFollowing } from "./following";
import { command } from "./host";
import { Icon, IconButton } from "./icons";
import { Message, Queued } from "./message";
import { Question } from "./question";
import { Reply } from "./reply";
import { Thinking } from "./thinking";

export function Log({ rows, last, status }: { rows: readonly ShownRow[]; last?: ShownRow; status: Status }): VNode {
  const { scroller, isAway, onScroll, hold, jump } = useFollowing();
  // Only when the user sends one: a queued message's delivery must not move what they are reading.
  const sent = rows.filter(({ kind }) => kind === "task").length + status.queued.length;
  useLayoutEffect(jump, [sent]);

  const waiting = new Set(status.requests.flatMap(({ calls }) => calls));
  const undoable = new Set(status.undoable);
  const undone = new Set(status.undone);
  const applied = rows.findLastIndex(
    (row) => row.kind === "call" && row.tool === "apply_draft" && row.status === "done",
  );
  const isRunning = status.state === (status.isElsewhere ? "interrupted" : "running");
  const isPreviewing = rows.some(
    (row) => row.kind === "call" && row.status === "running" && status.previewing.includes(row.id),
  );
  const drafted = new Set(status.draft ? rows.slice(applied + 1) : []);
  const isThinking = isRunning && rows.at(-1)?.kind === "thinking";
  const draw = (row: ShownRow): VNode => (
    <Row
      key={row.id}
      row={row}
      activity={waiting.has(row.id) ? "waiting" : isRunning ? "running" : "interrupted"}
      isDrafted={drafted.has(row)}
      canUndo={undoable.has(row.id)}
      isUndone={undone.has(row.id)}
      canRetry={row === last && !isRunning}
      isCurrent={row.id === status.question || (isThinking && row === last)}
    />
  );
  return (
    <div class="log">
      <div
        ref={scroller}
        class="scroller"
        role="log"
        aria-live="off"
        aria-label="Conversation"
        tabIndex={0}
        onScroll={onScroll}
        onKeyDown={moveBetweenRows}
        onClick={({ target }) => (target as Element).closest("[aria-expanded]") && hold()}
      >
        <div class="rows">
          {stretchesOf(rows).map((stretch) =>
            stretch.length === 1 ? (
              draw(stretch[0]!)
            ) : (
              <Fold key={stretch[0]!.id} icon="search" label="Explored" hint={summaryOf(stretch)}>
                {stretch.map(draw)}
              </Fold>
            ),
          )}
          {isRunning && waiting.size === 0 && !isThinking && (
            <div class="aside">
              <Icon name="loading" /> {status.elsewhere ?? (isPreviewing ? "Previewing in the sandbox…" : "Working…")}
            </div>
          )}
          {status.queued.map((message) => (
            <Queued key={message.id} {...message} />
          ))}
        </div>
      </div>
      {isAway && <IconButton icon="arrow-down" label="Scroll to the end" onClick={jump} />}
    </div>
  );
}

function moveBetweenRows(event: KeyboardEvent): void {
  const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (!step) return;
  const heads = [...document.querySelectorAll<HTMLElement>(".rows .head, .task > .icon")];
  const index = heads.indexOf(event.target as HTMLElement);
  if (index < 0) return;
  event.preventDefault();
  heads[index + step]?.focus();
}

interface RowProps {
  readonly row: ShownRow;
  /** What a call without an outcome is doing. */
  readonly activity: "waiting" | "running" | "interrupted";
  /** Its file is in a draft, and not yet in the workspace. */
  readonly isDrafted: boolean;
  readonly canUndo: boolean;
  readonly isUndone: boolean;
  readonly canRetry: boolean;
  /** It is thinking that still streams, or the open question. */
  readonly isCurrent: boolean;
}

function Row(props: RowProps): VNode | null {
  const { row, activity, isDrafted, canUndo, isUndone, canRetry, isCurrent } = props;
  const isOpenCall = row.kind === "call" && row.status === "running";
  return useMemo(
    () => contentOf(props),
    [row, isOpenCall && activity, isDrafted, canUndo, isUndone, canRetry, isCurrent],
  );
}

function contentOf({ row, activity, isDrafted, canUndo, isUndone, canRetry, isCurrent }: RowProps): VNode | null {
  switch (row.kind) {
    case "call":
      return (
        <Call
          call={row}
          status={isUndone ? "undone" : row.status === "running" ? activity : row.status}
          isDrafted={isDrafted}
          canUndo={canUndo}
        />
      );
    case "text":
      return <Reply text={row.text} />;
    case "thinking":
      return <Thinking text={row.text} isLive={isCurrent} />;
    case "question":
      return <Question question={row} isOpen={isCurrent} />;
    case "task":
      return <Message {...row} />;
    case "notice":
      return <Aside icon="info" text={row.text} />;
    case "end":
      if (row.status === "failed") return <Failure error={row.error} canRetry={canRetry} />;
      return row.status === "done" ? null : <Aside icon="stop-circle" text={row.error ?? "Stopped"} />;
  }
}

function Aside({ icon, text }: { icon: string; text: string }): VNode {
  return (
    <div class="aside">
      <Icon name={icon} /> <span>{text}</span>
    </div>
  );
}

function Failure({ error, canRetry }: { error?: string; canRetry: boolean }): VNode {
  return (
    <div class="failure" role="group" aria-label="The run failed">
      <Aside icon="error" text={error ?? "The run failed."} />
      {canRetry && (
        <div class="buttons">
          <button class="primary" onClick={command("resume")}>
            Retry
          </button>
          <button onClick={command("chooseModel")}>Choose Model</button>
        </div>
      )}
    </div>
  );
}
