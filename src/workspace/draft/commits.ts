// No git of the host ever opens a draft's repository. Its commits come out as a pack, which is checked like a stranger's.
import { randomUUID } from "node:crypto";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { messageOf } from "../../base/errors";
import { portablePath } from "../../paths/platform";
import { CommandOutput } from "../../processes/output";
import type { DiskState } from "../file-state";
import { blobId, git } from "../undo/git";
import { atEntry, read, removeAt } from "./confined";
import { gitFolderOf } from "./git-copy";
import { gitScript } from "./git-script";
import { type Destination, destinationOf } from "./landing";
import type { RunningDraft } from "./running-draft";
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

/** Where the commits of one branch would go as things stand, and what they change. */
export interface Course extends Destination {
  readonly landing: Landing;
  /** By real path, each with whether they hold what the person had left uncommitted there, and whether there was any. */
  readonly files: Map<string, { readonly isPersons: boolean; readonly wasUncommitted: boolean }>;
}

export interface DraftCommits {
  readonly commits: DraftCommit[];
  readonly landings: Landing[];
  readonly courses: Course[];
  readonly notes: string[];
}

/** The commits that only the draft has. Nothing is written to the real repositories. */
export async function commitsOf(
  stored: StoredDraft,
  mounted: RunningDraft,
  signal: AbortSignal,
): Promise<DraftCommits> {
  const result: DraftCommits = { commits: [], landings: [], courses: [], notes: [] };
  for (const [index, repository] of stored.record.repositories.entries()) {
    const objects = stored.at("incoming", index);
    try {
      const refs = await packInto(objects, repository, mounted, signal);
      await listCommits(refs, repository, objects, stored, result);
    } catch (error) {
      signal.throwIfAborted();
      const why = messageOf(error).trim().split("\n").at(-1);
      result.notes.push(`The commits in ${repository.top} cannot be read, so only its files come along: ${why}`);
    }
  }
  // A commit that moves a submodule matches the workspace only once the submodule's own have landed.
  result.landings.sort((a, b) => b.repository.top.split(path.sep).length - a.repository.top.split(path.sep).length);
  return result;
}

/** Returns the draft's refs, one on each line, and first that of HEAD. */
async function packInto(
  objects: string,
  { top, common }: DraftRepository,
  mounted: RunningDraft,
  signal: AbortSignal,
): Promise<string> {
  const { temporary } = mounted;
  const [name, output] = [path.join(temporary.root, `.assent-${randomUUID()}`), new CommandOutput()];
  const input = await git(top, ["rev-parse", "--branches", "--remotes"]);
  try {
    const launch = { ...gitScript(PACKING, [portablePath(name)]), folder: top, input };
    const ending = await mounted.run({ ...launch, timeoutMs: PACK_TIMEOUT_MS, signal, output });
    const [refs, pack] = [".refs", ".pack"].map((end) => read(temporary, name + end, MAX_PACK_BYTES));
    if (ending.kind !== "exited" || ending.code !== 0 || refs?.kind !== "file" || pack?.kind !== "file")
      throw new Error(output.toString() || "git did not finish.");
    rmSync(objects, { recursive: true, force: true });
    for (const folder of ["info", "pack"]) mkdirSync(path.join(objects, folder), { recursive: true });
    writeFileSync(path.join(objects, "info/alternates"), `${portablePath(common)}/objects\n`);
    writeFileSync(path.join(objects, "pack/draft.pack"), pack.bytes);
    await git(top, ["index-pack", "--strict", path.join(objects, "pack/draft.pack")], { objects });
    return Buffer.from(refs.bytes).toString();
  } finally {
    for (const end of [".refs", ".pack"]) atEntry(temporary, name + end, removeAt);
  }
}

async function listCommits(
  refs: string,
  { top, data, common }: DraftRepository,
  objects: string,
  stored: StoredDraft,
  { commits, landings, courses, notes }: DraftCommits,
): Promise<void> {
  const { tips: persons = [], heads } = gitFolderOf(stored, common) ?? {};
  const start = heads?.[top] ?? {};
  const known = new Set([...(await git(top, ["rev-parse", "--all"])).split("\n"), ...persons]);
  const taken = [...persons];
  for (const { 1: tip = "", 2: name = "", index } of refs.matchAll(/^([\da-f]{40}|[\da-f]{64}) (\S*)$/gm)) {
    if (known.has(tip)) continue;
    if (name === "refs/stash") {
      notes.push(`What the draft stashed in ${top} does not come along. To get it, tell the agent to restore it.`);
      continue;
    }
    const words = ["log", "-z", "--no-show-signature", "--no-renames", "--reverse", "--ignore-missing", "--stdin"];
    const input = [tip, ...taken.map((each) => `^${each}`), ""].join("\n");
    const log = (...format: string[]): Promise<string> =>
      git(top, [...words, ...format, "--not", "--all", "--"], { objects, input });
    const lines = (await log("--format=%H %s")).split("\0").filter(Boolean);
    if (lines.length === 0) continue;
    taken.push(tip);
    for (const line of lines)
      commits.push({ repository: top, hash: line.slice(0, tip.length), subject: line.slice(tip.length + 1) });
    const [branch, pack] = [/^refs\/heads\/(.+)/.exec(name)?.[1], path.join(objects, "pack/draft.pack")];
    const landing = { repository: { top, data }, pack, tip, branch, start, isHead: index === 0, commits: lines.length };
    const raw = await log("--format=", "--raw", "--no-abbrev", "--root", "--no-relative", "-c");
    landings.push(landing);
    courses.push({ landing, ...(await destinationOf(landing, objects)), files: await filesIn(raw, landing, stored) });
  }
}

/** Reads git's raw log. An amended commit repeats versions that the person had committed, which are passed over. */
async function filesIn(
  raw: string,
  { repository: { top }, start, isHead, tip }: Landing,
  stored: StoredDraft,
): Promise<Course["files"]> {
  const tree = isHead && start.commit ? await git(top, ["ls-tree", "-r", "-z", start.commit]).catch(() => "") : "";
  const committed = new Map<string, string>();
  for (const [, mode, id, name] of tree.matchAll(/(\d+) \w+ (\w+)\t([^\0]+)\0/g)) committed.set(name!, `${mode} ${id}`);
  // Line endings and filters make a clean file differ from its blob, so git must call it changed too.
  const listing = ["--no-optional-locks", "status", "--porcelain", "-z", "--no-renames", "-uno", "--ignore-submodules"];
  const changed = new Set(
    (await git(top, listing).catch(() => "")).split("\0").map((line) => line.slice("XY ".length)),
  );
  const files: Course["files"] = new Map();
  for (const [, mode, id, name] of raw.matchAll(/:+(?:\d{6} )+?(\d{6}) (?:\w{40,} )+?(\w{40,}) [A-Z]+\0([^\0]+)\0/g)) {
    const [file, isDeleted] = [path.join(top, name!), mode === "000000"];
    if (committed.get(name!) === `${mode} ${id}`) continue;
    const [base, old] = [blobIdOf(stored.baseState(file), tip.length), committed.get(name!)];
    const isPersons = isDeleted ? old !== undefined && !stored.base.has(file) : id === base;
    const wasUncommitted = !isDeleted && base !== undefined && (!old || (!old.endsWith(base) && changed.has(name!)));
    files.set(file, { isPersons: isPersons || files.get(file)?.isPersons === true, wasUncommitted });
  }
  return files;
}

function blobIdOf(state: DiskState | undefined, digits: number): string | undefined {
  return state?.kind === "file" ? blobId(state.bytes, digits) : undefined;
}
