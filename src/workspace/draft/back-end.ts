import type { BackEnd } from "../../policy/modes";
import { portableLack, type Probe } from "../../sandbox/probe";
import { sandboxFolder } from "../../store/locations";
import type { DraftOptions } from "./running-draft";
import type { StoredDraft } from "./stored-draft";

/** The best back end for a new draft, or for one that was made when another was the best. Throws where there is none. */
export async function backEndFor(
  stored: StoredDraft | undefined,
  { probeSandbox, store, roots }: DraftOptions,
): Promise<BackEnd> {
  const probe: Probe = (await probeSandbox?.()) ?? { backEnd: "overlay" };
  if (probe.backEnd === "none" && probe.isStoreFull) throw new Error(probe.lack);
  if (!stored) return probe.backEnd;
  if (!stored.record.isPlainCopy && probe.backEnd !== "overlay")
    throw new Error(`this draft was made with overlays, which do not work now. ${probe.lack.replace(/\.$/, "")}`);
  if (!stored.record.isPlainCopy || probe.backEnd !== "overlay") return probe.backEnd;
  return (await portableLack(sandboxFolder(store), roots)) === undefined ? "portable" : "none";
}
