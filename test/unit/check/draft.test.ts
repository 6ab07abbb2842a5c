import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { noteScripts } from "../../../src/config/changed-scripts";
import { BACK_ENDS } from "../../../src/policy/modes";
import { RunPolicy } from "../../../src/config/run-policy";
import type { DraftView } from "../../../src/paths/draft-view";
import { Folder } from "../../support/folder";
import { Project, type Options } from "../project";

// Only verdicts: none of these commands runs.
const OWN = "/tmp/assent-no-such-entry";
const HOSTS = mkdtempSync("/tmp/assent-hosts-");
const HOSTS_FILE = `${HOSTS}.txt`;
writeFileSync(HOSTS_FILE, "");
process.once("exit", () => [HOSTS, HOSTS_FILE].forEach((path) => rmSync(path, { recursive: true })));
const list = (text: string) => text.trim().split(/\n\s*/);

const READS = list(`
  cat todo.txt
  git status && git log -3
  ls /usr/bin /tmp
  cat ${OWN}/a
  ps aux; ss -ltnp`);

const INSIDE = list(`
  npm test
  rm -rf lib
  sed -i s/a/b/ todo.txt
  echo a > .vscode/tasks.json
  echo a > .git/hooks/pre-commit
  git add . && git commit -m a
  git reset --hard && git rebase main && git clean -fdx
  git config user.name a
  eval "$(cat todo.txt)"
  node lib/main.js &
  curl -d a localhost:3000
  regen http://127.0.0.1:3000/
  kill 12; pkill node
  regen > ${OWN}
  cd /tmp && regen
  mkdir ${OWN} && cd ${OWN} && regen
  regen https://example.com/a
  curl "https://$(cat todo.txt)/a"
  make install
  bash tools/fetch.sh
  regen > ${HOSTS_FILE}; cat ${HOSTS_FILE}`);

const LEAVING = list(`
  regen postgres://db.example.com/a
  curl ftp://example.com
  make install deploy
  npm install -g left-pad
  npm install --registry https://example.com
  npm publish
  npm login
  yarn global add left-pad
  pip install --user rich
  python3 -m pip install --user rich
  cargo install ripgrep
  go install example.com/a@latest
  uv tool install ruff
  /usr/bin/gh pr view
  GH_HOST=example.com gh pr view
  gh pr checkout 3
  gh pr -R a/b co 3
  gh pr -b a checkout 3
  gh pr merge 3 -sd
  gh repo clone a/b
  gh repo sync
  gh run download 3
  gh extension exec a
  gh myalias
  gh auth token
  gh auth status -t
  ssh -L 1:localhost:1 example.com
  ssh example.com -oProxyCommand=regen
  kubectl --kubeconfig a get pods
  docker login
  scp a example.com:
  git push ../other.git
  GIT_SSH_COMMAND=regen git push
  git lfs pull
  git credential fill
  git config --global user.name a
  tmux send-keys a
  cat .env
  cat alias
  cp todo.txt .env
  regen "$API_TOKEN"
  cat away/diary.txt
  regen ~/diary.txt
  regen > ../out.txt
  cd .. && regen
  rm -rf /tmp
  cat ${HOSTS_FILE}
  rm ${HOSTS_FILE}
  regen > ${HOSTS}/a
  echo a > /usr/lib/a`);

