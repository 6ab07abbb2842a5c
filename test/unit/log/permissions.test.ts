import assert from "node:assert/strict";
import { appendFileSync } from "node:fs";
import { findSkills } from "../../../src/agent/skills";
import { permissions } from "../../../src/engine/permissions";
import { replay, replaySummary, resultsOf, type RuleChange } from "../../../src/engine/replay";
import { RuleEditor } from "../../../src/config/edit-rules";
import { DecisionLog } from "../../../src/log";
import { command, read, write } from "../../support/calls";
import { decided } from "../../support/decided";
import type { Files } from "../../support/folder";
import { Project, type Options } from "../project";

const [JSONC, YAML] = [".vscode/settings.json", ".assent/config.yaml"];

async function accepted(files: Files = {}) {
  const project = new Project(files);
  const policy = project.policy();
  await policy.consent.save(policy.unreviewed, []);
  const assent = { config: policy, storeFolder: project.home.path("store") };
  const log = new DecisionLog(assent.storeFolder);
  const named = (rule: string) => permissions(assent).find((each) => each.rule === rule) ?? assert.fail(`No ${rule}`);
  return { project, policy, assent, log, named, editor: new RuleEditor(policy) };
}

describe("replay", () => {
  it("lists the calls that a new, changed or removed rule decides differently, each in its own mode", async () => {
    const { project, assent, log, named } = await accepted({ [YAML]: "allow: [edit(lib/**)]" });
    const calls = [command("npm test"), command("cat todo.txt"), write("lib/a.js", ""), command("touch lib/b.txt")];
    for (const call of calls) log.record(decided(project.checker(), call));
    log.record(decided(project.checker({ mode: "plan" }), command("npm test -- plan"), { mode: "plan" }));
    const changes = async (change: RuleChange) =>
      (await replay(assent, change)).changed.map(({ entry, before, after }) => `${entry.subject}: ${before} ${after}`);
    const remove = named("edit(lib/**)").entry;

    assert.deepEqual(await changes({ add: { list: "allow", rule: "@checks" } }), ["npm test: ask allow"]);
    assert.deepEqual(await changes({ add: { list: "allow", rule: "exact(npm test)" } }), ["npm test: ask allow"]);
    assert.deepEqual(await changes({ add: { list: "deny", rule: "read(todo.txt)" } }), ["cat todo.txt: allow deny"]);
    assert.deepEqual(await changes({ add: { list: "allow", rule: "edit(lib/*.js)" }, remove }), [
      "touch lib/b.txt: allow ask",
    ]);
    assert.equal(
      replaySummary(await replay(assent, { remove })),
      "Of 5 logged calls, 2 would ask instead of being allowed.",
    );
    await assert.rejects(replay(assent, { add: { list: "allow", rule: "run(" } }), /write a tool name/);
  });

  it("decides in a draft only the calls that had one", async () => {
    const { project, assent, log } = await accepted();
    for (const mode of ["draft", "default"])
      log.record(decided(project.checker({ mode }), command("regen"), { mode: "draft" }));
    const { changed } = await replay(assent, { add: { list: "deny", rule: "run(regen)" } });
    assert.deepEqual(
      changed.map(({ before }) => before),
      ["ask", "contain"],
    );
  });

  it("says what became of each of several calls that are alike", () => {
    const entries = (["rejected", "approved", "approved"] as const).map((result) => ({ result }));
    assert.equal(resultsOf(entries), "1 was rejected, 2 were approved");
    assert.equal(resultsOf(entries.slice(0, 1)), "it was rejected");
  });

  it("reports damaged lines", async () => {
    const { project, assent, log } = await accepted();
    log.record(decided(project.checker(), command("npm test")));
    appendFileSync(`${log.folder}/000001.jsonl`, '{"format":1,"ti\n{"format":1}\n');
    assert.match(replaySummary(await replay(assent, {})), /^Skipped 2 damaged lines .* Of 1 logged call/);
  });

  it("counts a call with more effects than a record holds as skipped", async () => {
    const { project, assent, log } = await accepted();
    log.record(decided(project.checker(), command(`touch ${Array.from({ length: 600 }, (_, at) => at).join(" ")}`)));
    const result = await replay(assent, { add: { list: "allow", rule: "edit(**)" } });
    assert.deepEqual(result, { total: 1, skipped: 1, damaged: 0, changed: [] });
  });
});

