import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import type { LiveConfig } from "../../../src/config/live-config";
import { RunPolicy } from "../../../src/config/run-policy";
import { saveGrants } from "../../../src/config/save-grants";
import { choicesFile } from "../../../src/store/choices";
import { eventually } from "../../support/eventually";
import { Project } from "../project";

const WRITE = { tool: "write_file", args: { path: "lib/x.js" } };
const READ = { tool: "read_file", args: { path: "vault/memo.txt" } };
const decideIn = (run: RunPolicy, call = WRITE) => (
  run.config.refresh(),
  run.check(call, run.config.mode.current).decision
);
const decide = (policy: LiveConfig, call = WRITE) => decideIn(new RunPolicy(policy), call);

describe("the live policy", () => {
  let project: Project;
  beforeEach(() => (project = new Project()));

  it("counts a repository's allow rule, mode and endpoint only once accepted, and remembers both answers", async () => {
    project.settings({
      "assent.allow": ["edit(lib/**)"],
      "assent.defaultMode": "accept-edits",
      "assent.baseUrl": "http://127.0.0.1:1",
    });
    const policy = project.policy();
    assert.deepEqual([decide(policy), policy.mode.current, policy.get("baseUrl")], ["ask", "default", undefined]);
    await policy.consent.save(policy.unreviewed.slice(0, 1), policy.unreviewed.slice(1));
    const later = project.policy();
    assert.deepEqual(
      [decide(later), later.mode.current, later.unreviewed, later.declined.length],
      ["allow", "default", [], 2],
    );
  });

  it("never takes bypass from the workspace, but does from the user", () => {
    project.settings({ "assent.defaultMode": "bypass" });
    assert.deepEqual([project.policy().mode.current, project.policy().unreviewed], ["default", []]);
    project.userSettings = { defaultMode: "bypass" };
    assert.equal(project.policy().mode.current, "bypass_permissions");
  });

  it("applies a restriction at once, and holds it until the run ends", () => {
    const policy = project.policy();
    const run = new RunPolicy(policy);
    project.settings({ "assent.deny": ["read(vault/**)"] });
    assert.equal(decideIn(run, READ), "deny");
    project.settings({});
    assert.deepEqual([decideIn(run, READ), decide(policy, READ)], ["deny", "allow"]);
  });

  it("accepts what the user types, but not what the file already held", async () => {
    project.settings({ "assent.allow": ["bash"] });
    const policy = project.policy();
    const typed = { "assent.allow": ["bash", "edit(lib/**)"] };
    await policy.consent.acceptTyped(project.path(".vscode/settings.json"), JSON.stringify(typed));
    project.settings(typed);
    assert.deepEqual([decide(policy), policy.unreviewed.map(({ value }) => value)], ["allow", ["bash"]]);
  });

  it("remembers the mode, but for bypass", async () => {
    const policy = project.policy();
    policy.mode.set("plan");
    await eventually(() => assert.equal(project.policy().mode.current, "plan"));
    policy.mode.set("bypass_permissions");
    assert.equal(project.policy().mode.current, "plan");
  });

  it("ends a run's own mode with the consent to it, and not with a switch of the project's", async () => {
    project.settings({ "assent.defaultMode": "accept_edits" });
    const policy = project.policy();
    const entries = policy.unreviewed;
    await policy.consent.save(entries, []);
    const run = new RunPolicy(policy);
    run.keepOwnMode();
    run.setMode("accept_edits");
    policy.mode.switchTo("plan");
    assert.equal(run.mode, "accept_edits");
    await policy.consent.save([], entries);
    assert.deepEqual([run.mode, policy.mode.current], ["default", "plan"]);
  });

  it("gives the base URL only to models of the provider that it was set with", () => {
    project.userSettings = { model: "openai/a", baseUrl: "http://localhost:1" };
    const policy = project.policy();
    assert.deepEqual(policy.modelSettings(), { model: "openai/a", baseUrl: "http://localhost:1" });
    assert.deepEqual(
      ["OpenAI/b", "anthropic/c"].map((name) => policy.modelSettings(name).baseUrl),
      ["http://localhost:1", undefined],
    );
  });

  it("keeps every grant when two windows save at once", async () => {
    const rules = Array.from({ length: 10 }, (_, n) => `exact(job ${n})`);
    await Promise.all(rules.map((rule) => saveGrants(project.policy(), [{ rule, scope: "personal" }])));
    const saved = project.policy().entries.map(({ value }) => value);
    assert.deepEqual(saved.sort(), rules);
    assert.equal(project.has(".vscode"), false);
  });

  it("names the settings file where the host refuses a grant", async () => {
    const settings = { layers: () => [], addAllowRules: () => Promise.reject(new Error("It has unsaved changes.")) };
    const saved = saveGrants(project.policy([project.root], { settings }), [{ rule: "grep", scope: "workspace" }]);
    await assert.rejects(saved, /\.vscode\/settings\.json cannot be written: It has unsaved changes/);
  });

  it("reads settings with a BOM, CRLF, comments and trailing commas", () => {
    project.write({ ".vscode/settings.json": '\uFEFF{\r\n// ours\r\n"Assent.Deny": [" Read(vault/**) ",],\r\n}' });
    assert.equal(decide(project.policy(), READ), "deny");
  });

  it("skips a bad allow rule and keeps the rest", () => {
    project.settings({ "assent.allow": ["run(", 7], "assent.deny": ["read(vault/**)"] });
    const policy = project.policy();
    assert.match(policy.warnings[0]!, /line 3: "run\(" in assent.allow/);
    assert.deepEqual([policy.error, decide(policy, READ)], [undefined, "deny"]);
  });

  const faults: [string, string | Buffer, RegExp][] = [
    ["a syntax error", '{\n"a": 1\n"assent.deny": []}', /line 3: comma expected/],
    ["an unknown key", '{\n"assent.files": ["x"]}', /line 2: "files" is not a key.*Nothing under it is enforced/],
    ["a bad deny rule", '{"assent.deny": [\n"raed(x)"]}', /line 2: .*"raed" is not one of/],
    ["a key set twice", '{"assent.deny": ["bash"],\n"assent.deny": []}', /line 2: assent.deny is set twice/],
    ["an unknown mode", '{"assent.defaultMode": "yes"}', /The modes are default/],
    ["UTF-16", Buffer.from('\uFEFF{"assent.deny": []}', "utf16le"), /not UTF-8/],
  ];
  for (const [name, text, message] of faults) {
    it(`denies everything on ${name}, and says where`, () => {
      project.write({ ".vscode/settings.json": text });
      const policy = project.policy();
      assert.match(policy.error!, message);
      assert.equal(decide(policy, READ), "deny");
      project.settings({});
      assert.equal(decide(policy, READ), "allow");
    });
  }

  it("leaves stored data of a later format alone", async () => {
    await saveGrants(project.policy(), [{ rule: "bash", scope: "personal" }]);
    writeFileSync(choicesFile(project.home.path(".assent"), project.root).path, '{"version":2}');
    assert.match(project.policy().error!, /choices.json cannot be read: it has format 2/);
    await assert.rejects(saveGrants(project.policy(), [{ rule: "grep", scope: "personal" }]), /format 2/);
  });
});
