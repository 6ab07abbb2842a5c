import { rootOf } from "../../../policy/places";
import type { Call } from "../../call";
import type { Program } from "../../program";
import { alsoRuns, DESTRUCTIVE, forceUnlisted, runsAside } from "../group";
import { has } from "./options";
import { changes } from "./paths";
import { NAMES, onlyReads } from "./readers";
import { judgeTopicPush } from "./topic-push";
import { bringsFiles } from "./work-tree";

const REMOTE_NAME = /^\w[\w.-]*$/;
const CONNECTING = /^(GIT_(SSH|ASKPASS)|SSH_)/;
/** Options of a push that make no difference to the remote. */
const LOCAL_OPTION = /^(-[uqv]+|--(set-upstream|quiet|verbose|no-verify|(no-)?progress|porcelain))$/;
const FETCH_VALUES = "--depth --deepen --shallow-since --shallow-exclude --filter -j --jobs";

/** A name stands for an address that the user set up. Any other address is judged for itself. */
function contacts(call: Call, kind: "fetch" | "send", remote: string | undefined): void {
  // The sandbox's git reaches a path by itself, and the host would not connect as these variables say.
  const isOwnWay = /^([./~]|file:)/.test(remote ?? "") || call.variables.some(([name]) => CONNECTING.test(name));
  if (isOwnWay) call.needs = "network";
  else if (kind === "fetch") call.transport ??= ["git", "fetch", remote ?? "origin"];
  if (remote === undefined || REMOTE_NAME.test(remote)) return;
  if (/^https?:/i.test(remote)) call.request(kind, remote);
  else call.force(remote);
}

function fetches(call: Call): void {
  const { operands, folder, findings } = call;
  const count = has(call, "--multiple") ? operands.length : 1;
  for (const remote of [operands[0], ...operands.slice(1, count)]) contacts(call, "fetch", remote);
  for (const refspec of operands.slice(count)) {
    if (refspec.startsWith("+") || (/:(?!refs\/remotes\/)/.test(refspec) && has(call, "-p --prune")))
      call.force(refspec);
  }
  findings.fetches = true;
  if (call.power !== "@forge-read") return;
  forceUnlisted(call);
  // Another repository's settings name other programs.
  if (!folder || !rootOf(folder.real, findings.resolver)) call.power = "named";
}

function addsWorktree(call: Call): void {
  const [path] = call.operands;
  if (path === undefined) return;
  forceUnlisted(call);
  changes(call, "write", path);
  const target = call.locate(path);
  if (target) call.findings.checkouts.add(target.real);
  if (target && rootOf(target.real, call.findings.resolver)) call.power = "@git-local";
}

