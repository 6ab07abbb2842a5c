import assert from "node:assert/strict";
import { configured, use, type Places } from "./configured";

const policy = (lines: string) => `policies:\n  - name: P\n    required_tools: [bash]\n${lines}`;

describe("a configuration that does not load", () => {
  /** The text, the line that is named, and what the message must say. */
  const YAML: [string, number, ...RegExp[]][] = [
    ["# mine\naproval: true", 2, /"aproval" is not a key\. Did you mean approval\?/, /keys are allow, .*surfaces/],
    [
      "approval:\n  enabled: true\n  timout: 5",
      3,
      /Did you mean timeout\? The keys are enabled, backend, approve_all_tools, timeout, approve_level, guardrails/,
    ],
    ["permissions:\n  denied: [bash]", 2, /Did you mean deny\? The keys are allow, ask, deny\./],
    ["approval: slak", 1, /Did you mean slack\? The backends are console, .*webhook/],
    ["approval:\n  backend_name: carrier-pigeon", 2, /The nearest is \w+\. The backends are/],
    ["approval: [slack]", 1, /it is not one backend/],
    [
      "\nmode: pln",
      2,
      /Did you mean plan\? The modes are default, accept_edits, draft, plan, dont_ask, bypass_permissions/,
    ],
    ["approval:\n  approve_level: hihg", 2, /Did you mean high\? The levels are low, medium, high, critical/],
    ["risk:\n  a: low\n  b: sever", 3, /"b" in risk .*not a level/],
    ["surfaces:\n  demon: {}", 2, /Did you mean daemon\? The surfaces are editor, cli, daemon/],
    ["surfaces:\n  editor:\n    mode: pln", 3, /surfaces\.editor\.mode/],
    ["mode: plan\ntimeout: 60", 2, /"timeout" belongs under approval\./],
    ["approval:\n  timeout: 60s", 2, /not a number of seconds/],
    ["approval:\n  timeout: -1", 2, /from 0 to 604,800/],
    ["approval:\n  enabled: maybe", 2, /not true or false/],
    ["base_url: a\nbaseUrl: b", 2, /set twice/],
    ["deny: [a]\ndeny: [b]", 2, /unique/],
    ["deny:\n  - bash\n  - Bash(rm:*)", 3, /is not one of run, exact/],
    ["deny:\n  - @checks", 2, /needs quotes/],
    ["deny:\n  - *", 2, /needs quotes/],
    ["mode: plan\ndeny:\n  - *_delete", 3, /needs quotes/],
    ["deny:\n\t- bash", 2, /[Tt]abs/],
    ["approve:\n  - run(ls)", 2, /go under permissions/],
    ["approval:\n  timeout:\u00a05\n  enabled: true", 2, /no-break space/],
    ["- bash", 1, /needs keys/],
    ["mode: plan\n---\ndeny: [bash]", 2, /second document/],
    [policy("    priorty: 1"), 4, /Did you mean priority\? The keys are name, required_tools/],
    [policy("    priority: high"), 4, /priority: it is not a number/],
    [policy("    auto_approve_after: 0"), 4, /leave it out to wait for an answer/],
    [policy("    Auto-Approve-After: soon"), 4, /not a number of seconds/],
    [policy("  - name: Q"), 4, /"Q" in policies .*needs required_tools or required_apps/],
    [policy("  - required_tools: [bash]"), 4, /Item 2 in policies cannot be read: it needs name/],
  ];
  const ROWS: [Places, string, ...RegExp[]][] = [
    ...YAML.map(([workspace, line, ...says]): (typeof ROWS)[0] => [
      { workspace },
      `.assent/config.yaml, line ${line}`,
      ...says,
    ]),
    [{ user: "mode: pln" }, "~/.assent/config.yaml, line 1", /Did you mean plan/],
    [{ settings: { a: 1, "assent.denny": [] } }, ".vscode/settings.json, line 3", /Did you mean deny/],
    [{ settings: { "assent.approval": { timout: 1 } } }, ".vscode/settings.json, line 3", /Did you mean timeout/],
    [{ userSettings: { defaultMode: "pln" } }, "user settings", /assent\.defaultMode/],
    [{ dotEnv: "A=1\nAUTO_APPROVE_TOOL=a" }, "~/.assent/.env, line 2", /Did you mean AUTO_APPROVE_TOOLS/],
    [{ dotEnv: "\nAUTO_APPROVE_ALL=sure" }, "~/.assent/.env, line 2", /not true or false/],
    [{ dotEnv: "AUTO_APPROVE_TOOLS=grep,\nglob" }, "~/.assent/.env, line 2", /write NAME=value/],
    [{ dotEnv: "AUTO_APPROVE_TOOLS:grep" }, "~/.assent/.env, line 1", /write NAME=value/],
    [{ environment: { AUTO_APPROVE_TOOLS: "grep glob" } }, "the environment", /"grep glob" in AUTO_APPROVE_TOOLS/],
  ];
  for (const [places, where, ...says] of ROWS)
    it(`names the place and the cause of ${JSON.stringify(places)}, and denies every call`, () => {
      const { policy, decide } = configured(places);
      assert.equal(policy.error?.split(": ")[0], where, policy.error);
      for (const pattern of says) assert.match(policy.error!, pattern);
      assert.equal(decide(use("read_file")), "deny");
    });

  it("is not one with a bad allow rule, which is skipped", () => {
    const { policy, decide } = configured({ user: "allow:\n  - Bash(ls)\n  - write_file" });
    assert.match(policy.warnings.join(), /^~\/\.assent\/config\.yaml, line 2: .* It is skipped\.$/);
    assert.equal(decide(use("write_file")), "allow");
  });
});

describe("files as people save them", () => {
  const CLEAN = { user: "approval:\n  approve_level: high\ndeny:\n  - bash\n", dotEnv: "AUTO_APPROVE_TOOLS=a,b\n" };
  const values = (places: Places) => configured(places).policy.entries.map(({ value }) => value);
  const CHANGES: Record<string, (text: string) => string> = {
    "a byte order mark": (text) => `\uFEFF${text}`,
    CRLF: (text) => text.replaceAll("\n", "\r\n"),
    CR: (text) => text.replaceAll("\n", "\r"),
    "comments and blank lines": (text) => `# top\n\n${text.replaceAll("\n", "  # why\n\n")}`,
    "keys in another case": (text) =>
      text.replace(/\w+(?=:)/g, (key) => key.toUpperCase()).replace(/\w+=/, (name) => name.toLowerCase()),
  };
  for (const [name, change] of Object.entries(CHANGES))
    it(`load the same with ${name}`, () =>
      assert.deepEqual(values({ user: change(CLEAN.user), dotEnv: change(CLEAN.dotEnv) }), ["high", "bash", "a", "b"]));
});