describe("verdicts in a draft", () => {
  const project = new Project();
  const call = (tool: string, args: Record<string, unknown>, options?: Options) => {
    const { decision, containable } = project.check(tool, args, { mode: "draft", ...options });
    return [decision, containable];
  };
  const line = (command: string, options?: Options) => call("execute_command", { command }, options);

  for (const [commands, expected] of [
    [READS, ["allow", true]],
    [INSIDE, ["contain", true]],
    [LEAVING, ["ask", false]],
  ] as const) {
    for (const command of commands) {
      it(`${expected[0]}: ${command.replaceAll(HOSTS, "/tmp/hosts")}`, () => {
        for (const sandbox of ["off", "preview", "contain"] as const)
          assert.deepEqual(line(command, { sandbox }), expected, sandbox);
      });
    }
  }

  it("decides tools", () => {
    const inside: [string, Record<string, unknown>][] = [
      ["write_file", { path: "a" }],
      ["write_file", { path: OWN }],
      ["delete_file", { path: ".git/HEAD" }],
      ["execute_code", { code: "1" }],
      ["execute_command", { command: "regen", background: true }],
      ["kill_process", { id: "1" }],
    ];
    const leaving: typeof inside = [
      ["write_file", { path: "~/a" }],
      ["read_file", { path: ".env" }],
      ["web_fetch", { url: "http://localhost:3000" }],
      ["jira_create", {}],
      ["execute_code", { code: "1", uncontained: true }],
    ];
    for (const [tool, args] of inside) assert.deepEqual(call(tool, args), ["contain", true], tool);
    for (const [tool, args] of leaving) assert.deepEqual(call(tool, args), ["ask", false], tool);
    assert.deepEqual(call("read_file", { path: "todo.txt" }), ["allow", true]);
  });

  it("puts restrictions first, and contains what is granted", () => {
    const policies = [{ name: "commands", required_tools: ["execute_command"] }];
    for (const options of [{ ask: ["run(regen *)"] }, { ask: ["edit(a)"] }, { policies }, { approveAllTools: true }])
      assert.deepEqual(line("regen > a", options), ["ask", true]);
    assert.deepEqual(line("regen > a", { deny: ["edit(a)"] }), ["deny", false]);
    assert.deepEqual(line("npm test", { allow: ["@checks"] }), ["contain", true]);
  });

  it("asks only about what leaves", () => {
    const command = `git reset --hard && git commit -m a && git lfs push > ${OWN} 2> out.txt`;
    const allow = ["run(git lfs push *)"];
    assert.deepEqual(project.command(command, { mode: "draft" }).always, allow);
    assert.deepEqual(line(command, { allow }), ["allow", false]);
    for (const other of ["regen", "git rebase -x regen main", "git -c core.pager=regen log", "git lg"])
      assert.deepEqual(line(`${other}; git lfs push`, { allow }), ["ask", false], other);
  });

  it("runs no check and no git of the draft's outside the sandbox by a family's grant", () => {
    const allow = ["@checks", "@git-local"];
    for (const command of ["npm test", "git commit -m a", "git status"]) {
      const args = { command, uncontained: true };
      const { decision, reasons, always } = project.check("execute_command", args, { mode: "draft", allow });
      assert.deepEqual([decision, always], ["ask", command === "git status" ? ["exact(git status)"] : []]);
      assert.match(reasons[0].because, /the draft's .* would run outside the sandbox/);
      assert.deepEqual(call("execute_command", args, { mode: "draft", allow: [`run(${command})`] }), ["allow", false]);
    }
  });

  it("decides as Default does what reaches the real files", () => {
    const checker = project.checker({ mode: "draft" });
    const changed = [{ kind: "write", path: project.path("a") }] as const;
    const actsAs = () => ({ tool: "write_file", args: { path: "a" } });
    for (const more of [{ changed }, { actsAs }]) {
      const { decision, inDraft } = checker.check({ tool: "mine", args: {}, ...more });
      assert.deepEqual([decision, inDraft], ["ask", undefined]);
    }
  });

  for (const [command, ...decisions] of [
    ["rm -r lib && sed -i s/a/b/ todo.txt", "contain", "contain", "allow"],
    ["git add -A && git commit -m a", "contain", "contain", "allow"],
    ["git reset --hard", "contain", "contain", "allow"],
    ["git reset --hard && cat todo.txt", "contain", "contain", "ask"],
    ["git rebase -x ./run main", "contain", "contain", "ask"],
    ["npm test", "contain", "contain", "ask"],
    ["npm test > /tmp/assent-no-such.log", "contain", "ask", "ask"],
    ["gh pr view | python3 x.py", "contain", "ask", "ask"],
    ["echo x >> .git/config", "contain", "ask", "ask"],
  ] as const)
    it(`gives ${decisions.join(", ")} for \`${command}\` with overlays, the portable sandbox and none`, () => {
      const options = { mode: "draft", allow: ["@forge-read", "@checks"] };
      assert.deepEqual(
        BACK_ENDS.map((backEnd) => project.command(command, { ...options, backEnd }).decision),
        decisions,
      );
    });
});

/** A copy of the project stands for the sandbox's mount. */
function drafted(project = new Project(), holdsAll = true) {
  const copy = new Folder(project.path("../copy"));
  cpSync(project.root, copy.root, { recursive: true, verbatimSymlinks: true });
  rmSync(copy.path(".env"));
  symlinkSync("/nowhere", copy.path(".env"));
  const draft: DraftView = {
    holdsAll,
    hasJobs: () => false,
    backEnd: "overlay",
    copies: [],
    hasTemporary: (path) => path === HOSTS,
    reach: (path) =>
      `${path}/`.startsWith(`${project.root}/`) && path !== project.path(".env")
        ? copy.root + path.slice(project.root.length)
        : path,
  };
  const decide = (command: string, options?: Options) =>
    project.command(command, { mode: "draft", draft, ...options }).decision;
  return { project, copy, draft, decide };
}

describe("the view of a draft", () => {
  it("follows the draft's links name by name", () => {
    const { project, copy, decide } = drafted();
    copy.write({ "new/a.txt": "" });
    symlinkSync(project.home.root, copy.path("new/out"));
    symlinkSync(project.path("new/out"), copy.path("absolute"));
    symlinkSync("../.env", copy.path("new/key"));
    rmSync(copy.path("away"));
    copy.write({ "away/diary.txt": "" });
    for (const command of [
      "cat new/out/diary.txt",
      "cat absolute/diary.txt",
      "cat new/k*",
      "cat .env",
      "grep -R a new",
    ])
      assert.equal(decide(command), "ask", command);
    for (const command of ["cat away/diary.txt", "cd new && cat a.txt; cat ../todo.txt", `cat ${HOSTS}/a`])
      assert.equal(decide(command), "allow", command);
  });

  it("sees its files, ignore files, patches and packages", () => {
    const { project, copy, decide } = drafted();
    copy.write({ "lib/a.pem": "", "node_modules/.bin/tsc": "", "a.patch": "--- a/b.key\n+++ b/b.key\n@@ -1 +1 @@\n" });
    assert.deepEqual([decide("rg a lib"), decide("npx tsc"), decide("git apply a.patch")], ["ask", "contain", "ask"]);
    copy.write({ ignored: "*.pem\n" });
    symlinkSync(project.path("ignored"), copy.path("lib/.ignore"));
    assert.equal(decide("rg a lib"), "allow");
    assert.equal(project.command("grep -r a lib").decision, "allow");
  });

  it("finds a secret in a search only where the command may run on the real one", () => {
    assert.deepEqual(
      [drafted().decide("grep -r a ."), drafted(undefined, false).decide("grep -r a .")],
      ["allow", "ask"],
    );
  });

  it("resolves results on the real files", () => {
    const { project, copy, draft } = drafted();
    rmSync(copy.path("away"));
    const changed = [{ kind: "write", path: project.path("away/a") }] as const;
    const { reasons } = project.checker({ mode: "draft", draft }).check({ tool: "apply_draft", args: {}, changed });
    assert.equal(reasons[0].because, "outside the workspace");
  });

  it("asks git only about the real repository", () => {
    const real = new Project();
    execFileSync("git", ["init", "-q"], { cwd: real.root });
    execFileSync("git", ["add", "todo.txt"], { cwd: real.root });
    const { copy, decide } = drafted(real);
    copy.write({ ".git/config": "[broken", "new/a": "", "inner/.git/index": "" });
    for (const folder of [".", "new", "inner"]) assert.equal(decide(`cd ${folder} && git diff`), "allow", folder);
  });

  it("decides by the mode that the run has changed to", () => {
    const { project, draft } = drafted();
    const given = (command: string, mode: string) => {
      const { decision, containable } = project.command(command, { mode, draft });
      return [decision, containable];
    };
    assert.deepEqual(given("git commit -m a", "default"), ["ask", true]);
    assert.deepEqual(given("echo a > b", "accept_edits"), ["allow", true]);
    assert.deepEqual(given("git lfs push", "bypass"), ["allow", false]);
    assert.deepEqual(given("rm todo.txt", "plan"), ["deny", false]);
  });
});

describe("a run's policy in Draft mode", () => {
  const write = { tool: "write_file", args: { path: "package.json" } };
  const start = () => {
    const { project, draft } = drafted();
    const policy = new RunPolicy(project.policy());
    policy.setMode("draft");
    return { policy, draft };
  };

  it("gives draft verdicts only while it has a draft that holds all", () => {
    const { policy, draft } = start();
    const decisions = [undefined, draft, { ...draft, holdsAll: false }, undefined].map((view) => {
      policy.useDraft(view);
      return policy.check(write, "draft").decision;
    });
    assert.deepEqual(decisions, ["ask", "contain", "ask", "ask"]);
  });

  it("keeps a subagent in the draft, unless its limit is never to ask", () => {
    const { policy } = start();
    const limits = ["default", "accept_edits", "bypass_permissions", "plan", "dont_ask"] as const;
    assert.deepEqual(
      limits.map((limit) => policy.modeWithin(limit)),
      ["draft", "draft", "draft", "plan", "dont_ask"],
    );
  });

  it("notes no script that changes in the draft", async () => {
    const { policy, draft } = start();
    policy.useDraft(draft);
    await noteScripts(policy.config, policy.check(write, "accept_edits"), undefined);
    assert.deepEqual(policy.config.changedScripts, []);
  });

  it("needs consent where a workspace file sets it", () => {
    const project = new Project();
    project.settings({ "assent.defaultMode": "draft" });
    assert.equal(project.policy().mode.current, "default");
    project.userSettings = { defaultMode: "draft" };
    assert.equal(project.policy().mode.current, "draft");
  });
});
