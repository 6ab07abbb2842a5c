import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import fc from "fast-check";
import { Project, type Options } from "../project";
import { lines } from "../shell/generated-lines";

const SCRATCH = "/tmp/assent-no-such-scratch";
const HOSTS = mkdtempSync("/tmp/assent-hosts-");
process.once("exit", () => rmSync(HOSTS, { recursive: true }));
const list = (text: string) => text.trim().split(/\n\s*/);

const CONTAINED = list(`
  npm test
  regen all > out.txt && rm todo.txt
  python3 -c 'print(1)'
  eval "$(cat todo.txt)"
  npx tsc --noEmit
  cd lib && npx tsc
  uv run pytest
  git log --oneline | regen
  git branch --list; git remote -v; git stash list; git config user.name; regen
  git apply fix.patch
  regen list --state open
  regen /api/users
  /usr/bin/regen /usr/share/dict
  terraform validate
  regen > ${SCRATCH} 2>&1; tail ${SCRATCH}
  echo 'print(1)' > ${SCRATCH}.py && python3 ${SCRATCH}.py
  rm -rf ${SCRATCH}; mkdir ${SCRATCH} && regen > ${SCRATCH}/a && cat ${SCRATCH}/a
  cc a.c -o ${SCRATCH} && ${SCRATCH}
  node lib/main.js & sleep 1; curl localhost:3000; kill $!
  regen > ${SCRATCH}
  regen < ${SCRATCH}
  python3 ${SCRATCH}.py
  regen a & regen b & wait`);

const ON_THE_HOST = list(`
  curl localhost:3000
  regen localhost http://localhost:3000/
  node lib/main.js & curl ftp://example.com
  curl "$(cat todo.txt)"
  echo a > /dev/tcp/example.com/80
  DATABASE_URL=postgres://db.example.com/a regen
  npm install
  npm i left-pad
  yarn
  npm view left-pad
  npx cowsay
  npx tsc@5
  pnpm dlx tsc
  uvx ruff check
  uv run --with rich a.py
  python3 -m pip install rich
  go mod tidy
  cargo install ripgrep
  npm run deploy
  make docker-up
  bash tools/publish.sh
  tools/deploy.sh
  vercel
  gh pr checkout 3
  git push
  git add .
  git commit -m a
  git branch topic
  git stash
  git config user.name a
  git remote add a b
  git reflog expire --all
  git apply --index fix.patch
  echo a > .git/info/exclude
  docker login
  kill 12
  ps aux
  node lib/main.js &
  sudo regen
  systemctl restart a
  xdg-open README.md
  timeout 5 env A=b git commit
  bash -c 'docker login'
  flock a.lock git push
  wrap git push
  regen ~/diary.txt
  regen away/diary.txt
  ~/bin/regen
  cd .. && regen
  regen > ../out.txt
  regen < ${HOSTS}/a
  regen .env
  regen "$API_TOKEN"`);

