import { isPrivateHost } from "../policy/addresses";
import type { Effect, RunEffect } from "../policy/effects";
import type { Reason, Verdict } from "../policy/verdict";

/** A command that a person approved, or that rules would let run outside the sandbox. */
export interface Cleared {
  readonly verdict: Verdict;
  /** The branch that was checked out in a folder when the command started. */
  readonly branchAt: (folder: string) => string | undefined;
}

/** Whether a use of the host asks about nothing but what its command was cleared for. */
export function isCleared(cleared: Cleared, { decision, reasons }: Verdict): boolean {
  const isSeen = ({ effect, rule, approvalPolicy, because }: Reason): boolean =>
    ((rule ?? approvalPolicy) === undefined || cleared.verdict.reasons.some((each) => each.because === because)) &&
    cleared.verdict.effects.some((named) => covers(named, effect, cleared));
  return decision === "ask" && reasons.every(isSeen);
}

/** Whether an effect that a command was judged to have stands for one that it then had. */
function covers(named: Effect, seen: Effect, cleared: Cleared): boolean {
  if (seen.kind === "run") {
    // The draft's git settings and hooks can turn a push of a topic branch into any other.
    if (named.kind !== "run" || (named.family === "@pull-request" && seen.family !== named.family)) return false;
    if (seen.bareWords[0] !== "git") return JSON.stringify(named.words) === JSON.stringify(seen.words);
    return named.needs === "remote" && coversTransfer(named, seen, cleared.branchAt(named.folder.real));
  }
  if (seen.kind !== "fetch" && seen.kind !== "send") return false;
  if (named.kind === "run") return seen.family !== undefined && (named.needs === "packages" || named.needs === "web");
  // On the command line, a loopback address meant the sandbox's own.
  const isSameHost = "host" in named && named.host === seen.host && !isPrivateHost(seen.host);
  return isSameHost && (named.kind === "send" || seen.kind === "fetch");
}

/** Git reaches the host with what it worked out, as `fetch REMOTE` or `push [OPTION] REMOTE REF…`. */
function coversTransfer(named: RunEffect, seen: RunEffect, branch: string | undefined): boolean {
  const [allowed, used] = [
    transferOf((named.onHost ?? named).bareWords, branch),
    transferOf(seen.bareWords, undefined),
  ];
  if (allowed.command !== used.command || allowed.remote !== used.remote) return false;
  if (used.command !== "push") return true;
  const isForceCovered = used.force <= allowed.force;
  return isForceCovered && (used.isDryRun || !allowed.isDryRun) && used.refs.every((ref) => allowed.refs.includes(ref));
}

interface Transfer {
  readonly command: string | undefined;
  readonly remote: string;
  /** By short name, and after a colon where they are deleted. */
  readonly refs: readonly string[];
  /** 0 for none, 1 with a lease, 2 without. */
  readonly force: number;
  readonly isDryRun: boolean;
}

function transferOf([, command, ...words]: readonly string[], branch: string | undefined): Transfer {
  const has = (option: RegExp): boolean => words.some((word) => option.test(word));
  const [remote = "origin", ...given] = words.filter((word) => !word.startsWith("-"));
  const refs = (given.length > 0 ? given : ["HEAD"]).flatMap((spec) => {
    const name = spec === "HEAD" ? branch : spec.replace(/^(.*:|\+)?(refs\/(heads|tags)\/)?/, "");
    return name === undefined ? [] : (/^\+?:/.test(spec) || has(/^(--delete$|-[a-z]*d)/) ? ":" : "") + name;
  });
  const force = has(/^(--force$|-[a-z]*f|\+)/) ? 2 : has(/^--force-with-lease/) ? 1 : 0;
  return { command, remote, refs, force, isDryRun: has(/^(--dr|-[a-z]*n)/) };
}
