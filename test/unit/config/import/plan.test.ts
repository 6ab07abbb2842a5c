import assert from "node:assert/strict";
import { permissions } from "../../../../src/engine/permissions";
import { applyImport, importReport, importSources, planImport } from "../../../../src/config/import";
import { configured, shell, type Places } from "../configured";

const SETTINGS = ".vscode/settings.json";
const CLAUDE = ".claude/settings.json";
const RULES = JSON.stringify(
  { permissions: { allow: ["Bash(zap:*)", "WebSearch"], deny: ["Bash(zap down:*)", "Bash(rm -rf ~/*)"] } },
  undefined,
  2,
);

function importing(places: Places, label = CLAUDE) {
  const setup = configured(places);
  const { location: workspace } = setup.policy;
  const sources = () => importSources(workspace).filter(({ scope }) => scope !== "managed");
  const plan = () =>
    planImport(
      workspace,
      sources().find((source) => source.label === label)!,
      sources(),
    );
  return { ...setup, plan };
}

describe("importing a file", () => {
  it("changes nothing until it is confirmed, needs no review afterwards, and adds nothing twice", async () => {
    const kept = '\uFEFF{\r\n\t// Ours\r\n\t"assent.allow": ["run(pulled *)"]\r\n}\r\n';
    const { project, policy, plan, decide } = importing({ files: { [CLAUDE]: RULES, [SETTINGS]: kept } });
    const first = plan();
    assert.match(importReport(first), /no WebSearch tool:\n +allow +WebSearch/);
    assert.deepEqual([project.read(SETTINGS), decide(shell("zap list"))], [kept, "ask"]);
    await applyImport(policy, first);
    assert.deepEqual(
      ["zap list", "zap down", "rm -rf ~/x", "pulled"].map((line) => decide(shell(line))),
      ["allow", "deny", "deny", "ask"],
    );
    assert.equal(project.read(SETTINGS), `\uFEFF${first.after}`);
    assert.match(first.after, /\t\/\/ Ours\r\n/);
    assert.deepEqual([plan().count, plan().after], [0, first.after]);
  });

  const LOCAL = ".claude/settings.local.json";
  const PRIVATE = JSON.stringify({ permissions: { allow: ["Bash(mine:*)"], deny: ["Bash(zap private-host:*)"] } });

  it("keeps all of settings.local.json out of the workspace's files, in rules that can be revoked", async () => {
    const { project, policy, plan, decide } = importing({ files: { [LOCAL]: PRIVATE } }, LOCAL);
    assert.match(importReport(plan()), /2 rules to your personal rules[^]*deny +run\(zap private-host/);
    await applyImport(policy, plan());
    assert.deepEqual([project.has(".vscode"), project.has(".assent"), plan().count], [false, false, 0]);
    assert.deepEqual([decide(shell("mine")), decide(shell("zap private-host"))], ["allow", "deny"]);
    const listed = () => permissions({ config: policy, storeFolder: project.home.path("store") });
    await listed()
      .find(({ list }) => list === "allow")!
      .revoke();
    assert.deepEqual(
      listed().map(({ rule }) => rule),
      ["run(zap private-host *)"],
    );
  });

  for (const place of ["local", "user"]) {
    it(`keeps a ${place} restriction that limits the team's rules in force, but out of the team's file`, async () => {
      const { project, policy, plan, decide } = importing({ files: { [CLAUDE]: RULES } });
      if (place === "local") project.write({ [LOCAL]: PRIVATE });
      else project.home.write({ [CLAUDE]: PRIVATE });
      await applyImport(policy, plan());
      assert.doesNotMatch(project.read(SETTINGS), /private-host|mine/);
      assert.deepEqual(
        [decide(shell("zap list")), decide(shell("zap private-host")), plan().count],
        ["allow", "deny", 0],
      );
    });
  }

  for (const user of [undefined, "# Mine\n", "# Mine\r\npermissions:\r\n", "# Mine\nPermissions:\n  Allow: x_y\n"]) {
    it(`puts the user's own rules into ${JSON.stringify(user)}`, async () => {
      const { project, policy, plan, decide } = importing({ user }, `~/${CLAUDE}`);
      project.home.write({ [CLAUDE]: `\uFEFF// Note\r\n${RULES.replaceAll("\n", "\r\n")}` });
      await applyImport(policy, plan());
      assert.deepEqual([decide(shell("zap list")), decide(shell("zap down")), plan().count], ["allow", "deny", 0]);
      assert.equal(project.home.read(".assent/config.yaml").includes("# Mine"), user !== undefined);
    });
  }

  it("refuses a plan whose file has changed, and accepts nothing", async () => {
    const { project, policy, plan } = importing({ files: { [CLAUDE]: RULES } });
    const stale = plan();
    project.settings({ "assent.allow": ["run(zap *)"] });
    await assert.rejects(applyImport(policy, stale), /changed since the preview/);
    policy.refresh();
    assert.equal(policy.unreviewed.length, 1);
  });

  it("stops at a broken neighbour, which may hold a restriction", () => {
    const { plan } = importing({ files: { [CLAUDE]: RULES, ".claude/settings.local.json": '{\n"permissions": [}' } });
    assert.throws(plan, /settings\.local\.json, line 2/);
  });
});
