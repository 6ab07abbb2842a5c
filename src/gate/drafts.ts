import path from "node:path";
import { isAtOrBelow } from "../base/files";
import { isFile, runsUnknownCode, type Effect } from "../policy/effects";
import { isCheck } from "../policy/scripts";
import type { Verdict } from "../policy/verdict";
import { SandboxUnstarted } from "../sandbox/unstarted";
import type { Draft } from "../workspace/draft/draft";
import { hasOwnGitLink } from "../workspace/draft/git-risks";
import type { Hiding } from "../workspace/draft/survey";
import type { Workspace } from "../workspace/workspace";
import type { Destinations } from "./approver";
import type { GateContext } from "./context";
import type { Outcome } from "./outcome";

const MAX_CHECKS = 10;
const UNSANDBOXED = "This draft has no sandbox, so unknown code asks before it runs.";
/** The runs that were told so. */
const warned = new WeakSet<Workspace>();

/** The same in every mode: Bypass must not hand secrets to the jobs that already run. */
export function hidingOf({ policy }: GateContext): Hiding {
  return policy.checkerIn("default");
}

/**
 * Has the run in a draft for as long as its mode wants one, or the draft holds unreviewed work. Call it before anything
 * is decided. Throws where the sandbox does not start.
 */
export async function followMode(context: GateContext): Promise<void> {
  const { policy, workspace, probeSandbox } = context;
  if (!workspace || !probeSandbox || policy.config.error) return;
  const isWanted = policy.mode === "draft";
  try {
    if (isWanted || workspace.hasDraft) await followWith(context, workspace, isWanted);
  } catch (error) {
    const { draft } = workspace;
    if (isWanted || !(error instanceof SandboxUnstarted) || draft?.holdsAll !== false) throw error;
    // Without its sandbox, `contain` asks as usual.
    await workspace.closeDraft(draft.hasChanges());
  }
  policy.useDraft(workspace.draft);
}

async function followWith(context: GateContext, workspace: Workspace, isWanted: boolean): Promise<void> {
  const [wasOpen, wasThere] = [workspace.draft !== undefined, workspace.hasDraft];
  const draft = await workspace.openDraft(hidingOf(context));
  if (draft.backEnd === "none" && !warned.has(workspace)) {
    warned.add(workspace);
    context.approver.warn?.(`${UNSANDBOXED} ${(await context.probeSandbox!()).lack ?? ""}`);
  }
  // A command that a restart cut off has had no effect, and runs again.
  if (!wasOpen && draft.stored.record.isMidCommand) {
    await draft.update({ paths: (await draft.scan()).changed });
    draft.stored.save({ isMidCommand: false });
  }
  if (isWanted && !draft.holdsAll && wasThere) await draft.update();
  if (draft.holdsAll) await draft.followInstalls();
  // An agent that runs in the sandbox may write there at any time.
  const holdsAll = isWanted || (draft.holdsAll && (draft.agent !== undefined || draft.hasChanges()));
  if (holdsAll !== draft.holdsAll) draft.stored.save({ holdsAll, isMidCommand: false });
  const isUsed = holdsAll || draft.hasJobs() || context.policy.config.get("sandbox") === "contain";
  if (!isUsed && !draft.hasChanges()) await workspace.closeDraft(false);
}

/** What undo must look at before a call. In a draft, that is only what the call names of the host's files. */
export function effectsOnHost({ workspace }: GateContext, { effects, inDraft }: Verdict): readonly Effect[] {
  const disk = inDraft ? workspace?.draftDisk(effects) : undefined;
  return disk ? effects.filter((effect) => isFile(effect) && disk.isReal(effect.path.real)) : effects;
}

/** Nothing where the run does not work in a draft. */
export function destinationsOf(context: GateContext, verdict: Verdict): Destinations | undefined {
  const draft = context.workspace?.draft;
  if (!draft?.holdsAll) return undefined;
  const written = (effects: readonly Effect[]): Set<string> =>
    new Set(effects.flatMap((effect) => (isFile(effect) && effect.kind !== "read" ? effect.path.real : [])));
  const real = written(effectsOnHost(context, verdict));
  const isInside = (file: string): boolean => draft.stored.record.trees.some((tree) => isAtOrBelow(file, tree));
  return {
    draft: [...written(verdict.effects)].filter((file) => !real.has(file)),
    workspace: [...real].filter(isInside),
    outside: [...real].filter((file) => !isInside(file)),
  };
}

/** Why git, if the call starts it on the host, could be misled by the draft. */
export function hostGitRisk({ workspace }: GateContext, verdict: Verdict): string | undefined {
  const draft = verdict.inDraft ? workspace?.draft : undefined;
  const hasSandbox = draft?.backEnd !== "none";
  if (!draft || (hasSandbox && verdict.containable)) return undefined;
  const startsGit = verdict.effects.some(
    (each) => each.kind === "run" && /^(git|gh|glab)$/.test(each.bareWords[0] ?? ""),
  );
  // With no sandbox, nothing has written them unasked.
  const mayMeetOwn = hasSandbox && (startsGit || verdict.effects.some(runsUnknownCode));
  if (mayMeetOwn && (draft.redirectsGitSettings() || draft.scanSync().ownRepositories.length > 0))
    return "the draft has a repository of its own making, whose settings can name any program";
  if (mayMeetOwn && hasOwnGitLink(draft.stored))
    return "the draft has put a link in git's folder, which may lead anywhere";
  const setting = startsGit ? draft.gitSettingOnFiles() : undefined;
  return setting && `git's setting ${setting} can lead to a file of the draft`;
}

/** Keeps how a test, build, lint or type check ended, for the review. */
export function noteCheck({ stored }: Draft, { effects, line }: Verdict, { content }: Outcome): void {
  const output = content.find((part) => part.type === "output");
  const runs = effects.flatMap((effect) => {
    const [program = "", ...words] = effect.kind === "run" && isCheck(effect) ? effect.bareWords : [];
    // Activating a virtual environment is allowed as a check, but checks nothing.
    return ["", "source", "."].includes(program) ? [] : [[path.basename(program), ...words]];
  });
  if (!output || line === undefined || runs.length === 0) return;
  const name = runs.flat().join(" ");
  const isMasked = !runs.every(([program = ""]) => endsWith(line, program));
  const exitCode = output.ending.kind === "exited" ? output.ending.code : undefined;
  const check = { name, command: line, exitCode, isMasked, at: Date.now() };
  stored.save({ checks: [...stored.record.checks.filter((each) => each.name !== name), check].slice(-MAX_CHECKS) });
}

/** Whether the line's exit code speaks for this program. After `|`, `;` or `||`, it is another command's. */
function endsWith(line: string, program: string): boolean {
  const plain = line.replace(/'[^']*'|"[^"]*"|&&|[<>]&|&>/g, " ").trim();
  const parts = plain.replace(/;$/, "").split(/(\|\||[|;&\n])/);
  return parts.at(-2) !== "||" && parts.findIndex((part) => part.includes(program)) === parts.length - 1;
}

/** For the model, where jobs keep the sandbox from being mounted again. */
export function lagNote({ lagsBehind }: Draft): string[] {
  if (!lagsBehind) return [];
  return [
    "[Dependencies or other git-ignored folders changed outside the sandbox, and it may not have seen that. " +
      "End your background jobs, and the next command will.]",
  ];
}
