import { existsSync } from "node:fs";
import path from "node:path";
import { plural, someOf } from "../../base/text";
import type { ChangeSet, FileChange } from "../change-set";
import type { Course, DraftCommits } from "./commits";
import type { DraftChanges } from "./draft-changes";
import type { DraftRecord, Landing } from "./stored-draft";

const MAX_NAMED = 5;
/** Of files that the review shows nowhere else. */
const MAX_NAMED_UNSHOWN = 20;
/** Lock files and lists of dependencies, each with what installs from it. */
const INSTALLERS: readonly (readonly [RegExp, string])[] = [
  [/^(package-lock|npm-shrinkwrap)\.json$/, "npm install"],
  [/^pnpm-lock\.yaml$/, "pnpm install"],
  [/^yarn\.lock$/, "yarn install"],
  [/^bun\.lockb?$/, "bun install"],
  [/^uv\.lock$/, "uv sync"],
  [/^poetry\.lock$/, "poetry install"],
  [/^Pipfile(\.lock)?$/, "pipenv install"],
  [/^requirements.*\.txt$/, "pip install -r"],
  [/^Gemfile(\.lock)?$/, "bundle install"],
  [/^composer\.lock$/, "composer install"],
];
/** The parts of other files that list dependencies. */
const LISTS: Readonly<Record<string, RegExp>> = {
  "package.json": /"\w*dependencies"\s*:\s*\{[^}]*\}/gi,
  "pyproject.toml": /^(\[.*dependenc.*\]\r?\n(?:(?!\[).*\n)*|dependencies\s*=\s*\[[^]*?\]\s*$)/gm,
};

/** What git keeps in its folder while work of this name is unfinished. */
const UNFINISHED = {
  "rebase-merge": "rebase",
  "rebase-apply": "rebase",
  MERGE_HEAD: "merge",
  CHERRY_PICK_HEAD: "cherry-pick",
  REVERT_HEAD: "revert",
};

/** What a reviewer would not see in the diff, as sentences. Paths are named from `root`. */
export function notesOn(
  proposal: DraftChanges,
  commits: DraftCommits,
  root: string,
  { unmerged, repositories }: DraftRecord,
): string[] {
  const named = (paths: readonly string[], most = MAX_NAMED): string =>
    someOf(
      paths.map((file) => path.relative(root, file) || "."),
      most,
    );
  const about = (paths: readonly string[], sentence: (names: string) => string): string[] =>
    paths.length > 0 ? [sentence(named(paths))] : [];
  const { files } = proposal.changes;
  const skipped = [...proposal.skipped];
  const reviewed = new Set(proposal.changed.map((each) => each.path));
  const marked = files.filter(({ after }) => after !== undefined && /^<{7} draft$/m.test(after));
  return [
    ...about(
      marked.map((file) => file.path),
      (names) => `Conflict markers are left in ${names}.`,
    ),
    ...[...new Set(skipped.map(([, why]) => why))].flatMap((why) =>
      about(
        skipped.flatMap(([file, own]) => (own === why ? file : [])),
        (names) => `Left out, since ${why}: ${names}.`,
      ),
    ),
    ...about(
      unmerged.filter((file) => reviewed.has(file)),
      (names) =>
        `You changed these files too, in a way that cannot be merged. Applying one replaces your version: ${names}.`,
    ),
    ...repositories.flatMap(({ top, data }) => unfinishedNote(data, path.basename(top))),
    ...installNotes(proposal.changes, named),
    ...about(proposal.scan.ownRepositories, (names) => `Git's own data does not come along: ${names}.`),
    ...commits.courses.flatMap((course) => courseNotes(course, reviewed, named)),
    ...commits.notes,
    // Last, since a notification has room only for the first note.
    ...commits.courses
      .filter(({ why }) => why === undefined)
      .map(
        ({ landing, branch }) =>
          `${leadFor(landing, named)} ${branch}, or onto a new branch if a committed file ends up different in the workspace.`,
      ),
  ];
}

