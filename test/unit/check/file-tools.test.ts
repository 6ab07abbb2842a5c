import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { createChecker } from "../../../src/check/checker";
import { Project, type Options } from "../project";

describe("deciding file and web tools", () => {
  const project = new Project({ "app/(shop)/[id]/page.js": "", "api/creds.json": "", "odd\nname/x.txt": "" });
  const edits = { mode: "accept_edits" };
  const rows: [string, string, string, Options?][] = [
    ["allow", "read_file", "lib/main.js"],
    ["allow", "read_file", ".env.example"],
    ["allow", "read_file", "/usr/include/stdio.h"],
    ["allow", "list_files", "."],
    ["ask", "read_file", "/usr/local/etc/app.conf"],
    ["ask", "read_file", ".env"],
    ["ask", "read_file", ".ENV.local"],
    ["ask", "read_file", "alias"],
    ["ask", "read_file", "away/diary.txt"],
    ["ask", "read_file", "~/diary.txt"],
    ["ask", "read_file", "/proc/self/environ", { allow: ["read(/**)"] }],
    ["ask", "read_file", ".env", { allow: ["read(**)", "read_file"] }],
    ["ask", "read_file", "~/.assent/workspaces/x/choices.json", { allow: ["read(~/**)"] }],
    ["allow", "read_file", ".env", { allow: ["read(.env)"] }],
    ["allow", "read_file", "~/.ssh/id_rsa", { allow: ["read(~/.ssh/**)"] }],
    ["ask", "read_file", "away/diary.txt", { allow: ["read(away/**)"] }],
    ["ask", "write_file", "lib/new.js"],
    ["allow", "write_file", "lib/new.js", edits],
    ["allow", "write_file", "lib/new.js", { allow: ["edit(lib/)"] }],
    ["allow", "write_file", "lib/new.js", { allow: ["acp_create_file"] }],
    ["ask", "write_file", "lib/deep/new.js", { allow: ["edit(*.js)", "edit(lib/*)"] }],
    ["ask", "write_file", "away/new.txt", edits],
    ["ask", "write_file", ".env", { ...edits, allow: ["edit(.env)"] }],
    ["ask", "write_file", ".VSCode/tasks.json", { ...edits, allow: ["edit(**)", "write_file"] }],
    ["ask", "write_file", "lib/../.git/hooks/pre-push", edits],
    ["ask", "write_file", ".github/workflows/ci.yml", edits],
    ["ask", "write_file", "team.code-workspace", edits],
    ["ask", "delete_file", "todo.txt", { ...edits, allow: ["edit(**)"] }],
    ["deny", "write_file", "lib/new.js", { mode: "plan", allow: ["edit(**)"] }],
    ["deny", "write_file", "lib/new.js", { mode: "dont-ask" }],
    ["allow", "write_file", ".git/config", { mode: "bypass" }],
    ["deny", "read_file", "./.env", { mode: "bypass", deny: ["read(.env)"] }],
    ["deny", "write_file", ".env", { deny: ["read(.env)"] }],
    ["deny", "read_file", "alias", { deny: ["read(.env)"] }],
    ["deny", "read_file", "api/creds.json", { allow: ["read(**)"], deny: ["read(**/creds.json)"] }],
    ["deny", "read_file", "api/creds.json", { deny: ["read(CREDS.json)"] }],
    ["deny", "read_file", "vault/memo.txt", { deny: ["read(vault)"] }],
    ["deny", "read_file", "~/diary.txt", { deny: ["read(away/**)"] }],
    ["deny", "delete_file", "vault/memo.txt", { deny: ["edit(vault/**)"] }],
    ["deny", "read_file", "app/(shop)/[id]/page.js", { deny: ["read(app/(shop)/[id]/*.js)"] }],
    ["deny", "read_file", "lib/main.js", { deny: ["read(*.[jt]s)"] }],
    ["deny", "read_file", "odd\nname/x.txt", { deny: ["read(*.txt)"] }],
    ["deny", "read_file", "a\0b", { mode: "bypass" }],
    ["ask", "read_file", "lib/main.js", { ask: ["read(lib/**)"], allow: ["read(**)"] }],
  ];
  for (const [expected, tool, path, options] of rows) {
    it(`${expected}: ${tool} ${JSON.stringify(path)} ${JSON.stringify(options ?? {})}`, () => {
      assert.equal(project.check(tool, { path }, options).decision, expected);
    });
  }

  it("does not let a copy or a move carry a secret away", () => {
    for (const tool of ["copy_file", "move_file"]) {
      assert.equal(project.check(tool, { src: ".env", dst: "x.txt" }, edits).decision, "ask");
      assert.equal(project.check(tool, { src: ".env", dst: "x.txt" }, { deny: ["read(.env)"] }).decision, "deny");
    }
  });

  it("judges a write through a dangling link by where it leads", () => {
    symlinkSync(project.home.path("not-yet.txt"), project.path("dangling"));
    assert.equal(project.check("write_file", { path: "dangling" }, edits).reasons[0]?.action, "creates ~/not-yet.txt");
  });

  it("names the rule and its file", () => {
    const deny = [{ rule: "read(vault/**)", source: "team.json" }];
    const [reason] = project.check("read_file", { path: "vault/memo.txt" }, { deny }).reasons;
    assert.deepEqual(
      [reason?.action, reason?.rule, reason?.source],
      ["reads vault/memo.txt", ...Object.values(deny[0]!)],
    );
  });

  it("skips a bad allow rule, and refuses a bad deny rule", () => {
    assert.equal(project.checker({ allow: ["raed(x)", "edit(lib/**)"] }).skipped.length, 1);
    assert.throws(() => project.checker({ deny: ["run(git 'push)"] }), /quote is not closed/);
  });

  describe("Approve always", () => {
    const offers: [string, Record<string, string>, string[]][] = [
      ["write_file", { path: "lib/new.js" }, ["edit(lib/**)"]],
      ["write_file", { path: "todo.txt" }, ["edit(todo.txt)"]],
      ["write_file", { path: "app/(shop)/[id]/page.js" }, ["edit(app/(shop)/[id]/**)"]],
      ["write_file", { path: "*" }, []],
      ["write_file", { path: "~/notes/b.md" }, ["edit(~/notes/**)"]],
      ["write_file", { path: ".vscode/settings.json" }, []],
      ["read_file", { path: "~/diary.txt" }, ["read(~/diary.txt)"]],
      ["read_file", { path: "~/.ssh/id_rsa" }, ["read(~/.ssh/id_rsa)"]],
      ["delete_file", { path: "lib/main.js" }, ["delete(lib/main.js)"]],
      ["web_fetch", { url: "https://user@Example.com./a" }, ["fetch(example.com)"]],
      ["web_fetch", { url: "http://localhost:3000/" }, ["fetch(localhost:3000)"]],
      ["jira_comment", {}, ["jira_comment"]],
    ];
    for (const [tool, args, always] of offers) {
      it(`${tool} ${JSON.stringify(args)} offers ${always.join() || "nothing"}`, () => {
        assert.deepEqual(project.check(tool, args).always, always);
        assert.equal(project.check(tool, args, { allow: always }).decision, always.length ? "allow" : "ask");
      });
    }
  });

  describe("with several workspace folders", () => {
    const roots = [project.path("lib"), project.path("api")];

    it("treats each as the workspace", () => {
      assert.equal(project.check("write_file", { path: "../api/x.js" }, { roots, ...edits }).decision, "allow");
    });

    it("keeps a grant to the folder that it was made for", () => {
      const allow = project.check("write_file", { path: "../api/src/x.js" }, { roots }).grants;
      assert.equal(project.check("write_file", { path: "../api/src/y.js" }, { roots, allow }).decision, "allow");
      assert.equal(project.check("write_file", { path: "src/y.js" }, { roots, allow }).decision, "ask");
    });
  });

  describe("on Windows", () => {
    const decide = (tool: string, path: string, options: Options) =>
      createChecker({ roots: ["e:\\proj"], home: "C:\\Users\\me", platform: "win32", ...options }).check({
        tool,
        args: { path },
      }).decision;

    it("takes another drive for outside, and ignores case", () => {
      assert.equal(decide("write_file", "F:\\scratch\\x.txt", edits), "ask");
      assert.equal(decide("write_file", "E:\\PROJ\\src\\x.txt", edits), "allow");
    });

    it("reads a rule in each spelling of a drive", () => {
      for (const glob of ["D:/Vault/**", "d:\\vault\\**", "//d/Vault/**"]) {
        assert.equal(decide("read_file", "D:\\Vault\\memo.txt", { deny: [`read(${glob})`] }), "deny", glob);
      }
    });

    it("sees through streams, trailing dots and the long-path prefix", () => {
      for (const path of [".env::$DATA", ".env. ", "\\\\?\\E:\\proj\\.env"]) {
        assert.equal(decide("read_file", path, { deny: ["read(./.env)"] }), "deny", path);
      }
    });

    it("does not touch a network share", () => {
      assert.equal(decide("read_file", "\\\\server\\share\\x", { mode: "bypass" }), "deny");
    });
  });

  for (const [variable, credentials, settings] of [
    ["CODEX_HOME", "auth.json", "hooks.json"],
    ["COPILOT_HOME", "config.json", "hooks/assent.json"],
    ["CLAUDE_CONFIG_DIR", ".credentials.json", "settings.json"],
    ["XDG_CONFIG_HOME", "gh/hosts.yml", "opencode/plugins/a.js"],
  ] as const) {
    it(`guards what ${variable} has moved`, () => {
      const moved = new Project({ [`agent/${credentials}`]: "token" });
      const decisions = () =>
        [
          moved.check("write_file", { path: `agent/${settings}` }, edits),
          moved.check("read_file", { path: `agent/${credentials}` }),
          moved.command("grep -r token agent"),
          moved.check("read_file", { path: `agent/${settings}` }),
          moved.check("write_file", { path: "lib/a.js" }, edits),
        ].map(({ decision }) => decision);
      const before = process.env[variable];
      assert.equal(decisions()[0], "allow");
      process.env[variable] = moved.path("agent");
      try {
        assert.deepEqual(decisions(), ["ask", "ask", "ask", "allow", "allow"]);
      } finally {
        if (before === undefined) delete process.env[variable];
        else process.env[variable] = before;
      }
    });
  }

  it("knows that /tmp is /private/tmp on macOS", () => {
    const options = { platform: "darwin", allow: ["read(/tmp/logs/**)"] } as const;
    assert.equal(project.check("read_file", { path: "/private/tmp/logs/a" }, options).decision, "allow");
  });
});
