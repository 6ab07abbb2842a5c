import { isUnknown } from "../../../policy/words";
import type { Call } from "../../call";
import type { Program } from "../../program";
import type { Search } from "../../trees";
import { DESTRUCTIVE } from "../group";
import { DIFF, has, LOG, own, REF_FILTERS, REF_FORMATS, WALK } from "./options";
import { excludes, isPathspec, leavesRepository, pathspecsOf, shows, showsAfterColon, TRACKED } from "./paths";
import { exposesChanges, exposesStashes, stashesIn } from "./uncommitted";

const PATCH = `-p -u -U -c --cc --patch --unified --patch-with-stat --patch-with-raw --check --binary --word-diff
  --color-words -W --function-context`;
const NO_PATCH =
  "-s --no-patch --stat --numstat --shortstat --summary --compact-summary --name-only --name-status --raw --quiet --dirstat";

export function printsPatch(call: Call, byDefault: boolean): boolean {
  return has(call, PATCH) || (byDefault && !has(call, NO_PATCH));
}

function readsFolder(call: Call): void {
  call.use("reads", ".");
}

/** For a use that only reads, of a subcommand that can also write. */
export function onlyReads(call: Call): void {
  call.needs = undefined;
  readsFolder(call);
}

/** Git reads these options in several passes, so after one that takes a value, a later value may become an option. */
function forceShiftedValues(call: Call): void {
  const { parsed, words } = call;
  const bare = parsed.options.filter(({ name, role, at }) => role !== "flags" && words[at]!.endsWith(name.slice(1)));
  for (const { value = "" } of bare.filter(({ at }) => at > parsed.path[1]!).slice(1)) {
    if (isUnknown(value.slice(0, 1))) call.mention(value);
    else if (value.startsWith("-")) call.force(value);
  }
}

function showsOperands(call: Call): void {
  readsFolder(call);
  forceShiftedValues(call);
  for (const word of call.operands) {
    // Some subcommands drop the `--` and hand the rest to `git log`.
    if (word.startsWith("-") && word !== "--") call.force(word);
    shows(call, word);
  }
  const command = call.words[call.parsed.path[1]!]!;
  if (printsPatch(call, /^(show|diff|grep)$/.test(command))) {
    const stashes = stashesIn(call.operands);
    const walksAll = has(call, "--all --reflog --glob") || (stashes.length > 0 && /log/.test(command));
    exposesStashes(call, walksAll ? undefined : stashes);
  }
  for (const { value = "" } of own(call, "-L")) {
    if (isUnknown(value)) call.mention(value);
    else showsAfterColon(call, value, ".");
  }
}

/** It may print what its operands hold. */
export const SHOWS = { power: "known", needs: "nothing", operands: ["data"], refine: showsOperands } as const;
/** It prints only names. */
export const NAMES = { power: "known", needs: "nothing", operands: ["data"], refine: readsFolder } as const;