export const REMOTE_COMMANDS: Readonly<Record<string, Program>> = {
  fetch: {
    needs: "remote",
    power: "@forge-read",
    flags: `-q -v -p -t -n -4 -6 --all --quiet --verbose --prune --no-prune --tags --no-tags --unshallow --dry-run
      --multiple --progress --no-progress --atomic --no-recurse-submodules --no-write-fetch-head --porcelain`,
    data: `${FETCH_VALUES} --recurse-submodules?`,
    refine: fetches,
    examples: {
      "git fetch --prune origin main": "@forge-read",
      "git fetch https://example.com/a.git": "fetches example.com; @forge-read",
      "git fetch me@example.com:a.git": "forced me@example.com:a.git",
      "git fetch origin +main:main": "forced +main:main",
      "git fetch --upload-pack=regen origin": "forced --upload-pack=regen",
    },
  },
  "ls-remote": {
    needs: "remote",
    power: "@forge-read",
    flags: "-h -b -t -q --heads --branches --tags --refs --quiet --symref --exit-code --get-url",
    data: "--sort",
    refine: fetches,
  },
  pull: {
    needs: "remote",
    data: `${FETCH_VALUES} -s --strategy -X --strategy-option`,
    flags: "-q -v -r -p --prune",
    forces: "-f --force --upload-pack --no-verify -s --strategy",
    refine(call) {
      const [remote, branch] = call.operands;
      fetches(call);
      bringsFiles(call, { trees: [branch === undefined ? "@{u}" : `${remote}/${branch}`], unknown: true });
    },
    examples: { "git pull --rebase origin main": "run(git pull *)" },
  },
  push: {
    needs: "remote",
    flags: "-u -q -v -n --set-upstream --quiet --verbose --tags --follow-tags",
    data: "-o --push-option",
    forces: "-f --force --force-with-lease -d --delete --mirror --prune --no-verify --receive-pack --exec --repo",
    refine(call) {
      contacts(call, "send", call.operands[0]);
      const given = call.words.slice(call.parsed.path[1]! + 1);
      call.transport = ["git", "push", ...given.filter((word) => !LOCAL_OPTION.test(word))];
      // A tag often starts a release.
      for (const { name, at } of call.parsed.options) if (/^--(ta|fol|al|br)/.test(name)) call.pin(at);
      for (const refspec of call.operands.slice(1)) if (/^[+:]/.test(refspec)) call.force(refspec);
      judgeTopicPush(call);
    },
    examples: {
      "git push -u origin topic": "@pull-request",
      "git push -u origin HEAD:topic": "@pull-request",
      "git push origin main": "run(git push *)",
      "git push -uf origin a": "forced -uf",
      "git push --mirr": "forced --mirr",
      "git push origin +a :b": "forced +a :b",
      "git push https://example.com/a.git": "sends example.com; run(git push *)",
    },
  },
  clone: {
    needs: "remote",
    flags: "-q -v -n",
    data: `${FETCH_VALUES} -b --branch -o --origin`,
    forces: "-u --upload-pack -c --config --template --separate-git-dir --bundle-uri --bare --mirror",
    refine(call) {
      const [remote = "", target] = call.operands;
      contacts(call, "fetch", remote);
      const name = target ?? /([^/:]*?)(\.git)?\/?$/.exec(remote.slice(-255))![1]!;
      call.use("writes", name);
      const folder = call.locate(name);
      if (folder) call.findings.checkouts.add(folder.real);
    },
    examples: { "git clone --depth 1 https://example.com/a.git": "fetches example.com; writes a; run(git clone *)" },
  },
  remote: {
    ...NAMES,
    operands: undefined,
    needs: "repository",
    refine: onlyReads,
    flags: "-v --verbose",
    commands: {
      "get-url": { ...NAMES, flags: "--push --all" },
      "show update": { needs: "remote", power: "@forge-read", flags: "-n -p --prune", refine: fetches },
      // These decide where a later fetch or push goes.
      "add set-url remove rm rename": { ...DESTRUCTIVE, needs: "repository" },
    },
    examples: {
      "git remote -v": "reads .",
      "git remote show origin": "@forge-read",
      "git remote set-url origin a": "forced set-url",
    },
  },
  submodule: {
    flags: "-q --quiet",
    commands: {
      "status summary": { ...NAMES, flags: "--recursive --cached" },
      "update init sync": {
        forces: "-f --force",
        refine(call) {
          call.findings.mayPlantRepository = true;
          if (call.words[call.parsed.path.at(-1)!] !== "update") return;
          call.needs = "remote";
          contacts(call, "fetch", undefined);
        },
      },
      foreach: {
        ...DESTRUCTIVE,
        ordered: true,
        // It runs in each submodule, and a single word goes to a shell.
        refine(call) {
          const { operands } = call;
          if (operands.length === 1) runsAside(call, operands[0]!, undefined);
          else alsoRuns(call, operands);
        },
      },
      add: { ...DESTRUCTIVE, needs: "network" },
      "deinit set-url": DESTRUCTIVE,
    },
    examples: {
      "git submodule update --init": "run(git submodule update *)",
      "git submodule foreach regen all": "forced foreach",
      "git submodule": "exact",
    },
  },
  worktree: {
    commands: {
      list: { ...NAMES, flags: "-v -z --verbose --porcelain" },
      add: {
        flags: "-d -q --detach --quiet --checkout --no-checkout --track --no-track --guess-remote --lock",
        data: "-b -B --reason",
        forces: "-f --force -B",
        refine: addsWorktree,
      },
      "remove move prune": { forces: "-f --force" },
    },
    examples: {
      "git worktree list": "reads .",
      "git worktree add -b a trees/a": "@git-local",
      "git worktree add -b a ../a": "run(git worktree add -b a ../a *)",
      "git worktree remove -f ../a": "forced -f",
    },
  },
};
