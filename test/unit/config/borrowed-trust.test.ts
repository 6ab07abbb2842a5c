import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import path from "node:path";
import { LiveConfig } from "../../../src/config/live-config";
import { saveGrants } from "../../../src/config/save-grants";
import { eventually } from "../../support/eventually";
import { Project } from "../project";

const SETTINGS = ".vscode/settings.json";
const allowed = (policy: LiveConfig) => {
  policy.refresh();
  return policy.entries.filter(({ setting }) => setting === "allow").map(({ value }) => value);
};

describe("what a repository cannot borrow", () => {
  it("another project's personal grants, by listing it in a workspace file", async () => {
    const [mine, clone] = [new Project(), new Project({ "x.code-workspace": "{}" })];
    const own = mine.policy();
    await saveGrants(own, [{ rule: "write_file", scope: "personal" }]);
    const settings = { ...own.location.settings, workspaceFile: clone.path("x.code-workspace") };
    assert.deepEqual(allowed(own), ["write_file"]);
    assert.deepEqual(allowed(new LiveConfig({ ...own.location, roots: [mine.root, clone.root], settings })), []);
  });

  it("another folder's rules", () => {
    const [one, other] = [new Project(), new Project()];
    const allow = ["write_file", "exact(make)"].map((rule) => ({ rule, root: other.root }));
    const options = { roots: [one.root, other.root], allow };
    assert.equal(one.check("write_file", { path: other.path("a") }, options).decision, "allow");
    assert.equal(one.check("write_file", { path: "a" }, options).decision, "ask");
    assert.equal(one.command("make", options).decision, "ask");
  });

  it("a looser mode than the one that the user chose", async () => {
    const project = new Project();
    project.policy().mode.set("plan");
    await eventually(() => assert.equal(project.policy().mode.current, "plan"));
    project.settings({ "assent.defaultMode": "dont_ask" });
    assert.equal(project.policy().mode.current, "plan");
  });

  it("the user's typing, when an editor saves another branch's text", async () => {
    const text = '{ "assent.allow": ["*"] }';
    const project = new Project({ [SETTINGS]: text });
    const policy = project.policy();
    project.settings({});
    policy.refresh();
    await policy.consent.acceptTyped(project.path(SETTINGS), text);
    project.write({ [SETTINGS]: text });
    assert.deepEqual(allowed(policy), []);
  });

  it("the consent to a rule that the user removed", async () => {
    const project = new Project();
    const policy = project.policy();
    await saveGrants(policy, [{ rule: "edit(lib/**)", scope: "workspace" }]);
    await policy.consent.acceptTyped(project.path(SETTINGS), "{}");
    assert.deepEqual(allowed(policy), []);
  });
});

describe("paths under other names", () => {
  it("protects what a sensitive link leads to", () => {
    const project = new Project({ "cfg/a": "", "conf/dev": "" });
    const checker = project.checker({ mode: "accept_edits" });
    const decisions = () =>
      [
        { tool: "write_file", args: { path: "cfg/tasks.json" } },
        { tool: "read_file", args: { path: "conf/dev" } },
      ].map((call) => checker.check(call).decision);
    assert.deepEqual(decisions(), ["allow", "allow"]);
    symlinkSync("cfg", project.path(".vscode"));
    symlinkSync("conf/dev", project.path(".env.local"));
    assert.deepEqual(decisions(), ["ask", "ask"]);
  });

  it("offers no grant for listing a secret folder", () => {
    assert.deepEqual(new Project().check("list_files", { path: "~/.ssh" }).always, []);
  });

  it("does not match a bare name against the workspace's own parents", () => {
    const project = new Project();
    const deny = [`read(${path.basename(path.dirname(project.root))})`];
    assert.equal(project.check("read_file", { path: "todo.txt" }, { deny }).decision, "allow");
  });

  it("denies an exact line in any folder", () => {
    const options = { mode: "bypass", deny: ["exact(git push)"] };
    assert.equal(new Project().check("execute_command", { command: "git push", cwd: "lib" }, options).decision, "deny");
  });

  it("refuses rules that would do nothing, or take too long", () => {
    assert.throws(() => new Project().checker({ deny: ["todo.txt"] }), /read\(notes.txt\)/);
    assert.throws(() => new Project().checker({ deny: ["read(*a*a*a*a*a*b)"] }), /4 stars/);
    assert.throws(() => new Project().checker({ deny: ["read(vault/**, lib/**)"] }), /one rule for each/);
  });

  for (const glob of ["${workspaceFolder}/vault/**", '"vault/**"', "vault\\**"]) {
    it(`takes read(${glob}) as it was meant`, () => {
      assert.equal(
        new Project().check("read_file", { path: "vault/memo.txt" }, { deny: [`read(${glob})`] }).decision,
        "deny",
      );
    });
  }

  it("takes a file named .vscode for no settings", () => {
    assert.equal(new Project({ ".vscode": "" }).policy().error, undefined);
  });
});