describe("the contain verdict", () => {
  const project = new Project({ "node_modules/.bin/tsc": "" });
  const judge = (command: string, options?: Options) =>
    project.command(command, { sandbox: "contain", platform: "linux", ...options });

  for (const command of CONTAINED) {
    it(`contains ${command}`, () => {
      for (const mode of ["default", "accept_edits", "plan", "dont_ask"]) {
        const { decision, containable, always, reasons } = judge(command, { mode });
        assert.deepEqual([decision, containable, always], ["contain", true, []], mode);
        assert.match(reasons[0].because, /sandbox/);
      }
    });
  }

  for (const command of ON_THE_HOST) {
    it(`leaves ${command} to the host, also in an opaque line`, () => {
      const line = `eval "$(cat todo.txt)"\n${command}`;
      assert.deepEqual([judge(line).decision, judge(command).containable], ["ask", false]);
      assert.equal(judge(line, { mode: "plan" }).decision, "deny");
    });
  }

  it("asks about a line that is understood, and offers to preview it", () => {
    for (const command of ["sed -i s/a/b/ todo.txt", "rm todo.txt"]) {
      assert.deepEqual([judge(command).decision, judge(command).containable], ["ask", true]);
    }
  });

  it("comes after every restriction", () => {
    const policies = [{ name: "commands", required_tools: ["execute_command"] }];
    for (const options of [{ ask: ["run(regen *)"] }, { ask: ["edit(a)"] }, { policies }, { approveAllTools: true }]) {
      assert.equal(judge("regen > a", options).decision, "ask");
      for (const mode of ["plan", "dont_ask"]) assert.equal(judge("regen > a", { ...options, mode }).decision, "deny");
    }
    for (const options of [{ deny: ["run(regen *)"] }, { refusesCritical: true }]) {
      assert.deepEqual([judge("regen", options).decision, judge("regen", options).containable], ["deny", false]);
    }
    assert.equal(judge("regen > .vscode/tasks.json").decision, "ask");
    assert.equal(judge("regen .env > a", { allow: ["read(.env)"] }).decision, "ask");
  });

  it("contains granted code only where the line would still be stopped", () => {
    const allow = ["@checks"];
    assert.equal(judge("npm test", { allow }).decision, "allow");
    assert.equal(judge("npm test > a", { allow }).decision, "contain");
    assert.equal(judge("npm test", { allow, mode: "plan" }).decision, "contain");
  });

  it("heeds the call's arguments", () => {
    const check = (tool: string, args: Record<string, unknown>) => {
      const { decision, containable } = project.check(tool, args, { sandbox: "contain", platform: "linux" });
      return [decision, containable];
    };
    assert.deepEqual(check("execute_code", { code: "1" }), ["contain", true]);
    assert.deepEqual(check("execute_code", { code: "1", uncontained: true }), ["ask", true]);
    assert.deepEqual(check("execute_command", { command: "regen", uncontained: true }), ["ask", true]);
    assert.deepEqual(check("execute_command", { command: "regen", background: true }), ["contain", true]);
    assert.deepEqual(check("execute_command", { command: "rm a", background: true }), ["ask", false]);
    assert.deepEqual(check("execute_command", { command: "regen", cwd: ".." }), ["ask", false]);
    assert.deepEqual(check("delete_file", { path: "lib" }), ["ask", false]);
  });

  it("follows the run's jobs and temporary files into the sandbox", () => {
    const draft = {
      holdsAll: false,
      hasJobs: () => true,
      backEnd: "overlay" as const,
      copies: [],
      hasTemporary: (path: string) => path === SCRATCH,
      reach: String,
    };
    const given = (command: string, options?: Options) => {
      const { decision, containable } = judge(command, { draft, ...options });
      return [decision, containable];
    };
    for (const command of ["curl localhost:3000", "regen http://127.0.0.1:80/", `tail ${SCRATCH}/a`, `rm ${SCRATCH}`]) {
      assert.deepEqual(given(command), ["contain", true], command);
      assert.deepEqual(given(command, { sandbox: "preview" }), ["ask", false], command);
    }
    assert.deepEqual(given("curl localhost:3000", { ask: ["fetch(localhost:3000)"] }), ["ask", true]);
    for (const command of ["curl localhost:3000 example.com", `cat ${SCRATCH}-other`, "git commit -m a"])
      assert.deepEqual(given(command), ["ask", false], command);
    assert.deepEqual(given("rm todo.txt", { mode: "draft" }), ["ask", true]);
  });

  it("leaves a preview only what it can finish", () => {
    for (const args of [{ command: `regen > ${SCRATCH}` }, { command: "regen", background: true }])
      assert.equal(project.check("execute_command", args, { sandbox: "preview" }).containable, false);
  });

  it("needs its setting, and a sandbox", () => {
    const given = (options: Options) => [judge("regen", options).decision, judge("regen", options).containable];
    assert.deepEqual(given({ sandbox: "off" }), ["ask", undefined]);
    assert.deepEqual(given({ sandbox: "preview" }), ["ask", true]);
    assert.deepEqual(given({ platform: "darwin" }), ["contain", true]);
    assert.deepEqual(given({ backEnd: "none" }), ["ask", false]);
    assert.throws(() => given({ backEnd: "seatbelt" as never }), /overlay, portable, none/);
    assert.throws(() => given({ sandbox: "on" as never }), /off, preview, contain/);
  });

  it("is not for a line that a plain copy cannot serve", () => {
    for (const line of [
      `regen ${project.path("lib")}`,
      "regen > /tmp/assent-no-such.log; cat /tmp/assent-no-such.log",
      "gh pr view | regen",
    ])
      assert.deepEqual(
        (["overlay", "portable"] as const).map((backEnd) => judge(line, { backEnd, allow: ["@forge-read"] }).decision),
        ["contain", "ask"],
        line,
      );
  });

  it("never replaces an allow, a rule or a policy", () => {
    const rules = fc.subarray(["run(git *)", "run(./planted *)", "read(lib/**)", "edit(**)", "@checks", "bash"], {
      maxLength: 1,
    });
    const policy = fc.record({
      mode: fc.constantFrom("default", "accept_edits", "plan", "dont_ask", "bypass"),
      allow: rules,
      ask: rules,
      deny: rules,
      policies: fc.constantFrom([], [], [{ name: "commands", required_tools: ["execute_command"] }]),
    });
    let contained = 0;
    const property = fc.property(lines(), policy, (command, options) => {
      const [before, after] = [judge(command, { ...options, sandbox: "off" }), judge(command, options)];
      if (after.decision !== "contain" && !after.asksLater) return assert.deepEqual(after.reasons, before.reasons);
      contained++;
      assert.notEqual(before.decision, "allow");
      const { reasons } = judge(command, { ...options, sandbox: "off", mode: "default" });
      assert.ok(reasons.every(({ decision, rule, needsPerson }) => decision === "allow" || !(rule || needsPerson)));
    });
    fc.assert(property, { seed: 7, numRuns: 1000 });
    assert.ok(contained > 20, `only ${contained} lines were contained`);
  });
});
