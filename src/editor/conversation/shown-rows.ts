import type { CallRow } from "../../engine/call-row";
import type { Row } from "../../engine/rows";
import { displayOf } from "../../gate/tool-display";
import { visible } from "../../base/text";
import type { ShownCall, ShownRow } from "./protocol";

export function shownRow(row: Row): ShownRow {
  switch (row.kind) {
    case "call":
      return shownCall(row);
    case "end":
      return { ...row, error: row.error && visible(row.error) };
    case "notice":
      return { id: row.id, kind: "notice", text: visible(row.text) };
    // Prose needs joiners, for emoji and for many scripts.
    case "task":
    case "text":
    case "thinking":
    case "question":
      return { id: row.id, kind: row.kind === "task" ? "task" : "text", text: row.text };
  }
}

function shownCall(row: CallRow): ShownCall {
  const { tool, subject, agent, status, why, exitCode, job, output } = row;
  const { verb, kind } = displayOf(tool);
  return {
    ...row,
    tool: visible(tool),
    verb: visible(verb),
    isFile: kind === "file",
    subject: subject === "{}" ? "" : visible(subject),
    agent: agent && visible(agent),
    status: exitCode ? "failed" : status,
    job: job && visible(job),
    why: why && visible(why),
    output: visible(output.replace(/\r+\n?/g, "\n")).trimEnd(),
  };
}
