import assert from "node:assert/strict";
import { convert } from "../../../../src/config/import/convert";
import { claude, file, MACHINE, terminal, vscode } from "./converting";

/** A rule, and what it becomes, or why it does not. */
type Row = [string, string[] | RegExp];

function table(list: "allow" | "ask" | "deny", rows: Row[], converted: (rule: string) => ReturnType<typeof convert>) {
  for (const [rule, expected] of rows) {
    it(`${list} ${rule}`, () => {
      const { rules, notCarried } = converted(rule);
      assert.deepEqual(rules[list], expected instanceof RegExp ? [] : expected);
      if (expected instanceof RegExp) assert.match(notCarried[0]!.reason, expected);
    });
  }
}

describe("rules of Claude Code", () => {
  const allows: Row[] = [
    ["Bash(cargo test *)", ["run(cargo test *)"]],
    ["Bash(npm run lint:*)", ["run(npm run lint *)", "run(npm run lint:* *)"]],
    ["Bash(npm run db:*)", ["run(npm run db *)"]],
    ["Bash(yarn add:*)", ["run(yarn add *)"]],
    ["WebFetch(domain:10.0.0.5)", ["fetch(10.0.0.5)"]],
    ["Bash(npm test)", ["run(npm test)"]],
    ["Bash(ls*)", ["run(ls* *)"]],
    ["Bash(gh * list *)", ["run(gh * list * *)"]],
    ["Bash(pwsh:*)", ["run(pwsh *)"]],
    ["Bash(rm -r build)", ["exact(rm -r build)"]],
    ["Bash", ["run(*)"]],
    ["Bash(rm *)", /judged by what it reads/],
    ["Bash(cd *)", /judged by what it reads/],
    ["Bash(cd api && make)", /not one simple command/],
    ["Bash(make $TARGET)", /computes/],
    ["Bash(watch *)", /does not apply/],
    ["PowerShell(make *)", /bash here/],
    ["Edit", ["edit(**)"]],
    ["Write", /just what this tool does/],
    ["Edit(/src/**)", ["edit(./src/**)"]],
    ["Edit(//srv/site/**)", ["edit(/srv/site/**)"]],
    ["Read(~/notes/*.md)", ["read(~/notes/*.md)"]],
    ["Edit(*.md)", ["edit(**/*.md)"]],
    ["Edit($HOME/**)", ["edit(./$HOME/**)"]],
    ["Edit({a,b}/**)", /other files/],
    ["Edit(../other/**)", /other files/],
    ["Write(src/**)", /not from Write/],
    ["WebFetch(domain:*.example.com)", ["fetch(*.example.com)"]],
    ["mcp__wiki__search", ["wiki_search"]],
    ["mcp__wiki", /another server/],
    ["mcp__execute__command", /another tool/],
    ["mcp__acp__bash", /another tool/],
    ["*", /ignores/],
    ["constructor", /no constructor tool/],
  ];
  table("allow", allows, (rule) => claude({ allow: [rule] }));

  const denials: Row[] = [
    ["Bash", ["execute_command", "execute_code"]],
    ["Bash(cd *)", ["run(cd *)"]],
    ["Bash(git push *--force*)", ["run(git push *--force* *)"]],
    ["Bash(./tools/*)", /never the folder/],
    ["Bash(curl * | sh)", /not one simple command/],
    ["Read(./.env)", ["read(.env)"]],
    ["Read(vault/**)", ["read(**/vault/**)"]],
    ["Edit(/vault)", ["edit(./vault)"]],
    ["Write(*.lock)", ["edit(*.lock)"]],
    ["Web*", ["fetch(*)"]],
    ["mcp__wiki", ["wiki_*"]],
    ["mcp__*", /all servers/],
  ];
  table("deny", denials, (rule) => claude({ deny: [rule] }));

  it("starts /x of the user's settings at their own folder", () => {
    const users = file("claude", { permissions: { allow: ["Edit(/notes/**)"] } }, "user");
    assert.deepEqual(convert(users, [], MACHINE).rules.allow, ["edit(~/.claude/notes/**)"]);
  });

  it("drops each allow that a lost restriction limits, and no other", () => {
    const allow = ["Bash(./tools/gen *)", "Bash(make *)", "Edit(src/**)", "WebFetch", "mcp__wiki__search"];
    const left = (deny: string) => claude({ allow, deny: [deny] }).rules.allow.join(" ");
    assert.equal(left("Bash(./tools/*)"), "run(make *) edit(src/**) fetch(*) wiki_search");
    assert.equal(left("Bash(sed * > *)"), "run(./tools/gen *) run(make *) fetch(*) wiki_search");
    assert.equal(left("WebFetch(domain:a.*.example)"), "run(./tools/gen *) run(make *) edit(src/**) wiki_search");
    assert.equal(left("mcp__*"), "run(./tools/gen *) run(make *) edit(src/**) fetch(*)");
  });

  it("brings along another file's restriction only where it limits an allow", () => {
    const users = file("claude", { permissions: { deny: ["Bash(git push *)", "Bash(terraform *)"] } }, "user");
    assert.deepEqual(claude({ allow: ["Bash(git *)"] }, users).rules.deny, ["run(git push *)"]);
  });

  it("drops a rule with a secret, and does not repeat it", () => {
    const result = claude({ allow: ["Bash(DB_PASS=hunter22 make *)", "Bash(vault token:*)"] });
    assert.deepEqual(result.rules.allow, ["run(vault token *)"]);
    assert.equal(result.notCarried[0]!.reason, "it holds a secret");
    assert.doesNotMatch(JSON.stringify(result), /hunter22/);
  });

  it("never imports bypass", () => {
    for (const result of [claude({ defaultMode: "bypassPermissions" }), vscode({ "chat.tools.autoApprove": true })]) {
      assert.deepEqual(result.rules, { allow: [], ask: [], deny: [] });
      assert.match(result.notCarried[0]!.reason, /never turns approvals off/);
    }
  });
});

