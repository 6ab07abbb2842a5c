import type { Stats } from "node:fs";
import { join, nameOf, parentOf } from "../../../policy/places";
import { isComputed } from "../../../policy/words";
import type { Call } from "../../call";
import { repositoryOf, type Repository } from "./queries";
import { stashedFiles } from "./uncommitted";

const MAX_NAMED = 100;

/** Where the files come from that a command puts in the work tree. */
export interface Sources {
  /** Revisions whose files all arrive. */
  readonly trees?: readonly string[];
  /** Commits and ranges whose changes are made, or taken back. */
  readonly commits?: readonly string[];
  readonly stash?: string;
  /** More may arrive than the repository holds now. */
  readonly unknown?: boolean;
}

/** Git refuses to overwrite an untracked file, but not an ignored one, of which it keeps no copy. */
export function bringsFiles(call: Call, { trees = [], commits = [], stash, unknown }: Sources): void {
  const { findings } = call;
  const repository = repositoryOf(call);
  if (!repository) return;
  const { top, ask } = repository;
  const revisions = trees.map((word) => resolved(repository, word));
  const changed = commits.length === 0 ? [] : changedBy(repository, commits);
  const stashed = stash === undefined ? [] : isComputed(stash) ? undefined : stashedFiles(repository, stash);
  const lists = [
    ...revisions.map((id) => (id ? ask(["ls-tree", "-rz", "--name-only", id]) : undefined)),
    changed,
    stashed,
  ];
  const arriving = lists.flatMap((list) => list ?? []);
  // A stash that is not there yet is one that this line makes, from files that git has.
  const isMissing = lists.slice(0, -1).includes(undefined);
  const isLocal = (word: string): boolean =>
    word === "HEAD" || ask(["show-ref", "--verify", `refs/heads/${word}`]) !== undefined;
  const isUnknown = unknown === true || isMissing || (findings.fetches && ![...trees, ...commits].every(isLocal));
  for (const name of stashed ?? []) findings.unstashed.add(join(top, name));
  if (isUnknown || arriving.some(isRepositoryHead)) findings.mayPlantRepository = true;

  const ignored = ask(["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"]);
  if (!ignored) return call.unknown("may overwrite ignored files that git does not list");
  if (ignored.length === 0) return;
  const ignoreFiles = revisions.flatMap(
    (id) => (id && ask(["diff", "-z", "--name-only", id, "--", "*.gitignore"])) || [],
  );
  for (const name of [...ignoreFiles, ...(changed ?? []), ...(stashed ?? [])]) findings.rewrites(name);

  const lost = inTheWay(call, top, arriving, ignored);
  for (const name of lost.slice(0, MAX_NAMED)) findings.file("write", join(top, name), call.folder);
  // A folder that is ignored as a whole mostly holds what a build or an install makes again.
  const atRisk = lost[0] ?? (isUnknown ? ignored.find((name) => !name.endsWith("/")) : undefined);
  if (atRisk === undefined) return;
  call.doubt = `and ${lost.length > 0 ? "overwrites" : "may overwrite"} ignored files such as ${atRisk}`;
  call.force(join(top, atRisk));
}

export function isRepositoryHead(path: string): boolean {
  return nameOf(path).toUpperCase() === "HEAD";
}

/** A name that only a remote has stands for that remote's branch. */
function resolved({ ask }: Repository, word: string): string | undefined {
  if (isComputed(word)) return undefined;
  const [id] =
    ask(["rev-parse", "--verify", "--quiet", "--end-of-options", word === "-" ? "@{-1}" : word]) ??
    ask(["for-each-ref", "--count=1", "--format=%(objectname)", `refs/remotes/*/${word}`]) ??
    [];
  return id?.trim();
}

function changedBy({ ask }: Repository, commits: readonly string[]): string[] | undefined {
  if (commits.some(isComputed)) return undefined;
  const options = ["--no-walk", "-m", "-z", "--format=", "--name-only", "--no-renames", "--no-show-signature"];
  return ask(["log", ...options, "--end-of-options", ...commits, "--"]);
}

/** The ignored files and folders whose place an arriving file, or a folder above it, takes. */
function inTheWay({ findings }: Call, top: string, arriving: readonly string[], ignored: readonly string[]): string[] {
  const key = (name: string): string => (findings.resolver.ignoresCase ? name.toLowerCase() : name);
  const upFrom = (name: string): string[] =>
    name.includes("/") ? [name, ...upFrom(parentOf(`/${name}`).slice(1))] : [name];
  const entries = new Set(ignored.map(key));
  const holders = new Set(ignored.flatMap((name) => upFrom(key(name).replace(/\/$/, ""))));
  const at = (name: string): Stats | undefined =>
    findings.resolver.locate(name, { spelled: top, real: top }, true).stats;
  const lost = arriving.flatMap((name) => {
    if (holders.has(key(name))) return name;
    const steps = upFrom(name);
    const file = steps.find((step) => entries.has(key(step)));
    if (file !== undefined || !steps.some((step) => entries.has(`${key(step)}/`))) return file ?? [];
    return steps.find((step) => at(step)?.isDirectory() === false) ?? (at(name) ? name : []);
  });
  return [...new Set(lost)];
}
