// No git of the host ever opens a draft's repository. Its commits come out as a pack, which is checked like a stranger's.
import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { messageOf } from "../../base/errors";
import { isAtOrBelow } from "../../base/files";
import { plural } from "../../base/text";
import { TEMPORARY } from "../../policy/places";
import { CommandOutput } from "../../processes/output";
import { shellFor } from "../../processes/shells";
import { ABSENT } from "../file-state";
import { git, type GitOptions } from "../undo/git";
import { type GitRef, moveBranch, pathOfRef } from "../undo/git-refs";
import type { RunStore } from "../undo/run-store";
import { atEntry, read, removeAt } from "./confined";
import type { MountedDraft } from "./mounted-draft";
import type { DraftCommit } from "./report";
import type { DraftRepository } from "./repositories";
import type { Landing, StoredDraft } from "./stored-draft";

const PACK_TIMEOUT_MS = 120_000;
const MAX_PACK_BYTES = 1024 ** 3;
/** Takes the commits that the real repository has on its input, and writes `$0.refs` and `$0.pack`. */
const PACKING =
  'set -eo pipefail; { echo "$(git rev-parse -q --verify HEAD) $(git symbolic-ref -q HEAD)"; ' +
  `git for-each-ref --format='%(objectname) %(refname)' refs/heads refs/stash; } > "$0.refs"; ` +
  `{ grep -v ' refs/stash$' "$0.refs" | cut -d ' ' -f 1 | grep . || :; echo --not; cat; } | ` +
  'git pack-objects -q --revs --stdout > "$0.pack"';

export interface DraftCommits {
  readonly commits: DraftCommit[];
  readonly landings: Landing[];
  /** The files that the commits change, by real path. */
  readonly paths: Set<string>;
  readonly notes: string[];
}

/** The commits that only the draft has. Nothing is written to the real repositories. */
export async function commitsOf(
  stored: StoredDraft,
  mounted: MountedDraft,
  signal: AbortSignal,
): Promise<DraftCommits> {
  const result: DraftCommits = { commits: [], landings: [], paths: new Set(), notes: [] };
  for (const [index, repository] of stored.record.repositories.entries()) {
    const objects = stored.at("incoming", index);
    try {
      const refs = await packInto(objects, repository, stored, mounted, signal);
      const { tips = [] } = stored.record.gitFolders.find((each) => isAtOrBelow(repository.common, each.path)) ?? {};
      await listCommits(refs, repository, objects, tips, result);
    } catch (error) {
      signal.throwIfAborted();
      const why = messageOf(error).trim().split("\n").at(-1);
      result.notes.push(`The commits in ${repository.top} cannot be read, so only its files come along: ${why}`);
    }
  }
  // A commit that moves a submodule matches the workspace only once the submodule's own have landed.
  result.landings.sort((a, b) => b.repository.top.split("/").length - a.repository.top.split("/").length);
  return result;
}

/** Returns the draft's refs, one on each line, and first that of HEAD. */
async function packInto(
  objects: string,
  { top, common }: DraftRepository,
  stored: StoredDraft,
  mounted: MountedDraft,
  signal: AbortSignal,
): Promise<string> {
  const [name, output] = [`${TEMPORARY}/.assent-${randomUUID()}`, new CommandOutput()];
  const temporary = { root: TEMPORARY, base: stored.at("tmp") };
  const input = await git(top, ["rev-parse", "--branches", "--remotes"]);
  try {
    const launch = { shell: shellFor("linux"), program: "bash", args: ["-c", PACKING, name], folder: top, input };
    const ending = await mounted.run({ ...launch, timeoutMs: PACK_TIMEOUT_MS, signal, output });
    const [refs, pack] = [".refs", ".pack"].map((end) => read(temporary, name + end, MAX_PACK_BYTES));
    if (ending.kind !== "exited" || ending.code !== 0 || refs?.kind !== "file" || pack?.kind !== "file")
      throw new Error(output.toString() || "git did not finish.");
    rmSync(objects, { recursive: true, force: true });
    for (const folder of ["info", "pack"]) mkdirSync(path.join(objects, folder), { recursive: true });
    writeFileSync(path.join(objects, "info/alternates"), `${common}/objects\n`);
    writeFileSync(path.join(objects, "pack/draft.pack"), pack.bytes);
    await git(top, ["index-pack", "--strict", path.join(objects, "pack/draft.pack")], { objects });
    return Buffer.from(refs.bytes).toString();
  } finally {
    for (const end of [".refs", ".pack"]) atEntry(temporary, name + end, removeAt);
  }
}

