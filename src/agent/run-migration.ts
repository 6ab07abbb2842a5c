import type { JobState } from "../gate/outcome";
import type { Ending } from "../processes/ending";
import { displayOf } from "../gate/tool-display";
import { tailOf, type Report } from "../present/outcome";
import type { TranscriptEntry } from "./transcript";

/** The last such line is Assent's own. Notes for the model may follow it. */
const EXIT_CODE = /^(.*)\n\[Exit code (\S+)\](?=\n|$)(.*)/s;
const JOB = /^(.*)\n\[(job-\w+) (?:is running|ended with exit code (\S+))\.\]$/s;
const PLAN_REJECTED = /^(The user did not approve the plan|Nobody is there to approve the plan)/;

/** Takes one run's entries in order. The first release saved how a call ended only in the text for the model. */
export function runMigration(): (entry: TranscriptEntry) => TranscriptEntry {
  const tools = new Map<string, string>();
  return (entry) => {
    if (entry.type !== "event") return entry;
    const { event } = entry;
    if (event.type === "call") tools.set(event.id, event.tool);
    if (event.type !== "outcome") return entry;
    const { outcome } = event;
    const isBare = outcome.status === "done" && !outcome.command && !outcome.job;
    const ending = isBare && endingIn(outcome.text, tools.get(event.id) ?? "");
    return ending ? { ...entry, event: { ...event, outcome: { ...outcome, ...ending } } } : entry;
  };
}

function endingIn(text: string, tool: string): Partial<Report> | undefined {
  if (tool === "present_plan" && PLAN_REJECTED.test(text)) return { status: "rejected" };
  const { kind } = displayOf(tool);
  if (kind !== "command" && kind !== "code") return undefined;
  const exited = (code: string): Ending => ({ kind: "exited", code: /^\d+$/.test(code) ? Number(code) : code });
  const [, output, id, jobCode] = JOB.exec(text) ?? [];
  const state: JobState = jobCode ? exited(jobCode) : { kind: "running" };
  if (id) return { job: { id, state, shown: output === "[No new output.]" ? "" : tailOf(output!) } };
  const [, printed, code, notes] = EXIT_CODE.exec(text) ?? [];
  if (code === undefined) return undefined;
  const shown = printed === "[No output.]" ? notes!.trimStart() : printed!.trimEnd() + notes;
  return { command: { ending: exited(code), shown: tailOf(shown) } };
}
