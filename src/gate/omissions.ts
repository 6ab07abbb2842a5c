import path from "node:path";
import type { ChangeSet } from "../workspace/change-set";
import { omissionIn } from "../workspace/omissions";
import type { ToolCall } from "../policy/effects";
import type { Verdict } from "../policy/verdict";
import { tightened } from "./verdicts";

const WHY = "text that was meant to stay may be lost";
const ADVICE = "only a person may approve that; give the whole text, or edit only the lines that change";

// A request is decided again after each wait, and its files may be large.
const found = new WeakMap<ChangeSet, string | undefined>();

/** Has a person see an edit that seems to leave text out, whatever allows it. What a command wrote is no such edit. */
export function withOmissions(
  verdicts: Verdict[],
  { calls, changes }: { readonly calls: readonly ToolCall[]; readonly changes?: ChangeSet },
  canAsk: boolean,
): Verdict[] {
  if (!changes || calls.some(({ changed }) => changed)) return verdicts;
  if (!found.has(changes)) found.set(changes, firstOmission(changes, calls));
  const action = found.get(changes);
  if (action === undefined) return verdicts;
  return verdicts.map((verdict) => tightened(verdict, canAsk ? WHY : ADVICE, canAsk ? "ask" : "deny", action));
}

function firstOmission({ files }: ChangeSet, calls: readonly ToolCall[]): string | undefined {
  const isOverwrite = calls.some(({ tool }) => tool === "write_file");
  for (const file of files) {
    const omission = omissionIn(file, isOverwrite);
    if (omission) return `${omission} ${path.basename(file.path)}`;
  }
  return undefined;
}
