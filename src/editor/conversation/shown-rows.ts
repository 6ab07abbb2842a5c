import type { CallRow, Row } from "../../app/rows";
import { visible } from "../../policy/text";
import type { ShownCall, ShownRow } from "./protocol";

const EXIT_CODE = /\n\[Exit code (\S+)\]$/;

export function shownRow(row: Row): ShownRow {
  switch (row.kind) {
    case "call":
      return shownCall(row);
    case "end":
      return { ...row, error: row.error && visible(row.error) };
    case "notice":
      return { ...row, text: visible(row.text) };
    // Prose needs joiners, for emoji and for many scripts.
    case "task":
    case "text":
      return { ...row };
  }
}

function shownCall({ id, tool, subject, agent, status, why, output }: CallRow): ShownCall {
  // A file or a page may end in the same words.
  const ending = status === "done" && tool.startsWith("execute_") ? EXIT_CODE.exec(output) : null;
  const exitCode = ending?.[1] === "0" ? undefined : ending?.[1];
  return {
    id,
    kind: "call",
    tool: visible(tool),
    subject: visible(subject),
    agent: agent && visible(agent),
    status: exitCode ? "failed" : status,
    exitCode,
    why: why && visible(why),
    output: visible(output.slice(0, ending?.index).replace(/\r+\n?/g, "\n")).trimEnd(),
  };
}
