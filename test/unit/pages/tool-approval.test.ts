import assert from "node:assert/strict";
import type { OptionName } from "../../../src/config/options";
import { configured, shell, use, type Places } from "../config/configured";
import { gated } from "./gated";

const BYPASS = "bypass_permissions";

describe("tools' risks", () => {
  const TOOLS = {
    critical: ["execute_command", "kill_process", "execute_code"],
    high: ["write_file", "delete_file", "move_file", "copy_file", "execute_query", "a_tool_nobody_knows"],
    medium: ["evaluate", "crawl", "scrape_page"],
  };
  for (const [risk, tools] of Object.entries(TOOLS))
    for (const tool of tools)
      it(`${tool} is ${risk}, and asks with no configuration`, () => {
        const verdict = configured().check(use(tool));
        assert.deepEqual([verdict.risk, verdict.decision], [risk, "ask"]);
      });

  for (const [level, passing] of [
    ["low", []],
    ["medium", TOOLS.medium],
    ["high", [...TOOLS.high, ...TOOLS.medium]],
    ["critical", Object.values(TOOLS).flat()],
  ] as const)
    for (const [place, places] of Object.entries<Places>({
      YAML: { user: `approval:\n  approve_level: ${level}` },
      flags: { flags: { approval: { approve_level: level } } },
    }))
      it(`the level ${level}, in ${place}, allows the tools up to it and no others`, () => {
        const { decide } = configured(places);
        const tools = Object.values(TOOLS).flat();
        assert.deepEqual(
          tools.filter((tool) => decide(use(tool)) === "allow"),
          passing,
        );
      });

  it("lets a command that only reads pass as low, unless every tool is gated", () => {
    const verdict = configured().check(shell("ls -la"));
    assert.deepEqual([verdict.risk, verdict.decision], ["low", "allow"]);
    const { decide } = configured({ user: "approval: {approve_all_tools: true}" });
    const calls = [shell("ls -la"), shell("pwd"), use("read_file"), use("glob"), use("write_file")];
    assert.deepEqual(new Set(calls.map(decide)), new Set(["ask"]));
  });

  it("allows only reads at the level low, where every tool is gated", () => {
    const { decide } = configured({ user: "approval: {approve_all_tools: true, approve_level: low}" });
    assert.deepEqual([use("read_file"), use("evaluate")].map(decide), ["allow", "ask"]);
  });

  for (const call of [
    shell("touch made.txt"),
    use("read_file", { path: ".env" }),
    use("write_file", { path: "~/diary.txt" }),
    use("write_file", { path: ".git/config" }),
    use("web_fetch", { url: "http://localhost:3000/" }),
  ])
    it(`still asks at the level high for ${JSON.stringify(call.args)}`, () =>
      assert.equal(configured({ user: "approval: {approve_level: high}" }).decide(call), "ask"));

  it("takes a tool's risk from the configuration, the highest of several, and never lowers a secret's", () => {
    const risks = "{db_*: low, db_drop: critical, read_file: low, bash: medium}";
    const { check } = configured({ user: `approval: {approve_level: medium}\nrisk: ${risks}` });
    const calls = [use("db_select"), use("db_drop"), use("read_file", { path: ".env" }), shell("npm publish")];
    assert.deepEqual(
      calls.map(check).map(({ risk, decision }) => `${risk} ${decision}`),
      ["low allow", "critical ask", "critical ask", "medium allow"],
    );
  });
});

