import type { Call } from "../call";
import type { Program, Table } from "../program";
import { alsoRuns, DESTRUCTIVE, group, runsAside } from "./group";
import { doubtBareRepository } from "./git/bare";
import { LOCAL_COMMANDS } from "./git/local";
import { has, own } from "./git/options";
import { appliesPatches } from "./git/patches";
import { changes } from "./git/paths";
import { READERS } from "./git/readers";
import { REMOTE_COMMANDS } from "./git/remotes";
import { exposesChanges } from "./git/uncommitted";
import { bringsFiles } from "./git/work-tree";

type Commands = Readonly<Record<string, Program>>;

const HARMLESS_SETTING =
  /^((color\.[\w.]+|advice\.\w+|core\.(quotepath|abbrev|longpaths)|diff\.(renames|noprefix|algorithm)|log\.(date|decorate)|gc\.auto)=[\w-]*|user\.(name|email)=\P{Cc}*|(core\.pager|pager\.\w+)=(cat)?|core\.editor=true|(core\.fsmonitor|log\.showsignature)=false)$/iu;

const PATCHING = {
  flags: "-v -3 -q",
  data: "-p -C --whitespace --exclude --include",
  forces: "-R --reverse --unsafe-paths --directory --no-verify --build-fake-ancestor",
};

function rebase(call: Call): void {
  for (const { value = "" } of own(call, "-x --exec")) runsAside(call, value, call.folder);
  if (has(call, "--continue --abort --skip --quit")) return;
  const [upstream = "@{u}", branch = "HEAD"] = call.operands;
  bringsFiles(call, { trees: [upstream, branch, ...call.values("--onto")], commits: [`${upstream}..${branch}`] });
}

const OTHERS: Commands = {
  rebase: {
    flags: "-i -q -v -m -r",
    data: "--onto -X --strategy-option -x --exec",
    forces: "-x --exec -s --strategy --no-verify --skip",
    refine: rebase,
    examples: { "git rebase main": "run(git rebase *)", "git rebase -ix regen main": "run(regen); forced -ix" },
  },
  reset: {
    flags: "-q -p --soft --mixed --keep --quiet --patch",
    forces: "--hard --merge",
    refine(call) {
      if (has(call, "-p --patch")) exposesChanges(call);
      if (has(call, "--keep --hard --merge")) bringsFiles(call, { trees: [call.operands[0] ?? "HEAD"] });
    },
    examples: { "git reset --soft HEAD~1": "run(git reset *)", "git reset --har": "forced --har" },
  },
  rm: {
    flags: "-r -q -n --cached",
    forces: "-f --force --pathspec-from-file",
    refine(call) {
      if (has(call, "--cached")) return;
      for (const word of call.operands) {
        // Git expands these itself.
        if (/^:|[*?[]/.test(word)) call.force(word);
        changes(call, "delete", word);
      }
    },
    examples: {
      "git rm -r lib": "run(git rm *)",
      "git rm -rf lib": "forced -rf",
      "git rm .husky/a": "deletes .husky/a; run(git rm .husky/a *)",
    },
  },
  am: {
    ...PATCHING,
    refine: (call) => (has(call, "--continue --abort --skip --quit") ? undefined : appliesPatches(call)),
  },
  apply: {
    ...PATCHING,
    refine(call) {
      if (has(call, "--apply") || !has(call, "--check --stat --numstat --summary")) appliesPatches(call);
      if (!call.words.some((word) => /^(--(index|cached|3way|intent-to-add)|-[3N])$/.test(word)))
        call.needs = undefined;
    },
  },
  init: { data: "-b --initial-branch", forces: "--template --separate-git-dir --bare" },
  "archive format-patch": { needs: "nothing", writes: "-o --output --output-directory", forces: "--remote --exec" },
  bisect: {
    commands: {
      run: { ...DESTRUCTIVE, ordered: true, refine: (call) => alsoRuns(call, call.operands) },
      "visualize view": DESTRUCTIVE,
      "start good bad new old skip reset": { refine: (call) => bringsFiles(call, { unknown: true }) },
      log: {},
    },
    examples: { "git bisect good": "run(git bisect good *)", "git bisect run regen": "forced run" },
  },
  "notes sparse-checkout bundle rerere": group({}, { forces: "-f" }),
  lfs: group({ "clone fetch pull push lock locks unlock": { needs: "network" } }, { forces: "-f" }),
  gc: { forces: "--prune" },
  "merge-tree verify-commit verify-tag hash-object": {},
  "fsck help": { needs: "nothing" },
  // They lose work, run other programs, or give out credentials.
  [`clean prune filter-branch filter-repo update-ref update-index read-tree checkout-index replace repack difftool
    mergetool daemon instaweb hook merge-index merge-file fast-import`]: {
    power: "destructive",
    examples: { "git clean -fd": "forced clean" },
  },
  "credential credential-store credential-cache for-each-repo maintenance": { ...DESTRUCTIVE, needs: "system" },
  "send-email send-pack fetch-pack http-push": { ...DESTRUCTIVE, needs: "network" },
};

/** `-c` forces, even before an alias. This lifts that where every setting is harmless. */
function passHarmlessSettings({ parsed, words, forced }: Call): void {
  const settings = parsed.options.filter(({ name, at }) => name === "-c" && at < parsed.path[1]!);
  if (!settings.every(({ value = "" }) => HARMLESS_SETTING.test(value))) return;
  for (const { at } of settings) forced.splice(forced.indexOf(words[at]!), 1);
}

function withSettings(commands: Commands): Commands {
  const adapt = (program: Program): Program => ({
    ...program,
    commands: program.commands && withSettings(program.commands),
    refine(call) {
      passHarmlessSettings(call);
      program.refine?.(call);
    },
  });
  return Object.fromEntries(Object.entries(commands).map(([names, program]) => [names, adapt(program)]));
}

export const GIT: Table = {
  git: {
    needs: "repository",
    power: "named",
    prints: "--version -v --help -h",
    flags: "-P --no-pager --no-optional-locks --no-replace-objects --literal-pathspecs --no-advice --no-lazy-fetch",
    enters: "-C",
    data: "-c --config-env --namespace --attr-source",
    mentions: "--git-dir --work-tree",
    forces: "-c --config-env --namespace --attr-source --git-dir --work-tree --exec-path -p --paginate --bare",
    guard: doubtBareRepository,
    commands: withSettings({ ...READERS, ...LOCAL_COMMANDS, ...REMOTE_COMMANDS, ...OTHERS }),
    examples: {
      "git --version": "nothing",
      "git --no-pager -c color.ui=never log": "reads .",
      "git -c color.ui=never -c core.pager=regen log": "reads .; forced -c",
      "git -c alias.a=!regen a": "forced -c",
      "git --git-dir=vault status": "reads .; forced --git-dir=vault",
      "git -C lib commit -C HEAD": "@git-local",
      "git --no-pager": "exact",
      "git lg -3": "run(git lg *)",
    },
  },
};
