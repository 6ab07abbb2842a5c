import path from "node:path";
import { git, type Repository } from "./git";

const [STASH, BRANCHES] = ["refs/stash", "refs/heads/"];

/** A branch, or one entry of the stash. */
export interface GitRef {
  readonly kind: "ref";
  readonly repository: Repository;
  readonly commit: string;
  readonly branch?: string;
  /** A stash entry's description. */
  readonly message?: string;
}

/** The real work tree is not needed, and may be gone. */
function gitIn({ data }: Repository, ...words: string[]): Promise<string> {
  return git(data, [`--git-dir=${data}`, `--work-tree=${data}`, ...words]);
}

export async function refsOf(repository: Repository): Promise<GitRef[]> {
  const pairs = (text: string): string[][] =>
    [...text.matchAll(/^([0-9a-f]{40,}) (.*)$/gm)].map((line) => line.slice(1));
  const refs = pairs(await gitIn(repository, "for-each-ref", "--format=%(objectname) %(refname)", BRANCHES, STASH));
  const stashes = refs.some(([, name]) => name === STASH)
    ? pairs(await gitIn(repository, "log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", STASH, "--"))
    : [];
  const branches = refs.filter(([, name]) => name !== STASH);
  return [
    ...branches.map(([commit, name]) => ({ commit: commit!, branch: name!.slice(BRANCHES.length) })),
    ...stashes.reverse().map(([commit, message]) => ({ commit: commit!, message })),
  ].map((ref) => ({ kind: "ref", repository, ...ref }));
}

/** What the journal calls it. No such file need exist. */
export function pathOfRef({ repository, commit, branch }: GitRef): string {
  return path.join(repository.data, branch === undefined ? `${STASH}/${commit}` : BRANCHES + branch);
}

export function describeRef({ commit, branch, message }: GitRef): string {
  return branch === undefined ? `Stash entry: ${message}` : `Branch ${branch} at ${commit}`;
}

/** Returns whether it was gone. Throws where git no longer has the commit, or the branch's name was taken since. */
export async function restoreRef(ref: GitRef): Promise<boolean> {
  const { repository, commit, branch, message = "" } = ref;
  const isThere = (other: GitRef): boolean => other.commit === commit && other.branch === branch;
  if ((await refsOf(repository)).some(isThere)) return false;
  if (branch !== undefined) await gitIn(repository, "update-ref", BRANCHES + branch, commit, "");
  else await gitIn(repository, "update-ref", "--create-reflog", "-m", message || "Restored", STASH, commit);
  return true;
}
