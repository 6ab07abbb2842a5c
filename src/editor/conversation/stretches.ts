import { plural } from "../../base/text";
import type { ShownRow } from "./protocol";

const MIN_READS = 3;

const isRead = (row: ShownRow): boolean => row.kind === "call" && row.isPlainRead;

/** The rows in groups: each stretch of plain reads, with the thinking between them, and every other row alone. */
export function stretchesOf(rows: readonly ShownRow[]): ShownRow[][] {
  const groups: ShownRow[][] = [];
  for (let start = 0; start < rows.length;) {
    let [end, reads] = [start + 1, 0];
    for (let index = start; index < rows.length; index++) {
      if (isRead(rows[index]!)) [end, reads] = [index + 1, reads + 1];
      else if (reads === 0 || rows[index]!.kind !== "thinking") break;
    }
    if (reads < MIN_READS) end = start + 1;
    groups.push(rows.slice(start, end));
    start = end;
  }
  return groups;
}

/** Such as "2 files, 1 lookup". */
export function summaryOf(stretch: readonly ShownRow[]): string {
  const calls = stretch.filter((row) => row.kind === "call");
  const files = new Set(calls.filter(({ isFile }) => isFile).map(({ subject }) => subject)).size;
  const lookups = calls.filter(({ isFile }) => !isFile).length;
  return [files && plural(files, "file"), lookups && plural(lookups, "lookup")].filter(Boolean).join(", ");
}