describe("permissions", () => {
  it("lists each rule and policy once, with its meaning, source, state and last use", async () => {
    const { project, assent, log } = await accepted({ [JSONC]: '{"assent.allow": ["@checks", "read(todo.txt)"]}' });
    project.write({
      [YAML]: "ask: read(todo.txt)\npolicies: [{name: Files, required_tools: write_file, auto_approve_after: 5}]",
    });
    const options: Options = { ask: ["read(todo.txt)"], mode: "dont_ask" };
    log.record(decided(project.checker(options), read("todo.txt")));
    const { time } = log.read()[0]!;
    assert.deepEqual(
      permissions(assent)
        .slice(1)
        .map(({ meaning, source, state, lastUsed }) => [meaning, source, state, lastUsed]),
      [
        ["Allows reading todo.txt", JSONC, "active", undefined],
        ["Asks before reading todo.txt", YAML, "active", time],
        ["Asks before write_file, and approves by itself after 5 s", YAML, "unreviewed", undefined],
      ],
    );
  });

  it("lists and revokes every accepted setting and skill, also one that the files no longer bring", async () => {
    const rest =
      "mode: accept_edits\nsandbox: contain\napproval: {approve_level: high}\nmcp_servers: {wiki: {command: w}}\n";
    const { project, policy, assent } = await accepted({
      [YAML]: `${rest}base_url: http://localhost:1\n`,
      ".assent/skills/ship/SKILL.md": "---\nauto_approve: [write_file]\n---\nShip.\n",
    });
    await policy.consent.save([findSkills(policy.location).skills[0]!.consent], []);
    project.write({ [YAML]: rest });
    const window = project.policy();
    assert.equal(window.mode.current, "accept_edits");
    const all = permissions(assent);
    assert.deepEqual(
      all.map(({ list, name, rule, state }) => `${list} ${name ?? rule} ${state}`),
      [
        ...["defaultMode accept_edits active", "sandbox contain active", "approveLevel high active"],
        ...["mcpServers wiki active", "baseUrl http://localhost:1 dormant", "skill ship active"],
      ],
    );
    for (const each of all) await each.revoke();
    project.write({ [YAML]: `${rest}base_url: http://localhost:1\n` });
    window.refresh();
    assert.deepEqual([window.entries, window.mode.current, window.declined.length], [[], "default", 5]);
    assert.equal(findSkills(policy.location).skills[0]!.standing, "declined");
  });

  it("changes nothing by a repeated or stale action", async () => {
    const { project, assent, named, editor } = await accepted({ [YAML]: "allow: [a, b]\ndeny: [c_d]\n" });
    const stale = named("a");
    await Promise.all([stale.revoke(), stale.revoke()]);
    await stale.revoke();
    await assert.rejects(editor.edit(stale.entry!, "z"), /no longer in/);
    await assert.rejects(editor.move(stale.entry!), /in force/);
    assert.equal(project.read(YAML), "allow: [b]\ndeny: [c_d]\n");
    assert.deepEqual(
      permissions(assent).map(({ rule }) => rule),
      ["b", "c_d"],
    );
  });

  // Each is a file, and what is left of it without the rule or policy `gone`.
  for (const [file, before, after] of [
    [JSONC, '{"assent.allow": ["a", "gone", "b"]}', '{"assent.allow": ["a", "b"]}'],
    [JSONC, '{"assent.allow": ["a", "gone", "gone"], "x": 1}', '{"assent.allow": ["a"], "x": 1}'],
    [JSONC, '{"assent.deny": "gone" /* why */}', '{"assent.deny": [] /* why */}'],
    [JSONC, '{"assent": {"permissions.ask": ["gone",]}}', '{"assent": {"permissions.ask": []}}'],
    [
      JSONC,
      '\uFEFF{\r\n\t"assent.allow": [\r\n\t\t"a", // first\r\n\t\t// next\r\n\t\t"gone"\r\n\t]\r\n}',
      '\uFEFF{\r\n\t"assent.allow": [\r\n\t\t"a" // first\r\n\t\t// next\r\n\t]\r\n}',
    ],
    [YAML, "# top\nAllow:\n    # one\n    - gone\n    -   a  # two\n", "# top\nAllow:\n    # one\n    -   a  # two\n"],
    [YAML, "\uFEFFdeny:\r\n- gone # why\r\nask: a\r\n", "\uFEFFdeny:\r\n# why\r\nask: a\r\n"],
    [YAML, "allow: [gone, 'a', gone] # c", "allow: ['a'] # c"],
    [YAML, "approve: a, gone, b", 'approve: "a, b"'],
    [
      YAML,
      "surfaces:\n  editor: {ask: gone}\n  cli: {ask: gone}",
      "surfaces:\n  editor: {ask: []}\n  cli: {ask: gone}",
    ],
    [
      YAML,
      "policies:\n  - name: gone\n    required_tools: [a]\n  # next\n  - name: b\n    required_tools: b\n",
      "policies:\n  # next\n  - name: b\n    required_tools: b\n",
    ],
  ] as const) {
    it(`revokes from ${JSON.stringify(before)}`, async () => {
      const { project, assent, named } = await accepted({ [file]: before });
      await named("gone").revoke();
      assert.equal(project.read(file), after);
      assert.ok(permissions(assent).every(({ rule, state }) => rule !== "gone" && state === "active"));
    });
  }

  it("withdraws the consent, so a rule that comes back waits for review", async () => {
    const files = { [YAML]: "allow: [a, b, c]" };
    const { project, assent, named } = await accepted(files);
    // Both are found before the first moves the second.
    for (const each of [named("a"), named("b")]) await each.revoke();
    assert.equal(project.read(YAML), "allow: [c]");
    project.write(files);
    assert.deepEqual(
      permissions(assent).map(({ rule, state }) => `${rule} ${state}`),
      ["c active", "a unreviewed", "b unreviewed"],
    );
  });

  it("leaves a file alone where the change would reach further, or would not load", async () => {
    const text = "ask: &both [a]\ndeny: *both\napprove: [b]\n";
    const { project, assent, named, editor } = await accepted({ [YAML]: text });
    for (const each of permissions(assent).slice(0, 2)) await assert.rejects(each.revoke(), /Edit it there/);
    await assert.rejects(editor.edit(named("b").entry!, "run(ls)"), /not a tool's name/);
    assert.equal(project.read(YAML), text);
  });

  it("edits in place, with no review", async () => {
    const { project, named, editor } = await accepted({ [YAML]: "allow:\n  - a # why\n" });
    await editor.edit(named("a").entry!, " @checks ");
    assert.equal(project.read(YAML), 'allow:\n  - "@checks" # why\n');
    assert.equal(named("@checks").state, "active");
    await assert.rejects(editor.edit(named("@checks").entry!, "run(x --token=abcdefgh)"), /secret/);
  });

  it("adds a rule, and moves it between the workspace and the personal grants", async () => {
    const { project, assent, named, editor } = await accepted();
    project.userSettings = { saveGrants: "personal" };
    const places = () => permissions(assent).map(({ list, source, state }) => `${list} ${source} ${state}`);
    await editor.add("allow", "run(make *)", "personal");
    await editor.edit(named("run(make *)").entry!, "run(make)");
    await editor.move(named("run(make)").entry!);
    assert.deepEqual(places(), [`allow ${JSONC} active`]);
    await editor.move(named("run(make)").entry!);
    await editor.add("deny", "read(vault/**)", "workspace");
    assert.deepEqual(places(), [`deny ${JSONC} active`, "allow your personal grants active"]);
  });

  it("says where a rule is that it cannot reach, and moves none that is not accepted", async () => {
    const { project, named, editor } = await accepted();
    project.userSettings = { allow: ["a"] };
    project.write({ [YAML]: "allow: b" });
    await assert.rejects(named("a").revoke(), /cannot change user settings from here/);
    await assert.rejects(editor.move(named("b").entry!), /in force/);
  });
});
