import { isCheck, scriptsWritten } from "../policy/scripts";
import type { Verdict } from "../policy/verdict";
import { choicesOf } from "./files";
import type { LiveConfig } from "./live-config";

/** Keeps track of script definitions that change unreviewed. Approving a check answers for all of them. */
export async function noteScripts(
  config: LiveConfig,
  { effects, inDraft }: Verdict,
  reviewed: Verdict | undefined,
): Promise<void> {
  // A draft's changes count when it is applied, and its checks say nothing of the real files.
  if (inDraft) return;
  const known = config.changedScripts;
  const written = reviewed ? [] : scriptsWritten(effects).filter((script) => !known.includes(script));
  const answered = reviewed?.reasons.some(({ effect }) => isCheck(effect)) ? known : [];
  if (written.length + answered.length === 0) return;
  await choicesOf(undefined, config.location).update((choices) => ({
    ...choices,
    changedScripts: [...(choices.changedScripts ?? []).filter((script) => !answered.includes(script)), ...written],
  }));
  config.refresh();
}
