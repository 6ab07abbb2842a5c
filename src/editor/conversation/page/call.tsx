import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { ShownCall } from "../protocol";
import { post } from "./host";
import { Icon, IconButton } from "./icons";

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

const VERBS = new Map(
  Object.entries({
    read_file: "Read",
    write_file: "Write",
    edit_file: "Edit",
    apply_patch: "Patch",
    delete_file: "Delete",
    move_file: "Move",
    copy_file: "Copy",
    list_files: "List",
    glob: "Find",
    grep: "Search",
    execute_command: "Run",
    execute_code: "Run code",
    kill_process: "Kill",
    web_fetch: "Fetch",
    scrape_page: "Scrape",
    crawl: "Crawl",
    command_output: "Output of",
    keep_output: "Keep sandbox output",
    present_plan: "Plan",
    subagent: "Subagent",
  }),
);
const ON_ONE_FILE = ["read_file", "write_file", "edit_file"];

export function Call(props: { call: ShownCall; status: keyof typeof STATUSES; canUndo: boolean }): VNode {
  const { call, status, canUndo } = props;
  const [isOpen, setOpen] = useState(false);
  const { icon, word } = STATUSES[status];
  const isPlain = status === "done" || status === "running";
  const verb = VERBS.get(call.tool) ?? call.tool;
  return (
    <div class={`call ${status}`}>
      <div class="line">
        <button
          class="head"
          aria-expanded={isOpen}
          title={[`${call.tool} ${call.subject}`, call.why ?? word].join("\n")}
          onClick={() => setOpen(!isOpen)}
        >
          <Icon name={icon} />
          <span class="words">
            <span class="what">
              {call.agent && <span class="badge">{call.agent}</span>}
              <b>{verb}</b> <span class="subject">{isOpen ? call.subject : call.subject.replaceAll("\n", " ⏎ ")}</span>
            </span>{" "}
            <span class="why">
              <span class={isPlain ? "unseen" : "outcome"}>
                {call.exitCode && status !== "undone" ? `exit code ${call.exitCode}` : word}
              </span>
              {call.why && (isPlain ? ` ${call.why}` : ` · ${call.why}`)}
            </span>
          </span>
        </button>
        <span class="actions">
          {status === "done" && ON_ONE_FILE.includes(call.tool) && (
            <IconButton
              icon="go-to-file"
              label="Open file"
              onClick={() => post({ type: "open", path: call.subject })}
            />
          )}
          {canUndo && (
            <IconButton icon="discard" label="Undo this call" onClick={() => post({ type: "undo", call: call.id })} />
          )}
        </span>
      </div>
      {isOpen && (
        <div class="output" role="group" aria-label="Output" tabIndex={0}>
          <pre>{call.output || "No output."}</pre>
        </div>
      )}
      {!isOpen && status === "running" && call.output && (
        <div class="output live">
          <pre>{call.output.split("\n").slice(-LIVE_LINES).join("\n")}</pre>
        </div>
      )}
    </div>
  );
}
