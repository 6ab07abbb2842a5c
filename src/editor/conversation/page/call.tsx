import type { VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import type { ShownCall } from "../protocol";
import { command, post } from "./host";
import { Icon, IconButton } from "./icons";
import { Pictures } from "./pictures";

const LIVE_LINES = 6;

const STATUSES = {
  running: { icon: "loading", word: "running" },
  waiting: { icon: "bell-dot", word: "waiting" },
  interrupted: { icon: "debug-pause", word: "interrupted" },
  done: { icon: "check", word: "done" },
  undone: { icon: "discard", word: "undone" },
  failed: { icon: "error", word: "failed" },
  denied: { icon: "circle-slash", word: "denied" },
  rejected: { icon: "close", word: "rejected" },
  cancelled: { icon: "stop-circle", word: "stopped" },
};

interface CallProps {
  readonly call: ShownCall;
  readonly status: keyof typeof STATUSES;
  readonly isDrafted: boolean;
  readonly canUndo: boolean;
}

export function Call(props: CallProps): VNode {
  const { call, status, isDrafted, canUndo } = props;
  const [isOpen, setOpen] = useState(false);
  const head = useRef<HTMLButtonElement>(null);
  const { icon, word } = STATUSES[status];
  const isPlain = !call.job && (status === "done" || status === "running");
  const isFile = status === "done" && call.isFile;
  // The workspace's file does not have this change, and may not exist.
  const isWritten = isDrafted && call.tool !== "read_file";
  const ending = call.job ?? (call.exitCode && `exit code ${call.exitCode}`);
  const openOutput = (): void => post({ type: "output", call: call.id });
  const undo = (): void => {
    // The button is about to go, and a keyboard's place with it.
    head.current!.focus();
    post({ type: "undo", call: call.id });
  };
  return (
    <div class={`call ${status}`}>
      <div class="line">
        <button
          ref={head}
          class="head"
          aria-expanded={isOpen}
          title={[`${call.tool} ${call.subject}`, call.why ?? word].join("\n")}
          onClick={() => setOpen(!isOpen)}
        >
          <Icon name={icon} />
          <span class="words">
            <span class={call.isFile && !isOpen ? "what path" : "what"}>
              {call.agent && <span class="badge">{call.agent}</span>}
              <b>{call.verb}</b> {isOpen ? <span class="subject">{call.subject}</span> : <Subject {...call} />}
            </span>{" "}
            <span class="why">
              <span class={isPlain ? "unseen" : "outcome"}>{ending && status !== "undone" ? ending : word}</span>
              {call.why && (isPlain ? ` ${call.why}` : ` · ${call.why}`)}
            </span>
          </span>
        </button>
        <span class="actions">
          {isFile && isWritten && (
            <IconButton icon="diff-multiple" label="Show the draft" onClick={command("showDraft")} />
          )}
          {isFile && !isWritten && (
            <IconButton
              icon="go-to-file"
              label="Open file"
              onClick={() => post({ type: "open", path: call.subject })}
            />
          )}
          {call.isPlan && <IconButton icon="book" label="Open the plan" onClick={openOutput} />}
          {canUndo && <IconButton icon="discard" label="Undo this call" onClick={undo} />}
        </span>
      </div>
      <Pictures images={call.images} />
      {isOpen && (
        <div class="output" role="group" aria-label="Output" tabIndex={0}>
          <pre>{call.output || "No output."}</pre>
        </div>
      )}
      {isOpen && call.hasMore && !call.isPlan && (
        <button class="link more" onClick={openOutput}>
          Open the whole output
        </button>
      )}
      {!isOpen && (status === "running" || call.wasStopped) && call.output && (
        <div class="output live">
          <pre>{call.output.split("\n").slice(-LIVE_LINES).join("\n")}</pre>
        </div>
      )}
    </div>
  );
}

/** On one line. A path loses its folders' end before its name. */
function Subject({ subject, isFile }: ShownCall): VNode {
  const line = subject.replaceAll("\n", " ⏎ ");
  const cut = Math.max(line.lastIndexOf("/"), line.lastIndexOf("\\"));
  if (!isFile || cut <= 0) return <span class="subject">{line}</span>;
  return (
    <span class="subject">
      <span class="folders">{line.slice(0, cut)}</span>
      <span class="name">{line.slice(cut)}</span>
    </span>
  );
}
