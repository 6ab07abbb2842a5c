import * as z from "zod";
import type { Permit } from "../../gate/action";
import { ownTemporaries } from "../../paths/temporary";
import type { Ending } from "../../processes/ending";
import { runCommand } from "../../processes/run-command";
import type { CommandRun } from "../../processes/supervise";
import { hasOwnLoopback } from "../../sandbox/portable/settings";
import type { Draft } from "../../workspace/draft/draft";
import { withPathReplaced } from "../../workspace/draft/relocate";

const WAY_OUT = "call it again with uncontained: true to ask to run it outside";
const SIGNS: readonly (readonly [RegExp, string])[] = [
  [
    /\b(ENETUNREACH|EAI_AGAIN|ENOTFOUND|ECONNREFUSED)\b|network is unreachable|(not|n't|unable to|failed to) (resolve|connect)|name resolution|connection refused|dns error/i,
    "Its localhost is its own, but for ports that a rule names. It reaches other hosts only through its HTTP proxy.",
  ],
  [/\bEROFS\b|read-only file system/i, "Only the workspace and /tmp can be written there."],
  [/\bEACCES\b|permission denied/i, "Secret and restricted files cannot be read or written there."],
  [/\bENOSPC\b|no space left/i, "Its home folder holds 1 GiB, and all else lies on the disk of Assent's store."],
];
const PORTABLE_SIGNS: typeof SIGNS = [
  hasOwnLoopback(process.platform)
    ? SIGNS[0]!
    : [
        /\b(listen|bind|ECONNREFUSED|ENOTFOUND)\b|(not|n't|failed to) (resolve|connect)/i,
        "It can neither listen on a port nor reach one of this machine, and reaches other hosts only through its HTTP proxy.",
      ],
  [
    /\b(EROFS|EPERM|EACCES)\b|read-only file system|not permitted|permission denied/i,
    "Only its copy of the workspace and $TMPDIR can be written there, and the real workspace and secret files cannot be read.",
  ],
];
const IN_GENERAL =
  "It has no direct network, no secret files or variables, and no files but the workspace and installed tools.";

const NO_FILE = /\bENOENT\b|no such file|cannot find|not permitted|permission denied/i;
const MISSES_COPY =
  "[That path is the real workspace's, which the sandbox does not show. Use a relative path to reach the draft.]";

const uncontained = z
  .boolean()
  .optional()
  .describe("Ask to run it outside the sandbox. Only for what needs the network, secrets or files elsewhere.");

/** The argument is offered only where there is a sandbox. The tools do not read it: the checker does. */
export function sandboxArguments(hasSandbox: boolean | undefined): Record<never, never> {
  return hasSandbox ? { uncontained } : {};
}

/** Runs a command where its permit says. */
export async function runPermitted(
  { place, verdict: { effects }, withAccess }: Permit,
  run: CommandRun,
): Promise<Ending> {
  if (!place) return runCommand(run);
  const { draft, isInside } = place;
  const { mounted } = draft;
  if (isInside) return withAccess(draft.access, () => mounted.run(run));
  const programs = effects.flatMap((effect) => (effect.kind === "run" ? effect.bareWords.slice(0, 1) : []));
  return mounted.runOnHost(run, programs, ownTemporaries(effects, draft));
}

/** What did not get out of the sandbox since the model last heard, whatever the programs made of it. */
export function refusalNotes({ place }: Pick<Permit, "place">): string[] {
  return place?.isInside ? place.draft.access.takeRefusals().map((refusal) => `[${refusal}]`) : [];
}

/** Tells the model how the sandbox may have caused what a command printed. */
export function sandboxNote({ place }: Permit, text: string, ending: Ending): string[] {
  const refusals = refusalNotes({ place });
  if (!place?.isInside || place.draft.backEnd === "none" || ending.kind !== "exited" || refusals.length > 0)
    return refusals;
  // Outside the sandbox, such a command would reach the person's own files.
  if (ending.code !== 0 && namesWorkspace(place.draft, text)) return [MISSES_COPY];
  const causes = (place.draft.backEnd === "overlay" ? SIGNS : PORTABLE_SIGNS)
    .filter(([sign]) => sign.test(text))
    .map(([, cause]) => cause);
  // A pipe into `tail`, or a test that skips itself, hides the failure from the exit code. Draft mode said the rest.
  if (causes.length === 0 && (ending.code === 0 || place.draft.holdsAll)) return [];
  return [`[It ran in the sandbox. ${causes.join(" ") || IN_GENERAL} If that changed its result, ${WAY_OUT}.]`];
}

function namesWorkspace({ holdsAll, stored }: Draft, text: string): boolean {
  if (!holdsAll || !stored.record.isPlainCopy) return false;
  const failures = text.split("\n").filter((line) => NO_FILE.test(line));
  return stored.areas.some(({ root }) => failures.some((line) => withPathReplaced(line, root, "") !== line));
}
