import { isUnknown } from "../../../policy/words";
import type { Call } from "../../call";
import type { Program } from "../../program";
import type { Options } from "../../program-spec";
import { destinationOf } from "../../trees";
import { DESTRUCTIVE, forceUnlisted } from "../group";
import { has, LOG, own, REF_FILTERS, REF_FORMATS } from "./options";
import { changes, isPathspec, takesIn } from "./paths";
import { onlyReads, printsPatch, SHOWS } from "./readers";
import { exposesChanges, exposesStashes } from "./uncommitted";
import { bringsFiles } from "./work-tree";

const LOCAL = { power: "@git-local", refine: forceUnlisted } as const;
const HARMLESS_KEY =
  /^(user\.(name|email)|core\.(autocrlf|eol|filemode|ignorecase|bare|hookspath|editor|pager|symlinks|sparsecheckout|excludesfile|quotepath|longpaths)|(init|pull|push|fetch|merge|rebase|commit|tag|color|status|log|diff)\.\w+|branch\..+\.(remote|merge|rebase)|remote\..+\.(url|fetch)|gpg\.format)$/i;

/** Without a name, or with an option that lists, `branch` and `tag` only read. */
function listsOrCreates(call: Call, listing: Options, changing: Options): void {
  forceUnlisted(call);
  if (has(call, changing) || call.parsed.options.some(({ forces, at }) => forces && at > call.parsed.path[1]!)) return;
  if (call.operands.length > 0 && !has(call, `${listing} ${REF_FILTERS}`)) return;
  call.power = "known";
  onlyReads(call);
}

function branch(call: Call): void {
  const renaming = "-d --delete -m --move -c --copy";
  listsOrCreates(call, "-l --list", `${renaming} -u --set-upstream-to --unset-upstream`);
  const last = own(call, renaming).at(-1);
  if (last) [call.power, call.named] = ["named", last.at + 1];
}

/** It overwrites these paths, and so loses their changes. */
function overwrites(call: Call, paths: readonly string[]): void {
  for (const path of paths) {
    call.force(path);
    changes(call, "write", path);
  }
}

function checkout(call: Call): void {
  const { operands, parsed } = call;
  forceUnlisted(call);
  const isPath = (word: string, index: number): boolean =>
    parsed.separator === undefined
      ? index > 0 || (!has(call, "-b -B") && isPathspec(call, word))
      : parsed.operands[index]! > parsed.separator;
  if (operands.some(isPath)) overwrites(call, operands.filter(isPath));
  else switches(call);
}

function switches(call: Call): void {
  if (call.operands.length > 0) bringsFiles(call, { trees: call.operands });
}

function commit(call: Call): void {
  forceUnlisted(call);
  if (has(call, "--dry-run") && !has(call, "-v --verbose")) return;
  const takesAll = has(call, "-a --all -p --patch") || own(call, "-v --verbose").length > 1;
  if (takesAll || call.operands.length === 0 || has(call, "-i --include"))
    exposesChanges(call, { onlyStaged: !takesAll, keeps: true });
  if (call.operands.length > 0) exposesChanges(call, { pathspecs: call.operands, keeps: true });
}

function showsStash(call: Call, stashes?: readonly string[]): void {
  SHOWS.refine(call);
  if (printsPatch(call, false)) exposesStashes(call, stashes);
}

function move(call: Call): void {
  const { operands, findings, folder } = call;
  forceUnlisted(call);
  if ((findings.globbed.get(operands.at(-1) ?? "") ?? 0) > 1) call.unknown("uses a glob where order matters");
  for (const source of operands.slice(0, -1)) {
    const target = destinationOf(findings, source, operands.at(-1)!, folder, {});
    changes(call, "delete", source, source);
    changes(call, "write", target, source);
    const entry = findings.locate(target, folder, true);
    if (entry) findings.relinks(entry.real);
  }
}

function add(call: Call): void {
  forceUnlisted(call);
  if (has(call, "-n --dry-run") && !has(call, "-p --patch")) return;
  exposesChanges(call, { pathspecs: call.operands, keeps: true });
  if (has(call, "-u --update")) return;
  takesIn(call, call.operands.length === 0 && has(call, "-A --all") ? [":/"] : call.operands);
}

