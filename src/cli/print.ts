import { render, type Span } from "../approvers/terminal-text";
import { hasCode } from "../base/errors";
import { oneLine, visible } from "../base/text";

/** A reader that has seen enough, as `head` has, is no fault. */
export function tolerateClosedPipe(stream: NodeJS.WriteStream): NodeJS.WriteStream {
  if (!stream.listeners("error").includes(onError)) stream.on("error", onError);
  return stream;
}

function onError(error: Error): void {
  if (!hasCode(error, "EPIPE", "EIO")) throw error;
}

/** A line of the command's result. */
export function print(...spans: Span[]): void {
  tolerateClosedPipe(process.stdout).write(`${render(spans, process.stdout)}\n`);
}

/** A line about the command, beside its result. */
export function tell(...spans: Span[]): void {
  tolerateClosedPipe(process.stderr).write(`${render(spans, process.stderr)}\n`);
}

export function printJson(value: unknown): void {
  // JSON leaves these as they are, and a terminal would obey some.
  const line = JSON.stringify(value).replace(/[^ -~]+/g, (text) =>
    visible(text) === text ? text : text.replace(/[^]/g, escaped),
  );
  print(line);
}

function escaped(unit: string): string {
  return `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

const MAX_CELL = 300;
const MAX_PADDING = 48;

export function printTable(heading: readonly string[], rows: readonly (readonly string[])[]): void {
  const cells = [heading, ...rows].map((row) => row.map((cell) => oneLine(cell, MAX_CELL)));
  const widths = heading.map((_, column) => cells.reduce((widest, row) => Math.max(widest, row[column]!.length), 0));
  for (const [index, row] of cells.entries()) {
    const line = row.map((cell, column) => cell.padEnd(Math.min(widths[column]!, MAX_PADDING))).join("  ");
    print(index === 0 ? ["bold", line.trimEnd()] : line.trimEnd());
  }
}
