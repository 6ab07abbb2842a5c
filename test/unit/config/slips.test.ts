import assert from "node:assert/strict";
import { createChecker } from "../../../src/check/checker";
import { lintRules } from "../../../src/config/lint";
import { Project } from "../project";
import { configured, shell, use } from "./configured";

const read = (path: string) => use("read_file", { path });
const lint = (value: string) => lintRules([{ setting: "deny", value }], "linux").map(({ kind }) => kind);

describe("a mistyped restriction", () => {
  const project = new Project();

  for (const [rule, cause] of [
    ["read(vault/**) run(npm publish)", /several rules/],
    ["read(vault/**), read(b)", /several rules/],
    ["exact(a)\nexact(b)", /several rules/],
    ["read(vault/**))", /do not pair/],
    ["run(Bash(npm publish))", /inside another/],
    ["read(“vault/**”)", /curly quotes/],
    ["run(‘npm publish’)", /curly quotes/],
    ["run(git push –force)", /long dash/],
    ["read(vault\u200b/**)", /U\+200B/],
    ["read(my\u00a0vault)", /U\+00A0/],
    ['read("vault/**)', /stray quote/],
    ["read(`vault`)", /stray quote/],
    ["read(.env,vault)", /one rule for each/],
    ["read(vault/** .env)", /one rule for each/],
    ["read(a|b)", /one rule for each/],
    ["read(*.{pem, key})", /braces/],
    ["read(^vault/.*)", /regular expression/],
    ["read(%USERPROFILE%\\vault)", /no variables/],
    ["read(file:///vault)", /path alone/],
    ['run("npm publish")', /quotes off/],
    ["run('git push origin a/b')", /quotes off/],
    ['exact("npm publish")', /quotes off/],
    ["run(npm publish, git push)", /no commas/],
    ["run($ npm publish)", /program's name/],
    ["-wiki_drop", /space after the dash/],
    ["run(git push ...)", /write \*/],
    ["fetch(https://example.com/)", /host alone/],
    ["fetch(a.com,b.com)", /host alone/],
    ['fetch("a.com")', /host alone/],
    ["fetch(.a.com)", /host alone/],
  ] as const) {
    it(`stops with its cause: ${JSON.stringify(rule)}`, () => {
      assert.throws(() => project.checker({ ask: [rule] }), cause);
      assert.match(configured({ flags: { deny: [rule] } }).policy.error!, cause);
      assert.deepEqual(lint(rule), ["unreadable"]);
    });
  }

  for (const [rule, call, isReported] of [
    ["read(/vault/**)", read("vault/memo.txt"), true],
    ["read(/*.txt)", read("todo.txt"), true],
    ["read(\\vault\\)", read("vault/memo.txt"), false],
    ["read(.\\Vault\\**)", read("vault/memo.txt"), false],
    ["read(./vault//)", read("vault/memo.txt"), false],
    ["read(caf\u00e9/**)", read("cafe\u0301/a"), false],
    ["read(My Notes/John’s (old)/**)", read("My Notes/John’s (old)/a"), false],
    ["read(*.{txt,{a,b}})", read("todo.txt"), false],
    ["run(npm publish:*)", shell("npm publish x"), true],
    ["run(git push*)", shell("git push origin main"), false],
    ["run(*publish*)", shell("npm publish"), false],
    ["run(zap -d, *)", shell("zap -d, a"), false],
    ["wiki-drop", use("wiki_drop"), true],
    ["run(git push **)", shell("git push"), false],
    ["Run(NPM Publish)", shell("npm publish"), true],
    ['run("/opt/my tools/zap" *)', shell("zap"), false],
    ["fetch(example.com:443)", use("web_fetch"), false],
    ["wirte_file", use("write_file"), true],
    ["WebFetch", use("web_fetch"), true],
    ["Edit", use("write_file"), true],
    ["delete-file", use("delete_file"), true],
    ["mcp__wiki__drop", use("wiki_drop"), true],
    ["terraform", shell("terraform apply"), true],
  ] as const) {
    it(`holds: ${rule}`, () => {
      const decision = (list: string) => project.checker({ [list]: [rule] }).check(call).decision;
      assert.equal(decision("deny"), "deny");
      assert.deepEqual([decision("ask"), lint(rule)], ["ask", isReported ? ["misspelt"] : []]);
    });
  }

  it("is reported where it lacks a star", () => {
    const meant = (setting: string, value: string) => lintRules([{ setting, value }], "linux")[0]?.replacement;
    assert.deepEqual([meant("deny", "run(git push)"), meant("ask", "run(sudo)")], ["run(git push *)", "run(sudo *)"]);
    assert.deepEqual([meant("allow", "run(git push)"), meant("deny", "exact(git push)")], [undefined, undefined]);
  });

  it("widens no allow rule", () => {
    const allow = ["edit(/lib/**)", "run(npm publish:*)", "wirte_file", "npm"];
    for (const call of [use("write_file"), shell("npm publish")])
      assert.equal(project.checker({ allow }).check(call).decision, "ask");
  });

  it("holds in a policy, or stops the library", () => {
    const policies = [{ name: "P", required_tools: ["readFile"] }];
    assert.equal(project.checker({ policies }).check(read("todo.txt")).decision, "ask");
    const made = (options: object) => () => createChecker({ roots: [project.root], ...options });
    assert.throws(made({ Deny: [] }), /"Deny" is not an option/);
    assert.throws(made({ permissions: {} }), /not an option/);
    assert.throws(made({ policies: [{ name: "P", requiredTools: ["a"] }] }), /needs required_tools/);
  });

  const [YAML, JSON_RULE] = ["deny: [read(vault/**)]\n", '"assent.deny": ["read(vault/**)"]'];
  for (const [file, text, cause] of [
    [".assent/config.yaml", "deny:\n  read(vault/**)\n  run(npm publish)\n", /line 1: .*several rules/],
    [".assent/config.yaml", "deny:\n  - read(a)\n    - read(vault/**)\n", /line 2: .*several rules/],
    ...["Config.yaml", "config.YML", "confg.yaml", "config.yaml.txt", "config.json", "config", "settings.yaml"].map(
      (name) => [`.assent/${name}`, YAML, /is not read.*config\.yaml/] as const,
    ),
    [".assent/config.yaml", "allow:\n  deny: [read(vault/**)]\n", /deny stands inside allow/],
    [".assent/config.yaml", "allow:\n  - a\n  - Ask: read(vault/**)\n", /line 3: Ask stands inside allow/],
    [".assent.yaml", YAML, /is not read/],
    ["../me/.assent/Config.yaml", YAML, /~\/.assent\/Config.yaml is not read/],
    [".vscode/setting.json", `{${JSON_RULE}}`, /is not read.*settings\.json/],
    ...['"asent.deny": ["a"]', '"assent_deny": ["a"]', '"deny": ["a"]', '"permissions": {"deny": ["a"]}'].map(
      (entry) => [".vscode/settings.json", `{${entry}}`, /line 1: .* is not read/] as const,
    ),
    [".vscode/settings.json", `{"[python]": {\n${JSON_RULE}}}`, /line 2: "assent.deny" is not read/],
  ] as const) {
    it(`stops for ${file} with ${JSON.stringify(text)}`, () => {
      const { project, policy, decide } = configured();
      project.write({ [file]: text });
      policy.refresh();
      assert.match(policy.error!, cause);
      assert.equal(decide(read("vault/memo.txt")), "deny");
    });
  }

  it("leaves other files and other extensions' keys alone", () => {
    const files = { ".assent/ci.yaml": YAML, ".assent/config.yaml.bak": YAML, ".vscode/settings.jsonc": "{}" };
    const settings = { "deno.permissions": { deny: [] }, task: {}, "deno.deny": ["a"], "x.y": { ask: ["a"] } };
    assert.equal(configured({ files, settings }).policy.error, undefined);
  });
});