async function listCommits(
  refs: string,
  { top, data }: DraftRepository,
  objects: string,
  persons: readonly string[],
  { commits, landings, paths, notes }: DraftCommits,
): Promise<void> {
  const known = new Set([...(await git(top, ["rev-parse", "--all"])).split("\n"), ...persons]);
  const taken = [...persons];
  for (const { 1: tip = "", 2: name = "", index } of refs.matchAll(/^([\da-f]{40}|[\da-f]{64}) (\S*)$/gm)) {
    if (known.has(tip)) continue;
    if (name === "refs/stash") {
      notes.push(`What the draft stashed in ${top} does not come along.`);
      continue;
    }
    const words = ["log", "-z", "--no-show-signature", "--no-renames", "--reverse", "--ignore-missing", "--stdin"];
    const input = [tip, ...taken.map((each) => `^${each}`), ""].join("\n");
    const log = async (...format: string[]): Promise<string[]> =>
      (await git(top, [...words, ...format, "--not", "--all", "--"], { objects, input })).split("\0").filter(Boolean);
    const lines = await log("--format=%H %s");
    if (lines.length === 0) continue;
    taken.push(tip);
    for (const line of lines)
      commits.push({ repository: top, hash: line.slice(0, tip.length), subject: line.slice(tip.length + 1) });
    if (index === 0)
      for (const file of await log("--format=", "--name-only")) paths.add(path.join(top, file.trimStart()));
    const [branch, pack] = [/^refs\/heads\/(.+)/.exec(name)?.[1], path.join(objects, "pack/draft.pack")];
    landings.push({ repository: { top, data }, pack, tip, branch, isHead: index === 0, commits: lines.length });
  }
}

/**
 * Brings commits into their repository, after the files were written, and says where they went. After a crash it can be
 * run again.
 */
export async function land(landing: Landing, call: string, store: RunStore): Promise<string> {
  const { repository, pack, tip, branch, commits } = landing;
  const run = async (words: string[], options?: GitOptions): Promise<string> =>
    (await git(repository.top, words, options)).trim();
  const refTo = (name: string, commit: string): GitRef => ({ kind: "ref", repository, branch: name, commit });
  const move = async (before: GitRef | undefined, after: GitRef): Promise<void> => {
    // Recorded first, and under one id however often it is tried: undo passes over a branch that has not moved.
    const id = `${call}.${tip}`;
    store.append({ id, changes: [{ id, call, path: pathOfRef(after), before: before ?? ABSENT, after }] });
    await moveBranch(before, after);
  };
  const said = (where: string): string => `${plural(commits, "commit")} went onto ${where}.`;
  await run(["index-pack", "--strict", "--stdin"], { input: readFileSync(pack) });
  const holder = await run([
    "for-each-ref",
    "--count=1",
    "--format=%(refname:short)",
    "--points-at",
    tip,
    "refs/heads",
  ]);
  if (holder) return said(holder);
  const head = await run(["rev-parse", "-q", "--verify", "HEAD"]).catch(() => undefined);
  if (branch !== undefined && (await isCleanFastForward(landing, head, `${pack}.index`).catch(() => false))) {
    const moved = move(head === undefined ? undefined : refTo(branch, head), refTo(branch, tip));
    // It fails where the person has staged other changes to those files.
    if (await moved.then(() => true).catch(() => false)) return said(branch);
  }
  const spare = `assent-draft-${tip.slice(0, 7)}`;
  const current = await run(["symbolic-ref", "-q", "--short", "HEAD"]).catch(() => undefined);
  const name = branch === undefined || branch === current ? spare : branch;
  const made = await move(undefined, refTo(name, tip)).then(
    () => name,
    () => move(undefined, refTo(spare, tip)).then(() => spare),
  );
  return said(`the new branch ${made}`);
}

/** Whether the commits continue the person's branch, and leave each file that they change as the workspace now has it. */
async function isCleanFastForward(
  { repository: { top, data }, tip, branch, isHead }: Landing,
  head: string | undefined,
  index: string,
): Promise<boolean> {
  const isOnIt = (await git(top, ["symbolic-ref", "-q", "HEAD"])).trim() === `refs/heads/${branch}`;
  if (!isHead || !isOnIt || existsSync(path.join(data, "MERGE_HEAD"))) return false;
  if (head !== undefined) await git(top, ["merge-base", "--is-ancestor", head, tip]);
  const changing = head === undefined ? ["ls-tree", "--name-only", tip] : ["diff-tree", "--name-only", head, tip];
  const input = await git(top, [...changing, "-r", "-z"]);
  await git(top, ["read-tree", tip], { index });
  await git(top, ["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], { index, input });
  return (await git(top, ["write-tree"], { index })) === (await git(top, ["rev-parse", `${tip}^{tree}`]));
}
