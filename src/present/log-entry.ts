import { plural } from "../base/text";
import type { LogEntry } from "../log/entry";
import { shortPath } from "./actions";

/** Such as "approved by slack, 1 file left out". */
export function resultOf({ result, by, leftOut = [] }: LogEntry): string {
  if (result === "unwritten") return "nothing written";
  const without = leftOut.length > 0 ? `, ${plural(leftOut.length, "file")} left out` : "";
  return (by === undefined || by === "user" ? result : `${result} by ${by}`) + without;
}

/** What of a call did not happen, though it might have gone ahead. */
export function notesOf({ result, feedback, leftOut = [] }: LogEntry, root?: string): string[] {
  return [
    ...(result === "unwritten" ? [`nothing was written${feedback ? `: ${feedback}` : ""}`] : []),
    ...(leftOut.length > 0 ? [`left out: ${leftOut.map((file) => shortPath(file, root)).join(", ")}`] : []),
  ];
}