function diff(call: Call): void {
  if (has(call, "--no-index") || leavesRepository(call)) {
    forceShiftedValues(call);
    for (const word of call.operands) call.use("searches", word);
    return;
  }
  showsOperands(call);
  const pathspecs = pathspecsOf(call);
  const revisions = call.operands.filter((word) => !pathspecs.includes(word));
  // A word that starts with a colon may be a path after all.
  const commits = revisions.filter((word) => !word.startsWith(":"));
  const comparesCommits = commits.length > 1 || commits.some((word) => /^[^{]*\.\.|\^!$/.test(word));
  if (!comparesCommits && printsPatch(call, true))
    exposesChanges(call, {
      pathspecs: commits.length < revisions.length ? [] : pathspecs,
      onlyStaged: has(call, "--cached --staged"),
    });
}

function status(call: Call): void {
  readsFolder(call);
  // Its patch is not limited to the paths given.
  const verbosity = own(call, "-v --verbose").length;
  if (verbosity > 0) exposesChanges(call, { onlyStaged: verbosity === 1 });
}

function grep(call: Call): void {
  const words = call.operands.slice(has(call, "-e -f") ? 0 : 1);
  const isPlain = has(call, "--no-index --no-exclude-standard");
  const how: Search = isPlain ? {} : { ...TRACKED, committed: !has(call, "--untracked") };
  for (const word of words) shows(call, word, how);
  const paths = words.filter((word) => !excludes(word) && !/^[^:]+:/.test(word) && isPathspec(call, word));
  if (how.committed)
    exposesChanges(call, {
      pathspecs: paths.length > 0 ? pathspecsOf(call).filter((word) => words.includes(word)) : ["."],
    });
  exposesStashes(call, stashesIn(words));
  if (paths.length === 0) call.search(".", how);
  else readsFolder(call);
}

export const READERS: Readonly<Record<string, Program>> = {
  status: {
    ...NAMES,
    flags:
      "-s -b -z -v --verbose --null --short --branch --long --show-stash --ahead-behind --no-ahead-behind --renames --no-renames",
    data: "-u? --untracked-files? --porcelain? --ignored? --ignore-submodules? --column?",
    refine: status,
    examples: { "git status -sb -uall .env": "reads .", "git -C ~/notes status": "reads ~/notes" },
  },
  "diff diff-index diff-files": {
    ...SHOWS,
    flags: `${DIFF.flags} --cached --staged --merge-base --no-index --cc --ours --theirs --base --oneline`,
    data: DIFF.data,
    refine: diff,
    examples: {
      "git diff --stat -U0 main...HEAD -- lib/main.js ':!.env'": "reads .",
      "git diff HEAD -- .env": "reads .; reads .env",
      "git diff -- '*.js'": "reads .; reads ./**",
      "git diff -- '.e?v'": "reads .; reads ./**; reads .env",
      "git diff -- ':(icase).ENV'": "reads .; reads ./**; reads .env; reads .ENV",
      "git -C lib diff :/.env": "reads lib; reads .env",
      "git diff todo.txt ~/diary.txt": "reads todo.txt; reads ~/diary.txt",
      "git diff --no-index . lib": "reads ./**; reads .env; reads lib/**",
      "git diff . ~/later": "reads ./**; reads .env; reads ~/later",
      "git diff --ext-diff": "reads .; forced --ext-diff",
    },
  },
  // These have no `-L`, so they would take its value for an option.
  "rev-list diff-tree range-diff": {
    ...SHOWS,
    ...LOG,
    examples: { "git rev-list -L --output=x HEAD": "reads .; forced -L --output=x" },
  },
  "log show whatchanged": {
    ...SHOWS,
    flags: LOG.flags,
    data: `${LOG.data} -L`,
    examples: {
      "git log --oneline -5 --format='%h %s' -S .env origin/main..": "reads .",
      "git log --format --output=x": "reads .; forced --output=x",
      "git log -L '/a*/,+2:todo.txt'": "reads .",
      "git log --grep -q --grep --output=x": "reads .; forced --output=x",
      "git log --decorate-refs -S --output=x": "reads .; forced --output=x",
      "git log -L1,2:.env": "reads .; reads .env",
      "git log -L :main:.env": "reads .; reads .env",
      "git -C lib show HEAD:.env": "reads lib; reads .env",
      "git -C lib show :0:../.env": "reads lib; reads .env",
      'git show "HEAD:$(cat todo.txt)"': "reads todo.txt; reads .; opaque",
    },
  },
  shortlog: {
    ...SHOWS,
    // Here `--committer` takes no value.
    flags: `${WALK.flags} -s -n -e --summary --numbered --email --committer`,
    data: `${WALK.data.replace(" --committer", "")} --group -w?`,
    examples: { "git shortlog --committer --output=x HEAD": "reads .; forced --output=x" },
  },
  "blame annotate": {
    ...SHOWS,
    flags: `-b -c -e -f -l -n -p -s -t -w --porcelain --line-porcelain --incremental --root --show-email --show-name
      --show-number --first-parent --show-stats --minimal --color-lines --color-by-age`,
    data: "-L -M? -C? --date --since --abbrev? --ignore-rev",
    reads: "--contents --ignore-revs-file",
    examples: { "git blame -L 1,5 todo.txt": "reads .", "git blame --contents .env todo.txt": "reads .env; reads ." },
  },
  grep: {
    ...SHOWS,
    flags: `-NUM -a -c -E -F -G -h -H -i -I -l -L -n -o -p -P -q -r -v -w -W -z --cached --untracked --no-index --text
      --exclude-standard --no-exclude-standard --recursive --count --extended-regexp --fixed-strings --basic-regexp --perl-regexp
      --ignore-case --files-with-matches --files-without-match --name-only --line-number --column --only-matching
      --show-function --function-context --quiet --invert-match --word-regexp --null --full-name --heading --break
      --no-color --and --or --not --all-match --recurse-submodules`,
    data: "-e -A -B -C -m --after-context --before-context --context --max-count --max-depth --threads --color?",
    reads: "-f",
    refine: grep,
    examples: {
      "git grep -n .env": "reads ./**",
      "git grep -e a main -- lib": "reads lib/**; reads .",
      "git grep a HEAD -- .env": "reads .env; reads .",
      "git grep --no-index a": "reads ./**; reads .env",
      "git grep -Oregen a": "reads ./**; forced -Oregen",
    },
  },
  "cat-file": { ...SHOWS, flags: "-p -t -s -e", data: "--batch-check?" },
  "rev-parse": {
    ...SHOWS,
    flags: `-q --quiet --verify --show-toplevel --show-prefix --show-cdup --git-dir --git-common-dir --absolute-git-dir
      --git-path --is-inside-work-tree --is-inside-git-dir --is-bare-repository --is-shallow-repository --symbolic
      --symbolic-full-name --show-superproject-working-tree --show-object-format --all`,
    data: "--short? --abbrev-ref? --path-format? --branches? --tags? --remotes?",
  },
  "ls-files": {
    ...NAMES,
    flags: `-c -d -m -o -i -s -u -k -t -v -z --cached --deleted --modified --others --ignored --stage --unmerged --eol
      --directory --no-empty-directory --exclude-standard --error-unmatch --full-name --recurse-submodules --deduplicate`,
    data: "-x --exclude --format --with-tree --abbrev?",
    reads: "-X --exclude-from",
  },
  "ls-tree": {
    ...NAMES,
    flags: "-d -r -t -l -z --long --name-only --name-status --object-only --full-name --full-tree",
    data: "--format --abbrev?",
  },
  "merge-base": { ...NAMES, flags: "-a --all --is-ancestor --fork-point --octopus --independent" },
  describe: {
    ...NAMES,
    flags: "--all --tags --always --long --contains --exact-match --first-parent",
    data: "--match --exclude --candidates --abbrev? --dirty? --broken?",
  },
  "name-rev": { ...NAMES, flags: "--name-only --tags --always --no-undefined", data: "--refs --exclude" },
  "check-ignore check-attr": {
    ...NAMES,
    flags: "-a -q -v -n -z --all --cached --quiet --verbose --non-matching --no-index --stdin",
    examples: { "git check-ignore -v .env": "reads ." },
  },
  "for-each-ref": { ...NAMES, flags: "--ignore-case", data: `${REF_FILTERS} ${REF_FORMATS} --count --exclude` },
  "show-ref": {
    ...NAMES,
    flags: "-d -q -s --head --heads --branches --tags --verify --quiet --dereference --hash --exists",
  },
  "cherry count-objects show-branch check-ref-format": {
    ...NAMES,
    flags: "-v -H -a -r --verbose --all --branch --human-readable --remotes --list --current",
  },
  version: { power: "known", needs: "nothing", flags: "--build-options" },
  reflog: {
    ...SHOWS,
    ...LOG,
    commands: {
      "show list exists": { ...SHOWS, ...LOG },
      "expire delete drop write": { ...DESTRUCTIVE, needs: "repository" },
    },
    examples: { "git reflog -5": "reads .", "git reflog expire --all": "forced expire" },
  },
};
