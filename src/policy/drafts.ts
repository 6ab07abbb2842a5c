import { isLoopback } from "./addresses";
import type { Analysis, Policy } from "./analysis";
import { brokers, callsStandIn, hostUseOf, lacksStandIn } from "./brokered";
import { addressesIn } from "./containment";
import {
  isFile,
  runsUnknownCode,
  type Effect,
  type FileEffect,
  type FilePath,
  type HostNeed,
  type OpaqueEffect,
  type RunEffect,
} from "./effects";
import { below, isInWorkspace, TEMPORARY, temporaryEntry } from "./places";
import { isShownSoftware } from "./reference-material";
import { touchesSecret } from "./sensitive";

/** A draft has its own git state and processes. */
const MET_INSIDE: readonly (HostNeed | undefined)[] = [undefined, "repository", "processes"];
const PROXIED: readonly (HostNeed | undefined)[] = ["packages", "web"];
/** Beside `@git-local`. They may lose work, but only the draft's. */
const LOCAL_GIT = /^(reset|restore|checkout|switch|rebase|merge|cherry-pick|revert|stash|branch|tag|rm|mv|clean)$/;
const KEEPS_FILES = /^(add|commit|branch|tag)$/;
const AROUND_COMMAND = /^cd [^;&|\n]+(&&|;)\s*| 2>&1$/g;
const OF_GIT = /\/\.(git(\/|(config|modules)?$)|lfsconfig$)/i;
const LOSES_WORK = /^(--hard|--force|-[dDfqrx]+|--|\.|clean|drop|clear|restore)$/;

/** Whether all that the call does happens in the draft and its sandbox. */
export function staysInDraft(call: Analysis, policy: Policy): boolean {
  if (call.isConfined) return true;
  if (call.uncontained) return false;
  const { places, backEnd } = policy;
  if (backEnd === "none" && !needsNoSandbox(call)) return false;
  if (call.effects.some((effect) => lacksStandIn(effect, policy))) return false;
  const isCommand = call.tool === "execute_command";
  const holds = draftHolds(call, policy);
  const shows = (path: string): boolean =>
    holds(path) || (path === TEMPORARY && backEnd === "overlay") || isShownSoftware(path, places);
  // A link of the host's that leads into the workspace is not in the sandbox.
  const finds = ({ spelled }: FilePath): boolean => !isCommand || shows(spelled);
  const isFolderInside = (folder: FilePath): boolean => shows(folder.real) && finds(folder);
  const isBrokered = isCommand && brokers(policy);
  const isMet = (effect: OpaqueEffect | RunEffect): boolean =>
    MET_INSIDE.includes(effect.needs) ||
    (isBrokered && (PROXIED.includes(effect.needs) || hostUseOf(effect) !== undefined));
  // The draft does not hold such a file.
  const isHidden = (effect: FileEffect): boolean =>
    touchesSecret(effect, places) ||
    (!effect.namesOnly && !effect.folder && policy.ask.forEffect({ kind: "read", path: effect.path }) !== undefined);
  const stays = (effect: Effect): boolean => {
    if (isFile(effect)) {
      const { kind, path } = effect;
      return (kind === "read" ? shows : holds)(path.real) && finds(path) && !isHidden(effect);
    }
    switch (effect.kind) {
      case "tool":
        return effect.name === "kill_process" && effect.app === undefined && effect.actsAs === undefined;
      case "opaque":
        return isMet(effect);
      case "run":
        if (isBrokered && callsStandIn(effect)) return true;
        return (
          isMet(effect) &&
          (effect.outside ?? []).every(shows) &&
          (effect.needs === "remote" || addressesIn(effect, isBrokered).every(isLoopback))
        );
      default:
        return isBrokered || (isCommand && isLoopback(effect.host));
    }
  };
  return (!call.folder || isFolderInside(call.folder)) && call.effects.every(stays);
}

/** Whether Assent knows all that the call does, so that it can be trusted to keep to the copy by itself. */
function needsNoSandbox({ effects, background, command = "" }: Analysis): boolean {
  const runs = effects.filter((effect) => effect.kind === "run" && effect.words[0] !== "cd");
  // Checking out files can put a link on a path that was judged, be it that of a redirection or of a loop's next round.
  const isAlone = ({ part }: RunEffect): boolean =>
    runs.length === 1 && command.trim().replace(AROUND_COMMAND, "") === part?.replace(AROUND_COMMAND, "");
  const keepsFiles = (effect: RunEffect): boolean => KEEPS_FILES.test(effect.words[1] ?? "") || isAlone(effect);
  const isKnown = (effect: Effect): boolean =>
    !("host" in effect) &&
    (!runsUnknownCode(effect) ||
      (runsGit(effect) && effect.words[0] === "git" && isLocalGit(effect) && keepsFiles(effect)));
  return !background && effects.every(isKnown);
}

/** In a plain copy, git on the host reads the draft's own settings, which can name any program. */
export function writesGitSettings(effect: Effect, { backEnd }: Policy): boolean {
  return backEnd !== "overlay" && isFile(effect) && effect.kind !== "read" && OF_GIT.test(effect.path.real);
}

/** Tells whether a real path is the draft's, also for a call that leaves the sandbox. */
export function draftHolds({ effects }: Analysis, { places, sandboxed }: Policy): (path: string) => boolean {
  const isOwn = sandboxed.ownTemporaries(effects);
  // The sandbox makes the folders above the workspace, but what the host has in them is not the run's.
  const shared = [...places.roots, places.home, places.store].map(({ real }) => temporaryEntry(real));
  return (path) =>
    isInWorkspace(path, places) || (isOwn(path) && !shared.some((top) => top && below(top, path) !== undefined));
}

/** Even `git status` runs the programs that a repository's settings name. */
export function runsGit(effect: Effect): effect is RunEffect {
  return effect.kind === "run" && effect.bareWords[0] === "git";
}

/** Whether it changes nothing but the repository that it runs in. */
export function isLocalGit({ family, needs, words, destructive = [], outside }: RunEffect): boolean {
  if (family === "@git-local") return true;
  const isPlain = needs === "repository" && words[0] === "git" && LOCAL_GIT.test(words[1] ?? "") && !outside;
  // To `rebase`, `-x` gives a command to run.
  if (words[1] === "rebase") return isPlain && destructive.length === 0;
  return isPlain && destructive.every((word) => LOSES_WORK.test(word));
}

/** Whether it is a host program, which needs a rule or a person however the rest of its line is decided. */
export function isHostProgram(effect: Effect): boolean {
  return effect.kind === "run" && !effect.understood && !MET_INSIDE.includes(effect.needs);
}
