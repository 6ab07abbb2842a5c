import assert from "node:assert/strict";
import type { NetworkEffect } from "../../../src/policy/effects";
import { Project, type Options } from "../project";

// Only verdicts: none of these commands runs.
const DOWNLOAD = { kind: "fetch", host: "registry.example.com", family: "@packages" } as const;

/** Lines that stay in a draft's sandbox, each with what Approve always saves for it. */
const BROKERED: Record<string, string> = {
  "curl https://example.com | python3 -c 1": "fetch(example.com)",
  "curl -d a http://10.0.0.1/": "send(10.0.0.1)",
  "npm install && npm test": "@packages",
  "pnpm add -D left-pad": "@packages",
  yarn: "@packages",
  "npx cowsay": "@packages",
  "npx tsc": "@packages",
  "python3 -m pip install rich": "@packages",
  "uv run --with rich a.py": "@packages",
  "uvx ruff check": "@packages",
  "poetry add rich": "@packages",
  "cargo add serde": "@packages",
  "go mod tidy": "@packages",
  "gh pr view | python3 -c 1": "@forge-read",
  "bash -c 'gh pr list'": "@forge-read",
  "for n in $(cat todo.txt); do gh pr view $n; done": "@forge-read",
  'show() { gh run view "$1" --log; }; show "$(cat todo.txt)"': "@forge-read",
  "cat todo.txt | xargs gh pr view": "@forge-read",
  'gh pr merge "$(cat todo.txt)"': "run(gh pr merge *)",
  "timeout 5 docker ps": "run(docker ps *)",
  "docker logs $(cat todo.txt)": "run(docker logs *)",
  'echo "$(aws s3 ls)"': "run(aws s3 ls *)",
  "ssh example.com ls /var/log": "exact(ssh example.com ls /var/log)",
  "git fetch": "@forge-read",
  "git stash && git pull --rebase && npm test": "@forge-read",
  "git -c core.hooksPath=a pull --no-verify": "@forge-read",
  "git submodule update --init": "@forge-read",
  "git clone --depth 1 https://example.com/a.git": "fetch(example.com) @forge-read",
  "regen && git commit -am a && HUSKY=0 git push --no-verify -u origin main": "run(git push *)",
  "git push -f origin a": "exact(git push -f origin a)",
};

describe("what the sandbox asks of the host", () => {
  const project = new Project();
  const given = (command: string, options?: Options) => {
    const { decision, containable, asksLater } = project.command(command, { mode: "draft", ...options });
    return [decision, containable, asksLater];
  };

  for (const [command, grants] of Object.entries(BROKERED)) {
    it(`${command} needs ${grants}`, () => {
      const { always } = project.command(command, { mode: "draft" });
      assert.equal(always.join(" "), grants);
      assert.deepEqual(given(command), ["ask", true, true]);
      assert.deepEqual(given(command, { allow: always }), ["contain", true, undefined]);
    });
  }

  it("asks beforehand where anything else asks too", () => {
    const policies = [{ name: "commands", required_tools: ["execute_command"] }];
    for (const options of [{ ask: ["run(gh *)"] }, { ask: ["edit(a)"] }, { policies }, { approveAllTools: true }])
      assert.deepEqual(given("gh pr view > a", options), ["ask", true, undefined]);
    assert.deepEqual(given("gh pr view; cat .env"), ["ask", false, undefined]);
    assert.deepEqual(given("npm install", { deny: ["@packages"] }), ["deny", false, undefined]);
  });

  it("names no computed word in a grant", () => {
    const { always } = project.command('aws s3 "$(cat todo.txt)"', { mode: "draft" });
    assert.match(always.join(), /^exact\(/);
  });

  it("keeps to a rule for the command as it is written", () => {
    for (const command of ["git pull", "git push -u origin", "npm install", "python3 -m pip install"])
      assert.deepEqual(given(command, { allow: [`run(${command} *)`] }), ["contain", true, undefined], command);
    assert.deepEqual(given("npx tsc", { allow: ["@checks"] }), ["ask", true, true]);
  });

  it("grants no install on the host by @packages", () => {
    const allow = ["@packages"];
    assert.deepEqual(project.command("npm install", { allow }).always, ["run(npm install *)"]);
    assert.equal(project.command("npm install", { allow, sandbox: "contain" }).decision, "ask");
    for (const args of [{ command: "npm install", uncontained: true }, { command: "npm install; git lfs pull" }])
      assert.ok(project.check("execute_command", args, { mode: "draft", allow }).always.includes("run(npm install *)"));
  });

  it("serves unknown code with contain, but not in Plan or Don't Ask", () => {
    const contain = { mode: "default", sandbox: "contain", platform: "linux" } as const;
    for (const [command, rule] of [
      ["gh pr view", "@forge-read"],
      ["curl https://example.com", "fetch(example.com)"],
    ]) {
      const [piped, allow] = [`${command} | python3 -c 1`, [rule]];
      assert.deepEqual(given(command, contain), ["ask", false, undefined]);
      assert.deepEqual(given(piped, contain), ["ask", true, true]);
      assert.deepEqual(project.command(piped, contain).always, allow);
      assert.deepEqual(given(piped, { ...contain, allow }), ["contain", true, undefined]);
      assert.deepEqual(given(piped, { ...contain, sandbox: "preview" }), ["ask", true, undefined]);
      for (const mode of ["plan", "dont_ask"]) assert.equal(given(piped, { ...contain, mode, allow })[0], "deny");
    }
  });
});

describe("a connection that the proxy saw", () => {
  const project = new Project();
  const judge = (effect: NetworkEffect, options?: Options) =>
    project.checker({ mode: "draft", ...options }).check({ tool: "connect", args: {}, observed: [effect] });
  const allow = ["@packages"];

  it("is a download that @packages covers, also from the user's own mirror", () => {
    for (const host of [DOWNLOAD.host, "localhost:4873"]) {
      const { always, reasons } = judge({ ...DOWNLOAD, host });
      assert.deepEqual([always, reasons[0].action], [allow, `downloads packages from ${host}`]);
      assert.equal(judge({ ...DOWNLOAD, host }, { allow }).decision, "allow");
    }
  });

  it("meets restrictions on its host and on the family", () => {
    for (const list of ["ask", "deny"])
      for (const rule of ["@packages", "fetch(example.com)"])
        assert.equal(judge(DOWNLOAD, { allow, [list]: [rule] }).decision, list);
  });

  it("is otherwise decided by its host, which is never the sandbox's own", () => {
    for (const host of [DOWNLOAD.host, "localhost:5432"])
      for (const kind of ["fetch", "send"] as const)
        assert.deepEqual(judge({ kind, host }, { allow }).always, [`${kind}(${host})`]);
  });
});
