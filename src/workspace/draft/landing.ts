import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { plural } from "../../base/text";
import { ABSENT } from "../file-state";
import { git } from "../undo/git";
import { type GitRef, moveBranch, pathOfRef } from "../undo/git-refs";
import type { RunStore } from "../undo/run-store";
import { type Head, headOf } from "./repositories";
import type { Landing } from "./stored-draft";

export interface Destination {
  readonly branch: string;
  /** Set where that is a new branch. It completes "since". */
  readonly why?: string;
}

/** Where commits go, as far as the history tells. `objects` holds them, until the repository does. */
export async function destinationOf(landing: Landing, objects?: string): Promise<Destination> {
  const { repository, branch, start } = landing;
  const head = await headOf(repository.top);
  const why = await obstacleTo(landing, head, objects);
  if (why === undefined) return { branch: head.branch! };
  const isOwn = branch !== undefined && branch !== head.branch && branch !== start.branch;
  const isFree = isOwn && !(await succeeds(git(repository.top, ["show-ref", "--verify", `refs/heads/${branch}`])));
  return { branch: isFree ? branch : spareFor(landing), why };
}

async function obstacleTo(landing: Landing, head: Head, objects?: string): Promise<string | undefined> {
  const { repository, tip, branch, start, isHead, commits } = landing;
  const run = (...words: string[]): Promise<string> => git(repository.top, words, { objects });
  if (!isHead || (branch !== head.branch && branch !== start.branch))
    return `the agent committed on ${branch === undefined ? "a detached HEAD" : `the branch ${branch}`}`;
  if (head.branch === undefined) return "the workspace is on no branch";
  if (existsSync(path.join(repository.data, "MERGE_HEAD"))) return "a merge is in progress";
  if (head.commit !== undefined && !(await succeeds(run("merge-base", "--is-ancestor", head.commit, tip))))
    return head.commit === start.commit
      ? `the agent rewrote the history of ${head.branch}`
      : `${head.branch} has commits that the draft lacks`;
  if (branch === head.branch) return undefined;
  // Another branch must not gain the commits of the one that the draft began on.
  const gained = await run("rev-list", "--count", head.commit === undefined ? tip : `${head.commit}..${tip}`);
  return Number(gained) > commits ? `the draft builds on commits that ${head.branch} lacks` : undefined;
}

/**
 * Brings commits into their repository, after the files were written, and says where they went. After a crash it can be
 * run again.
 */
export async function land(landing: Landing, call: string, store: RunStore): Promise<string> {
  const { repository, pack, tip, commits } = landing;
  const { top } = repository;
  const refTo = (branch: string, commit: string): GitRef => ({ kind: "ref", repository, branch, commit });
  const move = async (branch: string, from?: string): Promise<void> => {
    const [before, after] = [from === undefined ? undefined : refTo(branch, from), refTo(branch, tip)];
    // Recorded first, and under one id however often it is tried: undo passes over a branch that has not moved.
    const id = `${call}.${tip}`;
    store.append({ id, changes: [{ id, call, path: pathOfRef(after), before: before ?? ABSENT, after }] });
    await moveBranch(before, after);
  };
  const said = (where: string): string => `${plural(commits, "commit")} went onto ${where}.`;
  await git(top, ["index-pack", "--strict", "--stdin"], { input: readFileSync(pack) });
  const holding = ["for-each-ref", "--count=1", "--format=%(refname:short)", "--points-at", tip, "refs/heads"];
  const holder = (await git(top, holding)).trim();
  if (holder) return said(holder);
  let { branch, why } = await destinationOf(landing);
  if (why === undefined) {
    const { commit } = await headOf(top);
    if (!(await matchesWorkspace(landing, commit).catch(() => false)))
      why = "a committed file is different in the workspace";
    else if (await succeeds(move(branch, commit))) return said(branch);
    else why = `git could not move ${branch}, as when other changes to those files are staged`;
    branch = spareFor(landing);
  }
  if (!(await succeeds(move(branch)))) await move((branch = spareFor(landing)));
  return said(`the new branch ${branch}, since ${why}`);
}

/** Whether the commits leave each file that they change as the workspace now has it. */
async function matchesWorkspace({ repository: { top }, tip, pack }: Landing, head?: string): Promise<boolean> {
  const changing = head === undefined ? ["ls-tree", "--name-only", tip] : ["diff-tree", "--name-only", head, tip];
  const [input, index] = [await git(top, [...changing, "-r", "-z"]), `${pack}.index`];
  await git(top, ["read-tree", tip], { index });
  await git(top, ["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], { index, input });
  return (await git(top, ["write-tree"], { index })) === (await git(top, ["rev-parse", `${tip}^{tree}`]));
}

export function spareFor({ tip }: Landing): string {
  return `assent-draft-${tip.slice(0, 7)}`;
}

function succeeds(work: Promise<unknown>): Promise<boolean> {
  return work.then(() => true).catch(() => false);
}
