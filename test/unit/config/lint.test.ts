import assert from "node:assert/strict";
import { lintRules } from "../../../src/config/lint";
import { Candidates } from "../../../src/config/lint/candidates";
import { lintFile } from "../../../src/config/lint/file";
import { withValueAt } from "../../../src/config/edit-entry";
import { parseRule } from "../../../src/policy/rule";
import { BUILT_IN_TOOLS } from "../../../src/policy/tool-names";
import { builtInTools } from "../../../src/tools/built-in";
import type { ToolEnvironment } from "../../../src/tools/define";

/** Each rule is `allow`, unless it starts with another list's name. */
const lint = (...rules: string[]) =>
  lintRules(
    rules.map((text) => ({
      setting: /^(ask|deny) /.exec(text)?.[1] ?? "allow",
      value: text.replace(/^(ask|deny) /, ""),
    })),
    "linux",
  );

describe("the rules that may hide one", () => {
  const shapes = ["run(npm run task# *)", "edit(src/m#/**)", "read(**/*.e#)", "fetch(h#.example.com)", "wiki_tool#"];
  for (const shape of shapes)
    it(`are few among many such as ${shape}`, () => {
      const all = Array.from({ length: 500 }, (_, index) => {
        const value = shape.replace("#", String(index));
        return { entry: { setting: "allow", value }, rule: parseRule(value), index };
      });
      const tried: number[] = [];
      new Candidates(all).first(all[7]!, ({ index }) => (tried.push(index), false));
      assert.deepEqual(tried, [7]);
    });
});

describe("lintRules", () => {
  it("finds a rule that a partly literal one hides", () => {
    const pairs = [
      ["deny run(git pu* -rf)", "run(git push -fr)"],
      ["deny edit(src/*.{ts,js})", "edit(src/a.ts)"],
      ["deny fetch(example.com)", "fetch(www.example.com)"],
    ];
    for (const pair of pairs) assert.match(lint(...pair).at(-1)!.message, /never applies/);
  });

  const single: [rule: string, kind: string, replacement?: string][] = [
    ["raed(docs/**)", "unreadable", "read(docs/**)"],
    ["@check", "unreadable", "@checks"],
    ["Bash(make:*)", "unreadable", "run(make *)"],
    ["deny Bash(git push:*)", "unreadable", "run(git push *)"],
    ["WebFetch(domain:example.com)", "unreadable", "fetch(example.com)"],
    ["fetch(https://example.com/a)", "unreadable", "fetch(example.com)"],
    ["run(make && ./a.out)", "unreadable", "exact(make && ./a.out)"],
    ["npm test", "unreadable", "run(npm test)"],
    ["deny run(git push:*)", "misspelt", "run(git push *)"],
    ["deny wirte_file", "misspelt", "write_file"],
    ["mcp__wiki__search", "misspelt", "wiki_search"],
    ["deny delete", "misspelt"],
    ["run(rm *)", "shadowed"],
    ["run(git status *)", "shadowed"],
    ["*", "broad", "@checks"],
    ["bash", "broad", "@checks"],
    ["run(python3.12 *)", "broad"],
    ["edit(/**)", "broad", "edit(**)"],
    ["read(~/**)", "broad"],
    ["run(DB_PASS=hunter22 make *)", "secret", "run(DB_PASS=* make *)"],
    ["exact(zap --token hunter22)", "secret"],
  ];
  for (const [rule, kind, replacement] of single) {
    it(`finds ${rule} ${kind}`, () => {
      const [problem] = lint(rule);
      assert.deepEqual([problem?.kind, problem?.replacement], [kind, replacement]);
      assert.doesNotMatch(problem!.message, /hunter22/);
    });
  }

  const shadowed: [hidden: string, by: string][] = [
    ["run(git push origin *)", "deny run(git push *)"],
    ["edit(vault/a/**)", "ask read(vault/**)"],
    ["edit(src/a.lock)", "deny edit(*.lock)"],
    ["send(api.example.com)", "deny fetch(example.com)"],
    ["@checks", "ask bash"],
    ["run(git commit *)", "run(git *)"],
    ["edit(src/a/**)", "edit(src/**)"],
    ["wiki_search", "wiki_*"],
    ["Run( make  all )", "run(make all)"],
  ];
  for (const [hidden, by] of shadowed) {
    it(`finds ${hidden} shadowed by ${by}`, () => {
      const found = lint(by, hidden).map(({ kind, entry }) => [kind, entry.value]);
      assert.deepEqual(found, [["shadowed", hidden]]);
    });
  }

  const sound = [
    ["@checks", "edit(src/**)", "jira_search", "run(python -m pytest *)", "run(npm run test:*)", "run(TOKEN=* zap *)"],
    ["deny *"],
    ["deny run(rm *)", "deny read(~/**)"],
    ["run(git push *)", "run(git push --force *)", "deny run(git push origin main)"],
    ["run(git stash *)", "run(git stash clear)"],
    ["read(**)", "read(.env)", "read(~/notes/**)"],
    ["fetch(*)", "fetch(localhost:3000)"],
    ["run(zap *)", "deny run(zap -f)"],
  ];
  for (const rules of sound) it(`passes ${rules.join(", ")}`, () => assert.deepEqual(lint(...rules), []));

  it("keeps apart the rules of two folders, and of two surfaces", () => {
    const [allow, deny] = ["allow", "deny"].map((setting) => ({ setting, value: "edit(a/**)" }));
    assert.deepEqual(
      lintRules([
        { ...allow!, root: "/a" },
        { ...deny!, root: "/b" },
      ]),
      [],
    );
    assert.deepEqual(lintRules([allow!, { ...deny!, path: ["surfaces", "daemon", "deny", 0] }]), []);
  });

  it("knows the name of each built-in tool", () => {
    const names = builtInTools({ hasSandbox: true } as ToolEnvironment).map(({ name }) => name);
    assert.deepEqual(
      [...BUILT_IN_TOOLS].sort(),
      [...names, "subagent", "present_plan", "update_todos", "ask_user"].sort(),
    );
  });
});