describe("the approval block", () => {
  const DEFAULTS = { backend: "console", approveAllTools: false, timeout: 0, approveLevel: undefined, mode: "default" };
  const ROWS: [string, object][] = [
    ["", {}],
    ["approval:", {}],
    ["approval: null", {}],
    ["approval: {}", {}],
    ["approval: true", {}],
    ["approval: on", {}],
    ["approval: false", { mode: BYPASS }],
    ["approval: off", { mode: BYPASS }],
    ["approval: slack", { backend: "slack" }],
    ["approval: {enabled: true}", {}],
    ["approval: {enabled: false}", { mode: BYPASS }],
    ["approval: {timeout: 1.5}", { timeout: 1.5 }],
    ["approval: {timeout: none}", {}],
    ["approval: {timeout: null}", {}],
    ["approval: {approve_level: null}", {}],
    ["approval: {backend_name: discord}", { backend: "discord" }],
    ["approval: {all_tools: true}", { approveAllTools: true }],
    ["approval: {approval_timeout: 7}", { timeout: 7 }],
    ["approval: {backend: http, backend_name: auto}", { backend: "http" }],
    ["approval: {backend_name: auto, backend: http}", { backend: "http" }],
    ["approval: {all_tools: true, approve_all_tools: false}", {}],
    ["approval: {timeout: 3, approval_timeout: 7}", { timeout: 3 }],
    ["approval: {approval_timeout: 7, timeout: none}", {}],
    [
      'approval:\n  enabled: true\n  backend: "console"\n  approve_all_tools: false\n  timeout: 60\n  approve_level: "high"',
      { timeout: 60, approveLevel: "high" },
    ],
    ["mode: plan\napproval: false", { mode: "plan" }],
    ...["console", "slack", "telegram", "discord", "webhook", "http", "agent"].map((backend): [string, object] => [
      `approval: {backend: ${backend}}`,
      { backend },
    ]),
  ];
  for (const [user, expected] of ROWS)
    it(`reads ${JSON.stringify(user)}`, () => {
      const { policy } = configured({ user });
      const names: OptionName[] = ["backend", "approveAllTools", "timeout", "approveLevel"];
      const found = Object.fromEntries(names.map((name) => [name, policy.get(name)]));
      assert.equal(policy.error, undefined);
      assert.deepEqual({ ...found, mode: policy.mode.current }, { ...DEFAULTS, ...expected });
    });

  for (const approval of [
    { backend: "slack" },
    { approve_all_tools: true },
    { timeout: 30 },
    { approve_level: "medium" },
    { guardrails: "No payments." },
  ])
    it(`takes ${JSON.stringify(approval)} alike from YAML, settings and flags`, () => {
      const places: Places[] = [
        { user: JSON.stringify({ approval }) },
        { userSettings: { approval } },
        { flags: { approval } },
      ];
      for (const place of places)
        assert.deepEqual(
          configured(place).policy.entries.map(({ parsed }) => parsed),
          Object.values(approval),
        );
    });

  for (const approval of ["auto", "none", false, { enabled: false }, { approve_level: "critical" }])
    it(`takes ${JSON.stringify(approval)} for bypass, where deny rules hold`, async () => {
      const { call, requests, project } = gated({ flags: { approval }, user: "permissions: {deny: [delete_file]}" });
      assert.equal((await call(use("write_file"))).status, "done");
      assert.equal((await call(use("delete_file"))).status, "denied");
      assert.deepEqual([requests, project.has("lib/new.js"), project.has("todo.txt")], [[], true, true]);
    });

  it("does not read another product's variables", () =>
    assert.equal(configured({ environment: { PRAISONAI_AUTO_APPROVE: "true" } }).decide(use("write_file")), "ask"));
});

describe("a request", () => {
  it("names the tool, its risk and its arguments, and waits with no deadline", async () => {
    const { call, requests, project } = gated({}, { answer: { choice: "reject" } });
    assert.equal((await call(shell("touch made.txt"))).status, "rejected");
    const [{ call: shown, verdict, deadline }] = requests as [(typeof requests)[0]];
    assert.deepEqual(
      [shown.tool, verdict.risk, shown.args.command, deadline, project.has("made.txt")],
      ["execute_command", "critical", "touch made.txt", undefined, false],
    );
  });

  it("is rejected when its timeout passes", async () => {
    const { call, requests, project } = gated({ user: "approval: {timeout: 0.02}" });
    const { status, why } = await call(use("write_file"));
    assert.deepEqual(
      [status, why, requests[0]!.deadline?.choice, project.has("lib/new.js")],
      ["rejected", "by the timeout of 0.02 s", "reject", false],
    );
  });

  it("takes an answer that comes before the timeout", async () => {
    const { call } = gated({ user: "approval: {timeout: 600}" }, { answer: { choice: "once" } });
    assert.equal((await call(use("write_file"))).status, "done");
  });
});
