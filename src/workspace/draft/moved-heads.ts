// What follows for a draft when the person commits or switches branches meanwhile.
import path from "node:path";
import { isBelow } from "../../base/files";
import { portablePath } from "../../paths/platform";
import { CommandOutput } from "../../processes/output";
import { gitFolderOf } from "./git-copy";
import { gitScript } from "./git-script";
import type { RunningDraft } from "./running-draft";
import { type DraftRepository, type Head, headOf } from "./repositories";
import type { StoredDraft } from "./stored-draft";

const TIMEOUT_MS = 120_000;
/**
 * Takes the person's commit and branch then and now, and the hidden paths; and the person's other commits on its input.
 * It changes no file of the draft, which has the person's changes already, and so rebases in a work tree of its own.
 * Commits that were pushed or are the person's are never rewritten.
 */
const FOLLOWING = `set -eo pipefail
from=$1 was=$2 onto=$3 branch=$4 persons=$(cat); shift 4
git() { command git --literal-pathspecs -c core.hooksPath=/dev/null -c rebase.updateRefs=false "$@"; }
own() { git rev-list --count --ignore-missing "$1" --not $persons "\${@:2}"; }
for each in MERGE_HEAD CHERRY_PICK_HEAD REVERT_HEAD rebase-merge rebase-apply; do
  [ ! -e "$(git rev-parse --git-path $each)" ]
done
tip=$(git rev-parse HEAD) current=$(git symbolic-ref -q HEAD || :)
git merge-base --is-ancestor "$from" "$tip"
[ "$(own "$tip" "$from" --remotes)" = "$(git rev-list --count "$from..$tip")" ]
[ -z "$branch" ] || [ "$branch" = "$current" ] || [ "$(own "$branch")" = 0 ]
if [ "$tip" = "$from" ]; then tip=$onto
elif [ "$from" != "$onto" ]; then
  export GIT_COMMITTER_NAME=$(git log -1 --format=%cn) GIT_COMMITTER_EMAIL=$(git log -1 --format=%ce)
  tree=$(mktemp -d "\${TMPDIR:-/tmp}/assent-XXXXXX")
  trap 'git worktree remove --force "$tree" || :' EXIT
  git worktree add -q --detach "$tree" "$tip"
  git -C "$tree" rebase -q -X theirs --onto "$onto" "$from"
  tip=$(git -C "$tree" rev-parse HEAD)
fi
[ -z "$branch" ] || [ "$branch" = "$current" ] || git update-ref "$branch" "$onto"
if [ "$current" = "$was" ] && [ "$current" != "$branch" ]; then
  if [ -n "$branch" ]; then git symbolic-ref HEAD "$branch"; else git update-ref --no-deref HEAD "$onto"; fi
  [ -z "$was" ] || git update-ref "$was" "$from"
fi
git reset -q "$tip" --
[ $# = 0 ] || git ls-files -z -- "$@" | git update-index --skip-worktree -z --stdin`;

interface MovedHead extends DraftRepository {
  readonly start: Head;
  readonly now: Head;
}

async function movedHeads(stored: StoredDraft): Promise<MovedHead[]> {
  const moved = [];
  for (const repository of stored.record.repositories) {
    const [start, now] = [
      gitFolderOf(stored, repository.common)?.heads?.[repository.top],
      await headOf(repository.top),
    ];
    if (start && (start.branch !== now.branch || start.commit !== now.commit))
      moved.push({ ...repository, start, now });
  }
  return moved;
}

/** A sentence for each repository that is no longer on the branch that the draft began on. */
export async function branchSwitches(stored: StoredDraft, root: string, ending: string): Promise<string[]> {
  const nameOf = ({ branch }: Head): string => branch ?? "a detached HEAD";
  return (await movedHeads(stored))
    .filter(({ start, now }) => start.branch !== now.branch)
    .map(
      ({ top, start, now }) =>
        `The draft began on ${nameOf(start)}, but ${top === root ? "the workspace" : top} is now on ${nameOf(now)}, ${ending}.`,
    );
}

/**
 * Puts the draft's HEAD and index on top of the person's, once its files are up to date. Returns what to tell the agent.
 * A draft that left git alone has followed already, by a new copy.
 */
export async function followHeads(stored: StoredDraft, mounted: RunningDraft, signal: AbortSignal): Promise<string[]> {
  const news = [];
  for (const { top, common, start, now } of await movedHeads(stored)) {
    if (now.commit === undefined) continue;
    const folder = gitFolderOf(stored, common)!;
    const tips = [...folder.tips, now.commit];
    const hidden = [...stored.base].flatMap(([file, { kind }]) =>
      kind === "hidden" && isBelow(file, top) ? portablePath(path.relative(top, file)) : [],
    );
    const heads = [start, now].flatMap(({ commit = "", branch }) => [commit, branch ? `refs/heads/${branch}` : ""]);
    const launch = gitScript(FOLLOWING, ["bash", ...heads, ...hidden]);
    const limits = { timeoutMs: TIMEOUT_MS, signal, output: new CommandOutput() };
    const ending = await mounted.run({ ...launch, ...limits, folder: top, input: tips.join("\n") });
    const hasFollowed = ending.kind === "exited" && ending.code === 0;
    const followed = { ...folder, tips, heads: { ...folder.heads, ...(hasFollowed && { [top]: now }) } };
    stored.save({ gitFolders: stored.record.gitFolders.map((each) => (each === folder ? followed : each)) });
    news.push(
      `In ${top} the user is now at the commit ${now.commit}${now.branch ? ` on ${now.branch}` : ""}. ` +
        (hasFollowed
          ? "Your HEAD has followed. Commits of yours were rebased onto it with your side of each conflict, so commit " +
            "what you resolve, too."
          : "Your HEAD could not follow, so their commits show as uncommitted changes. Your commits can go onto their " +
            "branch only if you rebase them onto that commit. Otherwise they go onto a new branch."),
    );
  }
  return news;
}
