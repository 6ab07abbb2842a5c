import { randomUUID } from "node:crypto";
import type { Task } from "../../agent/events";
import type { CallRow } from "../../engine/call-row";
import type { Conversation } from "../../engine/conversation";
import type { Row } from "../../engine/rows";
import { displayOf } from "../../gate/tool-display";
import { PLAIN_READS } from "../../policy/decide";
import { visible } from "../../base/text";
import type { QueuedMessage, ShownCall, ShownQuestion, ShownRow } from "./protocol";

export function shownRow(row: Row): ShownRow {
  switch (row.kind) {
    case "call":
      return shownCall(row);
    case "end":
      return { ...row, error: row.error && visible(row.error) };
    case "notice":
      return { id: row.id, kind: row.kind, text: visible(row.text) };
    case "question":
      return { ...row, choices: row.choices.map(visible) };
    // Prose needs joiners, for emoji and for many scripts.
    case "task":
    case "text":
    case "thinking":
      return { ...row };
  }
}

export function openQuestionOf(conversation: Conversation | undefined): ShownQuestion | undefined {
  const row = conversation?.isAsking ? conversation.rows.findLast(({ kind }) => kind === "question") : undefined;
  return row && (shownRow(row) as ShownQuestion);
}

const queuedIds = new WeakMap<Task, string>();

/** Its place in the queue would not do as an id: that changes while a click is on its way. */
export function shownQueued(task: Task): QueuedMessage {
  const id = queuedIds.get(task) ?? randomUUID();
  queuedIds.set(task, id);
  return { id, text: task.text, imageCount: task.images?.length ?? 0 };
}

export function isApprovedPlan({ tool, status, hasMore }: CallRow): boolean {
  return tool === "present_plan" && status === "done" && hasMore === true;
}

function shownCall(row: CallRow): ShownCall {
  const { tool, subject, agent, status, why, exitCode, job, output, images } = row;
  const isRead = PLAIN_READS.includes(why);
  const { verb, kind } = displayOf(tool);
  return {
    ...row,
    tool: visible(tool),
    verb: visible(verb),
    isPlan: isApprovedPlan(row),
    isFile: kind === "file",
    isPlainRead: isRead && status === "done" && !exitCode && !job && !images?.length,
    subject: subject === "{}" ? "" : visible(subject),
    agent: agent && visible(agent),
    status: exitCode ? "failed" : status,
    job: job && visible(job),
    why: why && !isRead ? visible(why) : undefined,
    output: visible(output.replace(/\r+\n?/g, "\n")).trimEnd(),
  };
}
