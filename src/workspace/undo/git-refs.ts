import { readdirSync, statSync } from "node:fs";
import path from "node:path";
import { orUndefined } from "../../base/errors";
import { hasSettled, stampOf, statsOf } from "../../base/files";
import { git, type Repository } from "./git";

const [STASH, BRANCHES] = ["refs/stash", "refs/heads/"];
/** With more, asking git is faster than looking at each. */
const MAX_LOOSE_REFS = 300;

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

const known = new Map<string, { readonly stamp: string; readonly refs: readonly GitRef[] }>();

/** Few commands change a ref, so git is asked again only when one of their files has changed. */
export async function refsOf(repository: Repository): Promise<readonly GitRef[]> {
  const [stamp, last] = [orUndefined(() => stampOfRefs(repository)), known.get(repository.data)];
  if (last && last.stamp === stamp) return last.refs;
  const refs = await readRefs(repository);
  if (stamp !== undefined) known.set(repository.data, { stamp, refs });
  return refs;
}

/** Nothing where the files cannot tell: in a linked work tree, with a reftable, or just after a change. */
function stampOfRefs({ data }: Repository): string | undefined {
  if (statsOf(path.join(data, "commondir")) || statsOf(path.join(data, "reftable"))) return undefined;
  const loose = readdirSync(path.join(data, "refs"), { recursive: true, encoding: "utf8" });
  if (loose.length > MAX_LOOSE_REFS) return undefined;
  const names = ["packed-refs", `logs/${STASH}`, ...loose.map((name) => `refs/${name}`)];
  const stats = names.flatMap((name) => statSync(path.join(data, name), { throwIfNoEntry: false }) ?? []);
  return stats.every(({ ctimeMs }) => hasSettled(ctimeMs)) ? [...names, ...stats.map(stampOf)].join() : undefined;
}

async function readRefs(repository: Repository): Promise<GitRef[]> {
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
export async function restoreRef(ref: GitRef, isTrial = false): Promise<boolean> {
  const { repository, commit, branch, message = "" } = ref;
  const isThere = (other: GitRef): boolean => other.commit === commit && other.branch === branch;
  if ((await refsOf(repository)).some(isThere)) return false;
  if (isTrial) await gitIn(repository, "cat-file", "-e", `${commit}^{commit}`);
  else if (branch !== undefined) await gitIn(repository, "update-ref", BRANCHES + branch, commit, "");
  else await gitIn(repository, "update-ref", "--create-reflog", "-m", message || "Restored", STASH, commit);
  return true;
}

/**
 * Moves or makes a branch, and with it the index of a work tree that has it checked out. No file changes. Throws where
 * the branch has moved on since, or other changes to those files are staged. Returns whether it was elsewhere.
 */
export async function moveBranch(
  from: GitRef | undefined,
  { repository, branch, commit }: GitRef,
  isTrial = false,
): Promise<boolean> {
  const [run, name] = [async (...words: string[]) => (await git(repository.top, words)).trim(), BRANCHES + branch];
  const now = await run("rev-parse", "-q", "--verify", name).catch(() => undefined);
  if (now === commit) return false;
  if (now !== from?.commit) throw new Error(`the branch ${branch} has moved since.`);
  const isCheckedOut = (await run("symbolic-ref", "-q", "HEAD").catch(() => undefined)) === name;
  const old = isCheckedOut && (now ?? (await run("mktree")));
  if (old) await run("read-tree", "-i", "-m", ...(isTrial ? ["--dry-run"] : []), old, commit);
  if (isTrial) return true;
  await run("update-ref", "-m", "Assent", name, commit, now ?? "").catch(async (error: unknown) => {
    if (old) await run("read-tree", "-i", "-m", commit, old);
    throw error;
  });
  return true;
}