function stash(call: Call): void {
  forceUnlisted(call);
  exposesChanges(call, { keeps: true });
  if (has(call, "-u --include-untracked")) {
    takesIn(call, [":/"]);
    // It may take a new one away.
    call.findings.rewrites(".gitignore");
  }
  bringsFiles(call, { trees: ["HEAD"] });
}

/** Settings hold tokens, and name programs that git runs later. */
function config(call: Call): void {
  const [key, ...values] = call.operands;
  if (key !== undefined && values.length === 0 && HARMLESS_KEY.test(key) && !isUnknown(key)) return onlyReads(call);
  if (call.has("--global --system")) call.needs = "system";
  call.force(key ?? call.words.at(-1)!);
}

const CONFIG_READ = {
  power: "known",
  flags: "--get --get-all --all --global --local --system --worktree --show-origin --show-scope --bool --int -z --null",
  data: "--type --default",
  operands: ["data"],
  refine: config,
} as const;

/** `--abort` and `--skip` lose resolved conflicts, and a strategy drops one side or runs a program. */
const MERGING = "-n --continue --ff --commit --no-commit --no-edit --signoff --no-gpg-sign";

const STASH_PUSH = {
  ...LOCAL,
  flags: "-u -k -q -S --include-untracked --keep-index --no-keep-index --quiet --staged",
  data: "-m --message",
  refine: stash,
} as const;

