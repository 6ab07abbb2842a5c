import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import type { ToolCall } from "../../../src/policy/effects";
import { usualRisk } from "../../../src/policy/risk";
import { explain } from "../../../src/policy/verdict";
import { Project, type Options } from "../project";

// Only verdicts: nothing here runs or connects to anything.
const sh = (command: string, cwd?: string): ToolCall => ({ tool: "execute_command", args: { command, cwd } });
const on = (tool: string, path: string): ToolCall => ({ tool, args: { path } });
const custom = (tool: string, traits: ToolCall["traits"] = {}): ToolCall => ({ tool, args: {}, traits });
const FETCH = { tool: "web_fetch", args: { url: "https://example.com/" } };
const PATCH = {
  tool: "apply_patch",
  args: { patch: "*** Begin Patch\n*** Update File: todo.txt\n@@\n-one\n+1\n*** End Patch" },
};
const SAVE = { ...custom("Save"), actsAs: () => on("write_file", "a") };
const policy = (...required_tools: string[]): Options => ({ policies: [{ name: "P", required_tools }] });
const apps = (...required_apps: string[]): Options => ({ policies: [{ name: "P", required_apps }] });

describe("deciding", () => {
  const project = new Project({ "settings/tasks.json": "", "private/a": "" });
  symlinkSync("settings", project.path(".vscode"));
  symlinkSync("private", project.path(".aws"));
  symlinkSync("package.json", project.path("manifest"));
  const check = (call: ToolCall, options?: Options) => project.checker(options).check(call);
  const changed = { changedScripts: [project.path("package.json")] };
  const checks = { allow: ["@checks", "@git-local"], mode: "accept_edits" };

  const decisions: [string, ToolCall, Options, string][] = [
    ["a granted fetch in plan mode", FETCH, { mode: "plan", allow: ["fetch(example.com)"] }, "allow"],
    ["an edit in a presentation", on("write_file", "a"), { refusesCritical: true }, "ask"],
    ["a command in a presentation", sh("regen"), { refusesCritical: true, mode: "bypass" }, "deny"],
    ["data for a private host", sh("curl -d a http://localhost:3000/"), { allow: ["execute_command"] }, "ask"],
    ["a fetch by a command, up to high", sh("curl https://example.com"), { approveLevel: "high" }, "ask"],
    ["a tool that no risk is set for", custom("jira"), { approveLevel: "high", risks: [["b", "critical"]] }, "allow"],
    ["an edit with a lowered risk", on("write_file", "a"), { approveLevel: "low", risks: [["*", "low"]] }, "allow"],
    ["a harmless tool, with all gated", custom("a", { harmless: true }), { approveAllTools: true }, "ask"],
    [
      "a question, with all gated",
      custom("a", { harmless: true, asksItself: true }),
      { approveAllTools: true },
      "allow",
    ],
    ["pwd, with all gated", sh("pwd"), { approveAllTools: true }, "ask"],
    ["a granted read, with all gated", sh("cat todo.txt"), { approveAllTools: true, allow: ["read(*)"] }, "allow"],
    ["a granted program, with all gated", sh("pwd; regen"), { approveAllTools: true, allow: ["run(regen)"] }, "allow"],
    ["a write behind a protected link", on("write_file", "settings/tasks.json"), checks, "ask"],
    ["a read behind a secret link", on("read_file", "private/a"), {}, "ask"],
    ["the same, with a rule for that file", on("read_file", "private/a"), { allow: ["read(private/a)"] }, "allow"],
    ["an exact line that reads outside", sh("cat ~/diary.txt"), { allow: ["exact(cat ~/diary.txt)"] }, "allow"],
    ["a read behind a protected link", on("read_file", "settings/tasks.json"), {}, "allow"],
    ["a write beside those links", on("write_file", "a"), checks, "allow"],
    ["a check after a script changed", sh("npm test"), { ...checks, ...changed }, "ask"],
    ["git after a script changed", sh("git add lib"), { ...checks, ...changed }, "allow"],
    ["that very check", sh("npm test"), { allow: ["@checks", "exact(npm test)"], ...changed }, "allow"],
    ["a check that its line redefines", sh("echo a > package.json; npm test"), checks, "ask"],
    ["the same through a link", sh("echo a > manifest; npm test"), checks, "ask"],
    ["the same in a task folder", sh("echo a > mise-tasks/test; npm test"), checks, "ask"],
    ["a check beside another write", sh("cat package.json > a; npm test"), checks, "allow"],
  ];
  for (const [name, call, options, expected] of decisions)
    it(`${expected}: ${name}`, () => assert.equal(check(call, options).decision, expected));

  const policies: [string, ToolCall, Options, boolean][] = [
    ["ls as list_files", sh("ls lib"), policy("list_files"), true],
    ["ls as read_file", sh("ls lib"), policy("read_file"), false],
    ["a search as grep", sh("grep -r a lib"), policy("grep"), true],
    ["a patch as write_file", PATCH, policy("write_file"), true],
    ["a patch as read_file", PATCH, policy("read_file"), false],
    ["edit_file as write_file", on("edit_file", "todo.txt"), policy("write_file"), false],
    ["a tool by its own name", SAVE, policy("save"), true],
    ["a tool by what it acts as", SAVE, policy("write_file"), true],
    ["one of two apps", custom("pay", { app: "Bank" }), apps("mail", "BANK"), true],
    ["another app", custom("pay", { app: "shop" }), apps("bank"), false],
    ["an app, by a policy on tools", custom("pay", { app: "shop" }), policy("other"), false],
    ["a tool of no app", custom("pay"), apps("b*"), false],
    ["a question to the person", custom("ask", { harmless: true, asksItself: true }), policy("*"), false],
  ];
  for (const [name, call, options, asks] of policies) {
    it(`an approval policy ${asks ? "catches" : "leaves"} ${name}`, () => {
      assert.equal(check(call, { ...options, allow: ["*"] }).decision, asks ? "ask" : "allow");
    });
  }

  const reasons: [ToolCall, Options, string][] = [
    [FETCH, { approveAllTools: true }, "sends a request to example.com (no rule allows it)"],
    [sh("curl -d a https://example.com"), {}, "sends data to example.com (no rule allows it)"],
    [sh("git push origin a --force"), {}, "runs git push --force (no rule allows it)"],
    [sh("mocha --require ./local test"), {}, "runs mocha --require ./local (no rule allows it)"],
    [sh("npm install a"), {}, "runs npm install a (no rule allows it)"],
    [sh("rm -r lib"), {}, "deletes lib/ (2 files) (no rule allows it)"],
    [on("grep", "."), {}, "reads the workspace folder (a workspace read)"],
    [on("list_files", "lib"), {}, "lists lib/ (a workspace read)"],
    [on("read_file", "/usr/share/a"), {}, "reads /usr/share/a (installed software)"],
    [on("write_file", "a"), { mode: "accept_edits" }, "creates a (accept-edits mode)"],
    [custom("jira"), { approveLevel: "high" }, "uses the tool jira (approve_level is high)"],
    [custom("jira", { harmless: true }), {}, "uses the tool jira (a harmless tool)"],
    [on("read_file", ".env"), policy("read_file"), "reads .env (a secret file, and policy “P”)"],
    [on("read_file", ".env"), { ...policy("read_file"), allow: ["read(.env)"] }, "reads .env (policy “P”)"],
    [sh("npm test"), { ...checks, ...changed }, "runs npm test (the agent changed package.json unreviewed)"],
  ];
  for (const [call, options, expected] of reasons)
    it(`says: ${expected}`, () => assert.deepEqual(check(call, options).reasons.map(explain), [expected]));

  it("knows the most that a tool usually risks", () => {
    const tools = ["Read_File", "acp_edit_file", "execute_command", "jira_*"];
    assert.deepEqual(tools.map(usualRisk), ["medium", "high", "critical", "critical"]);
  });

  describe("Approve always", () => {
    const saved: [ToolCall, string[]][] = [
      [sh("npm test"), ["@checks"]],
      [sh("regen"), ["run(regen)"]],
      [sh("npm install a"), ["run(npm install a *)"]],
      [sh("MODE=a regen sync"), ["run(MODE=a regen sync *)"]],
      [sh("DB_PASS=abc regen sync"), ["run(DB_PASS=* regen sync *)"]],
      [sh("DB=postgres://me:abc@db/a regen sync"), ["run(DB=* regen sync *)"]],
      [sh("'./my tool' sync"), ["run('./my tool' sync *)"]],
      [sh("regen sync --force"), ["exact(regen sync --force)"]],
      [sh("node -e 1\n"), ["exact(node -e 1)"]],
      [sh("'./a\tb' sync"), ["exact('./a\tb' sync)"]],
      [sh("rm todo.txt"), ["exact(rm todo.txt)"]],
      [on("delete_file", "todo.txt"), ["delete(todo.txt)"]],
      [on("write_file", "./~/a"), ["edit(./~/**)"]],
    ];
    for (const [call, always] of saved)
      it(`saves ${always.join()}`, () => assert.deepEqual(check(call).always, always));

    it("ties a folder's grant to it only where there are several", () => {
      const grants = (...roots: string[]) => check(on("write_file", "lib/a"), { roots }).grants;
      const grant = { rule: "edit(lib/**)", scope: "workspace" };
      assert.deepEqual(grants(project.root), [grant]);
      assert.deepEqual(grants(project.root, project.home.path("notes")), [{ ...grant, root: project.root }]);
    });
  });

  describe("containing", () => {
    const NEW = "/tmp/assent-no-such-scratch";
    const options = { sandbox: "contain", platform: "linux" } as const;
    const lines: [string, string][] = [
      ["cat .git/HEAD | regen", "contain"],
      [`regen > ${NEW}; rm ${NEW}`, "contain"],
      [`regen > ${NEW}; cat ${NEW}; regen > ${NEW}.2; cat ${NEW}.2`, "contain"],
      [`regen > ${NEW}; cat ${NEW} ~/diary.txt`, "ask"],
      [`regen > ${NEW}/a; ls /tmp`, "ask"],
      [`mkdir ${NEW}; regen > ${NEW}/a; ls ${NEW}`, "contain"],
      ["regen > /opt/no-such-file; cat /opt/no-such-file", "ask"],
      ["regen > ~/diary.txt; cat ~/diary.txt", "ask"],
      ["regen /usr/share ~/diary.txt", "ask"],
      ["regen & curl localhost:3000 https://example.com", "ask"],
      ["sleep 1 & curl localhost:3000 | regen", "ask"],
      ["regen http://localhost:3000/ & wait", "ask"],
    ];
    for (const [line, expected] of lines)
      it(`${expected}: ${line}`, () => assert.equal(check(sh(line), options).decision, expected));

    it("previews a line only if it uses each file that it makes in /tmp", () => {
      const previews = (line: string) => check(sh(line), { ...options, sandbox: "preview" }).containable;
      assert.equal(previews(`regen > ${NEW}; cat ${NEW}; regen > ${NEW}.2; cat ${NEW}.2`), true);
      assert.equal(previews(`regen > ${NEW}; cat ${NEW}; regen > ${NEW}.2`), false);
      assert.equal(previews(`regen > ${NEW}; regen > ${NEW}.2; cat ${NEW}`), false);
    });

    it("needs the line to start in a workspace folder, which may be any of them", () => {
      const notes = project.home.path("notes");
      assert.equal(check(sh("'open", notes), options).decision, "ask");
      assert.equal(check(sh("regen", notes), { ...options, roots: [project.root, notes] }).decision, "contain");
    });

    it("works in a workspace that was opened through a link", () => {
      const link = project.home.path("linked");
      symlinkSync(project.root, link);
      assert.equal(check(sh("regen > a"), { ...options, roots: [link] }).decision, "contain");
    });
  });
});