describe("lintFile", () => {
  const place = (file: string) => ({ file, source: file, origin: "workspace" as const });
  const texts = {
    "settings.json": '{\r\n"assent.deny": [\r\n"raed(a)"],\r\n"assent.defaultMode": "plan" }',
    "a.code-workspace": '{ "settings": {\n"assent": { "deny":\n"raed(a)" } } }',
    "config.yaml": "surfaces:\n  cli:\n    permissions: { deny: [raed(a)] }\n",
  };
  for (const [file, text] of Object.entries(texts)) {
    it(`places and fixes a rule in ${file}`, () => {
      const [problem, ...more] = lintFile(place(file), text, []);
      assert.deepEqual([problem!.line, more], [3, []]);
      assert.match(text.slice(...problem!.entry!.span!), /^"?raed\(a\)"?$/);
      for (const value of [problem!.replacement, undefined])
        assert.deepEqual(lintFile(place(file), withValueAt(place(file), text, problem!.entry!.path, value)!, []), []);
    });
  }

  it("finds and fixes a misspelt tool of a policy", () => {
    const [file, text] = [
      place("config.yaml"),
      "policies:\n  - name: P\n    required_tools: [bash, db_query, delete_fil]\n",
    ];
    const [problem, ...more] = lintFile(file, text, []);
    assert.deepEqual([problem!.line, problem!.replacement, more], [3, "delete_file", []]);
    assert.deepEqual(lintFile(file, withValueAt(file, text, problem!.entry!.path, "delete_file")!, []), []);
  });

  it("gives the load error at its line, beside the rules' problems", () => {
    const found = (text: string) => lintFile(place("config.yaml"), text, []).map(({ line, kind }) => `${line} ${kind}`);
    assert.deepEqual(found("allow: [bash]\nmdoe: plan\n"), ["1 broad", "2 unreadable"]);
    assert.deepEqual(found("allow:\n  - @checks\n"), ["2 unreadable"]);
  });
});
