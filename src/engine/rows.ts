import type { RunEvent, RunResult } from "../agent/events";
import { exitCodeOf, tailOf, type Report } from "../present/outcome";

export interface TextRow {
  readonly id: string;
  /** `task` is what the user wrote, and `text` the model's Markdown. */
  readonly kind: "task" | "text" | "notice";
  text: string;
}

export interface CallRow {
  /** The call's id. */
  readonly id: string;
  readonly kind: "call";
  readonly tool: string;
  readonly subject: string;
  /** The subagent that makes it. */
  readonly agent?: string;
  status: "running" | Report["status"];
  /** Why it was allowed, approved or stopped. */
  why?: string;
  /** Of a command that failed. */
  exitCode?: string;
  /** The end of its live output, and then of its result. */
  output: string;
}

export interface EndRow extends RunResult {
  readonly id: string;
  readonly kind: "end";
}

/** A conversation as a front end shows it. All text in it is untrusted. */
export type Row = TextRow | CallRow | EndRow;

export class Rows {
  readonly all: Row[] = [];
  private readonly calls = new Map<string, CallRow>();

  /** Returns the row that the event added or changed. */
  add(event: RunEvent): Row | undefined {
    const id = `row ${this.all.length}`;
    switch (event.type) {
      case "text": {
        const last = this.all.at(-1);
        if (last?.kind !== "text") return this.append({ id, kind: "text", text: event.text });
        last.text += event.text;
        return last;
      }
      case "task":
      case "notice":
        return this.append({ id, kind: event.type, text: event.text });
      case "end":
        return this.append({ id, kind: "end", status: event.status, error: event.error });
      case "call": {
        // A resumed run announces its open calls again.
        if (this.calls.has(event.id)) return undefined;
        const row: CallRow = {
          id: event.id,
          kind: "call",
          tool: event.tool,
          subject: Buffer.from(event.subject).toString(),
          agent: event.agent,
          status: "running",
          output: "",
        };
        this.calls.set(row.id, row);
        return this.append(row);
      }
      case "output":
      case "outcome": {
        const row = this.calls.get(event.id);
        if (!row) return undefined;
        if (event.type === "output") row.output = tailOf(row.output + event.text);
        else finish(row, event.outcome);
        return row;
      }
      case "usage":
        return undefined;
    }
  }

  private append(row: Row): Row {
    this.all.push(row);
    return row;
  }
}

function finish(row: CallRow, { status, why, text, command }: Report): void {
  [row.status, row.why, row.output] = [status, why, command?.shown ?? tailOf(text)];
  const exitCode = exitCodeOf(command?.ending);
  if (exitCode) row.exitCode = exitCode;
}
