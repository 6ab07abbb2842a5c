import * as vscode from "vscode";
import type { RunEvent, RunResult } from "../agent/events";
import { subjectOf } from "../gate/wording";
import { oneLine, visible } from "../policy/text";

const MAX_OUTPUT_PER_CALL = 100_000;

/** A run as plain text, in the output channel "Assent". */
export class Transcript implements vscode.Disposable {
  private channel: vscode.OutputChannel | undefined;
  private atLineStart = true;
  private outputLeft = 0;

  begin(task: string, model: string): void {
    this.line(`\n> ${task}\n(${model})\n`);
    this.show();
  }

  add(event: RunEvent): void {
    switch (event.type) {
      case "text":
        return this.write(event.text);
      case "call":
        this.outputLeft = MAX_OUTPUT_PER_CALL;
        return this.line(`\n● ${event.tool} ${oneLine(subjectOf(event.input), 200)}`);
      case "output":
        if (this.outputLeft <= 0) return;
        this.write(event.text.slice(0, this.outputLeft).replaceAll("\r\n", "\n"));
        this.outputLeft -= event.text.length;
        if (this.outputLeft <= 0) this.line("[Further output is not shown here.]");
        return;
      case "outcome": {
        const { status, why, text } = event.outcome;
        const detail = status === "failed" ? text : why;
        return this.line(`  ${status}${detail ? `: ${oneLine(detail, 500)}` : ""}\n`);
      }
      case "notice":
        return this.line(`[${event.text}]`);
      case "usage":
        return;
    }
  }

  end({ status, error }: RunResult): void {
    this.line(`\n[${{ done: "Done.", stopped: "Stopped.", failed: `Failed: ${error}` }[status]}]`);
  }

  show(): void {
    this.opened.show(true);
  }

  dispose(): void {
    this.channel?.dispose();
  }

  private get opened(): vscode.OutputChannel {
    return (this.channel ??= vscode.window.createOutputChannel("Assent", "assent-text"));
  }

  private line(text: string): void {
    this.write(`${this.atLineStart ? "" : "\n"}${text}\n`);
  }

  private write(text: string): void {
    if (text === "") return;
    this.opened.append(visible(text));
    this.atLineStart = text.endsWith("\n");
  }
}
