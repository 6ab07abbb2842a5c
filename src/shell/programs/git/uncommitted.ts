import type { FileEffect } from "../../../policy/effects";
import { join } from "../../../policy/places";
import { isComputed } from "../../../policy/words";
import type { Call } from "../../call";
import { repositoryOf, type Repository } from "./queries";

const STASH = /^(?:refs\/)?stash(@\{[^}]*\})?(?![\w/-])/;

export interface Exposure {
  /** Without any, the whole repository. */
  readonly pathspecs?: readonly string[];
  readonly onlyStaged?: boolean;
  /** Git keeps the change, and does not only print it. */
  readonly keeps?: boolean;
}

/** Reads of those among these files that are secret or restricted, by name. */
function readsOf({ findings }: Call, { top }: Repository, names: readonly string[]): Map<string, FileEffect> {
  const reads = new Map<string, FileEffect>();
  for (const name of names) {
    const real = join(top, name);
    const read: FileEffect = { kind: "read", path: { spelled: real, real }, part: findings.part };
    if (findings.isSecretOrRestricted(read)) reads.set(name, read);
  }
  return reads;
}

/** What is committed is not secret, but a change to a secret file is until then. */
export function exposesChanges(call: Call, { pathspecs = [], onlyStaged, keeps }: Exposure = {}): void {
  const repository = repositoryOf(call);
  if (!repository) return;
  // Git is asked about the real files, which lack a folder that only a draft has.
  const { real } = call.folder!;
  const isReal = call.findings.resolver.host.listing(real).entries.length > 0;
  const specs = !isReal || pathspecs.length === 0 || pathspecs.some(isComputed) ? [":/"] : pathspecs;
  const tracked = repository.ask(["ls-files", "-z", "--full-name", "--", ...specs], isReal ? real : undefined);
  if (!tracked) return call.findings.unchecked("changes that git does not list");
  const reads = readsOf(call, repository, tracked);
  if (reads.size === 0) return;
  const status = repository.ask(["status", "--porcelain", "-z", "-uno", "--no-renames", "--ignore-submodules=all"]);
  const isExposed = (line: string): boolean => /[^ D]/.test(line.slice(0, onlyStaged ? 1 : 2));
  const changed = status && new Set(status.filter(isExposed).map((line) => line.slice(3)));
  for (const [name, read] of reads) {
    if (!changed || changed.has(name) || call.findings.unstashed.has(read.path.real))
      call.findings.add({ ...read, swept: keeps });
  }
}

export function stashedFiles({ ask }: Repository, stash: string): string[] | undefined {
  const name = /^\d+$/.test(stash) ? `stash@{${stash}}` : stash;
  return ask(["stash", "show", "--include-untracked", "--name-only", "--no-renames", "-z", name]);
}

/** The stashes that these revisions name. */
export function stashesIn(revisions: readonly string[]): string[] {
  return revisions.flatMap((word) => word.split(/\.{2,3}/)).flatMap((word) => STASH.exec(word)?.[0] ?? []);
}

/** A stash holds changes that were never committed. Without `stashes`, all of them are shown. */
export function exposesStashes(call: Call, stashes?: readonly string[]): void {
  const repository = stashes?.length === 0 ? undefined : repositoryOf(call);
  if (!repository) return;
  const named = stashes?.some(isComputed) ? undefined : stashes;
  for (const stash of named ?? repository.ask(["stash", "list", "-z", "--format=%H"]) ?? []) {
    for (const read of readsOf(call, repository, stashedFiles(repository, stash) ?? []).values())
      call.findings.add(read);
  }
}