describe("rules of VS Code", () => {
  const allows: Row[] = [
    ["cargo test", ["run(cargo test *)"]],
    ["tools/ci/", ["run(tools/ci/* *)", "run(./tools/ci/* *)"]],
    ["g++", /no rule can say/],
    ["make *", /no rule can say/],
    ["CI_JOB=1 make", /starts with a variable/],
    ["/^make (lint|docs)$/", ["run(make lint)", "run(make docs)"]],
    [String.raw`/^npm\s+test\b/`, ["run(npm test *)"]],
    ["/^make /", ["run(make * * *)"]],
    ["/^make [a-z]+$/", /regular expression/],
    ["/^git (?!push)/", /regular expression/],
    ["/(/", /regular expression/],
  ];
  table("allow", allows, (key) => terminal({ [key]: true }));
  const asks: Row[] = [
    ["npm run build", ["run(npm run build* *)"]],
    ["/^make (clean|reset)$/", ["run(make clean)", "run(make reset)"]],
  ];
  table("ask", asks, (key) => terminal({ [key]: false }));

  it("allows a whole line only as that line", () => {
    const whole = { approve: true, matchCommandLine: true };
    assert.deepEqual(terminal({ "/^make all$/": whole, cargo: whole }).rules.allow, ["exact(make all)"]);
  });

  it("keeps VS Code's own asking rules, unless they are replaced", () => {
    assert.deepEqual(terminal({ "kill -0": true }).rules.ask, ["run(kill* *)"]);
    assert.deepEqual(terminal({ "kill -0": true, kill: null }).rules.ask, []);
  });

  it("allows no command while approval of commands is off", () => {
    const users = file("vscode", { chat: { "tools.terminal": { enableAutoApprove: false } } }, "user");
    assert.deepEqual(vscode({ "chat.tools.terminal.autoApprove": { make: true } }, users).rules.allow, []);
  });

  it("lets asking win over a later glob, and says so", () => {
    const { rules, changed } = vscode({
      "chat.tools.edits.autoApprove": { "infra/**": false, "infra/docs/**": true, "/etc/**": true },
    });
    assert.deepEqual([rules.allow, rules.ask[0]], [["edit(infra/docs/**)"], "edit(infra/**)"]);
    assert.match(changed[0]!.reason, /no longer wins/);
  });

  it("allows a host only where all of it was allowed", () => {
    const { rules } = vscode({
      "chat.tools.urls.autoApprove": {
        "a.example": true,
        "b.example/docs/*": true,
        "https://c.example": true,
        "d.example": { approveRequest: true, approveResponse: false },
      },
    });
    assert.deepEqual(rules.allow, ["fetch(a.example)"]);
    // The host rule would also let curl through, about which VS Code asks.
    assert.deepEqual(rules.ask.slice(0, 2), ["fetch(d.example)", "run(curl* *)"]);
  });
});