function unfinishedNote(gitFolder: string, name: string): string[] {
  const work = Object.entries(UNFINISHED).find(([marker]) => existsSync(path.join(gitFolder, marker)))?.[1];
  return work ? [`A ${work} is under way in ${name}. Aborting it may also discard what you apply now.`] : [];
}

function leadFor({ repository, commits }: Landing, named: (paths: readonly string[]) => string): string {
  const top = named([repository.top]);
  return `${plural(commits, "commit")}${top === "." ? "" : ` in ${top}`} will go onto`;
}

/** Why commits are to go onto a new branch, and what they hold that the diff does not show. */
function courseNotes(
  { landing, branch, why, files }: Course,
  reviewed: ReadonlySet<string>,
  named: (paths: readonly string[], most?: number) => string,
): string[] {
  const lead = leadFor(landing, named);
  const about = (sentence: string, paths: readonly string[]): string[] =>
    paths.length > 0 ? [`${sentence}: ${named(paths, MAX_NAMED_UNSHOWN)}.`] : [];
  if (!landing.isHead) {
    const changes = about("These changes are not in the diff, and are not written to the workspace", [...files.keys()]);
    return [[`${lead} the new branch ${branch} only, since ${why}.`, ...changes].join(" ")];
  }
  const unshown = (isPersons: boolean): string[] =>
    [...files].flatMap(([file, each]) => (each.isPersons === isPersons && !reviewed.has(file) ? file : []));
  return [
    ...(why === undefined
      ? []
      : [`${lead} the new branch ${branch}, since ${why}. Files are applied as uncommitted changes.`]),
    ...about("Its commits also hold your uncommitted changes, which the diff does not show", unshown(true)),
    ...about(
      "Its commits build on your uncommitted changes to these files, which the diff does not show",
      [...files].flatMap(([file, each]) => (each.wasUncommitted && reviewed.has(file) ? file : [])),
    ),
    ...about("Its commits also hold versions of these files that the diff does not show", unshown(false)),
  ];
}

function installNotes({ files }: ChangeSet, named: (paths: readonly string[]) => string): string[] {
  const installerOf = (file: FileChange): string | undefined =>
    INSTALLERS.find(([name]) => name.test(path.basename(file.path)))?.[1];
  const changesList = ({ path: file, before = "", after = "" }: FileChange): boolean => {
    const list = Object.hasOwn(LISTS, path.basename(file)) && LISTS[path.basename(file)];
    return list ? String(before.match(list)) !== String(after.match(list)) : false;
  };
  const changed = files.filter((file) => file.after !== undefined && (installerOf(file) || changesList(file)));
  if (changed.length === 0) return [];
  const installers = [...new Set(changed.flatMap((file) => installerOf(file) ?? []))];
  const how = installers.length > 0 ? ` (${installers.join(", ")})` : "";
  const names = named(changed.map((file) => file.path));
  return [
    `Dependencies changed in ${plural(changed.length, "file")}, so install them after you apply${how}: ${names}.`,
  ];
}

/** How the files differ between two reviews of one draft. */
export function sinceLastLook(then: ChangeSet, now: ChangeSet): ChangeSet {
  const [earlier, later] = [then, now].map(({ files }) => {
    // A move is a deletion and a new file.
    const flat = files.flatMap(({ movedFrom, ...file }): FileChange[] =>
      movedFrom === undefined
        ? [file]
        : [
            { ...file, before: undefined },
            { ...file, path: movedFrom, after: undefined },
          ],
    );
    return new Map(flat.filter((file) => !file.isOptional).map((file) => [file.path, file]));
  }) as [Map<string, FileChange>, Map<string, FileChange>];
  const files = [...new Set([...later.keys(), ...earlier.keys()])].flatMap((file): FileChange[] => {
    const [old, fresh] = [earlier.get(file), later.get(file)];
    const [before, after] = [old ? old.after : fresh!.before, fresh ? fresh.after : old!.before];
    return before === after && old?.note === fresh?.note
      ? []
      : [{ editable: false, ...fresh, path: file, before, after }];
  });
  return { files };
}
