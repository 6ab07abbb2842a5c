import { tailOf } from "../present/outcome";
import type { TranscriptEntry } from "./transcript";

/** The last such line is Assent's own. Notes for the model may follow it. */
const EXIT_CODE = /^(.*)\n\[Exit code (\S+)\](?=\n|$)(.*)/s;

/** Takes one run's entries in order. The first release saved a command's exit code only in the text for the model. */
export function runMigration(): (entry: TranscriptEntry) => TranscriptEntry {
  const commands = new Set<string>();
  return (entry) => {
    if (entry.type !== "event") return entry;
    const { event } = entry;
    if (event.type === "call" && event.tool.startsWith("execute_")) commands.add(event.id);
    if (event.type !== "outcome" || !commands.delete(event.id)) return entry;
    const { outcome } = event;
    const [, printed, code, notes] =
      (outcome.status === "done" && !outcome.command && EXIT_CODE.exec(outcome.text)) || [];
    if (code === undefined) return entry;
    const shown = printed === "[No output.]" ? notes!.trimStart() : printed!.trimEnd() + notes;
    const ending = { kind: "exited", code: /^\d+$/.test(code) ? Number(code) : code } as const;
    return { ...entry, event: { ...event, outcome: { ...outcome, command: { ending, shown: tailOf(shown) } } } };
  };
}