export const LOCAL_COMMANDS: Readonly<Record<string, Program>> = {
  "add stage": {
    ...LOCAL,
    flags: `-A -u -N -n -v -p --all --update --intent-to-add --dry-run --verbose --patch --renormalize --no-all --sparse
      --ignore-errors --ignore-removal`,
    data: "--chmod",
    refine: add,
    examples: { "git add -A .": "@git-local", "git add .env": "reads .env; @git-local", "git add -f a": "forced -f" },
  },
  commit: {
    ...LOCAL,
    flags: `-a -q -v -s -o -i --all --quiet --verbose --signoff --no-signoff --only --include --allow-empty --no-edit
      --allow-empty-message --dry-run --short --porcelain --reset-author --no-gpg-sign --verify --no-status`,
    data: "-m --message -C --reuse-message --author --date --fixup --squash --trailer --cleanup -S? --gpg-sign?",
    reads: "-F --file",
    forces: "--amend -n --no-verify",
    refine: commit,
    examples: {
      'git commit -am "$(cat todo.txt)"': "reads todo.txt; @git-local",
      "git commit -F .env": "reads .env; @git-local",
      "git commit --amen": "forced --amen",
      "git commit -anm a": "forced -anm",
    },
  },
  merge: {
    ...LOCAL,
    flags: `${MERGING} -q -v --quiet --verbose --no-ff --ff-only --squash --no-squash --stat --no-stat --no-log`,
    data: "-m --message --log?",
    reads: "-F --file",
    refine(call) {
      forceUnlisted(call);
      if (!has(call, "--continue --abort"))
        bringsFiles(call, { trees: call.operands.length > 0 ? call.operands : ["@{u}"] });
    },
    examples: { "git merge --no-ff -m a topic": "@git-local", "git merge --abort": "forced --abort" },
  },
  "cherry-pick revert": {
    ...LOCAL,
    flags: `${MERGING} -x -s --allow-empty`,
    data: "-m --mainline",
    refine(call) {
      forceUnlisted(call);
      bringsFiles(call, { commits: call.operands });
    },
    examples: { "git cherry-pick -x a1b2": "@git-local", "git revert --skip": "forced --skip" },
  },
  branch: {
    ...LOCAL,
    flags: `-a -r -v -l -i -q -t -d -m -c --all --remotes --verbose --list --ignore-case --quiet --show-current --delete
      --move --copy --no-track --no-color --no-column --no-abbrev --unset-upstream`,
    data: `${REF_FILTERS} ${REF_FORMATS} -u --set-upstream-to --track? --abbrev?`,
    forces: "-D -M -C -f --force",
    operands: ["data"],
    refine: branch,
    examples: {
      "git branch -avv --contains HEAD": "reads .",
      "git branch --list 'fix/*'": "reads .",
      "git branch -v topic": "@git-local",
      "git branch --unset-upstream": "@git-local",
      "git branch -d topic": "run(git branch -d *)",
      "git branch -D topic": "forced -D",
    },
  },
  tag: {
    ...LOCAL,
    flags: "-l -a -s -i --list --annotate --sign --no-sign --ignore-case --no-column",
    data: `${REF_FILTERS} ${REF_FORMATS} -n? -m --message`,
    reads: "-F --file",
    forces: "-d --delete -f --force",
    operands: ["data"],
    refine: (call) => listsOrCreates(call, "-l --list -n", "-a -s -m -F --annotate --sign --message --file"),
    examples: { "git tag -l 'v*'": "reads .", "git tag -am a v1": "@git-local", "git tag -d v1": "forced -d" },
  },
  switch: {
    ...LOCAL,
    flags: "-d -q -t --detach --quiet --no-track --guess --no-guess",
    data: "-c --create --track?",
    refine(call) {
      forceUnlisted(call);
      switches(call);
    },
    examples: { "git switch -c topic": "@git-local", "git switch --discard-changes a": "forced --discard-changes" },
  },
  checkout: {
    ...LOCAL,
    flags: "-d -q -t --detach --quiet --no-track --guess --no-guess",
    data: "-b -B --track?",
    forces: "-B",
    refine: checkout,
    examples: {
      "git checkout -b topic origin/main": "@git-local",
      "git checkout main": "@git-local",
      "git checkout lib": "forced lib",
      "git checkout '*.js'": "forced *.js",
      "git checkout main gone.txt": "forced gone.txt",
      "git checkout -- gone.txt": "forced gone.txt",
      "git checkout -f main": "forced -f",
    },
  },
  restore: {
    ...LOCAL,
    flags: "-S -W -q --staged --worktree --quiet --ours --theirs",
    data: "-s --source",
    refine(call) {
      forceUnlisted(call);
      if (!has(call, "-S --staged") || has(call, "-W --worktree")) overwrites(call, call.operands);
    },
    examples: { "git restore --staged .": "@git-local", "git restore -SW todo.txt": "forced todo.txt" },
  },
  mv: {
    ...LOCAL,
    flags: "-k -n -v --dry-run --verbose",
    refine: move,
    examples: {
      "git mv todo.txt lib": "@git-local",
      "git mv todo.txt .vscode/tasks.json": "writes .vscode/tasks.json; @git-local",
      "git mv alias b; cat b": "reads .env; deletes .env; @git-local; reads b; opaque",
    },
  },
  stash: {
    ...STASH_PUSH,
    operands: ["mentions"],
    refine(call) {
      stash(call);
      // Without `--`, it is a subcommand that is not listed.
      if (call.operands.length > 0 && call.parsed.separator === undefined) call.force(call.operands[0]!);
    },
    commands: {
      "push save": STASH_PUSH,
      "apply pop branch": {
        ...LOCAL,
        flags: "-q --quiet --index",
        refine(call) {
          forceUnlisted(call);
          const branches = call.words[call.parsed.path.at(-1)!] === "branch";
          const stash = call.operands[branches ? 1 : 0] ?? "0";
          const base = `${stash.replace(/^\d+$/, "stash@{$&}")}^`;
          bringsFiles(call, { stash, trees: branches ? [base] : [] });
        },
      },
      list: { ...SHOWS, ...LOG, refine: showsStash },
      show: { ...SHOWS, ...LOG, refine: (call) => showsStash(call, [call.operands[0] ?? "0"]) },
      "drop clear": DESTRUCTIVE,
    },
    examples: {
      "git stash -u": "@git-local",
      "git stash pop": "@git-local",
      "git stash list": "reads .",
      "git stash list -- --output=x": "reads .; forced --output=x",
      "git stash --all": "forced --all",
      "git stash clear": "forced clear",
    },
  },
  config: {
    ...CONFIG_READ,
    commands: { get: CONFIG_READ },
    examples: {
      "git config --global user.name": "reads .",
      "git config get user.email": "reads .",
      "git config --list": "forced --list",
      "git config http.extraHeader": "forced http.extraHeader",
      "git config core.hooksPath tools": "forced core.hooksPath",
      "git config --unset user.name": "reads .; forced --unset",
    },
  },
  "symbolic-ref": {
    power: "known",
    flags: "-q --quiet --short",
    operands: ["data"],
    refine: (call) => (call.operands.length > 1 ? call.force(call.operands[1]!) : onlyReads(call)),
    examples: { "git symbolic-ref --short HEAD": "reads .", "git symbolic-ref HEAD a": "forced a" },
  },
};
