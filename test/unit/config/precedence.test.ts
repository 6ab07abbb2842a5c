import assert from "node:assert/strict";
import { OPTION_NAMES, type OptionName } from "../../../src/config/options";
import { deadlineFor } from "../../../src/gate/deadlines";
import { configured, use, type Places } from "./configured";

const BYPASS = "bypass_permissions";

describe("precedence", () => {
  const model = (name: string) => `model: ${name}`;
  const ORDER: [string, Places][] = [
    ["a", { userSettings: { model: "a" } }],
    ["b", { user: model("b") }],
    ["c", { settings: { "assent.model": "c" } }],
    ["d", { workspace: model("d") }],
    ["e", { named: model("e") }],
    ["f", { flags: { model: "f" } }],
  ];
  for (const [at, [value, last]] of ORDER.entries())
    it(`puts ${Object.keys(last)} over all places before it`, async () => {
      const { policy } = configured(Object.assign({}, ...ORDER.slice(0, at + 1).map(([, place]) => place)));
      await policy.consent.save(policy.unreviewed, []);
      assert.equal(policy.model, value);
    });

  it("adds lists up over all places", () => {
    const { policy } = configured({
      userSettings: { deny: ["a"] },
      user: "permissions: {deny: [b]}",
      settings: { "assent.deny": ["c"] },
      workspace: "deny: d",
      flags: { deny: ["e"] },
    });
    assert.equal(policy.entries.map(({ value }) => value).join(""), "abcde");
  });

  const MODES: [Places, string][] = [
    [{ named: "mode: plan", dotEnv: "AUTO_APPROVE_ALL=1" }, BYPASS],
    [{ environment: { AUTO_APPROVE_ALL: "yes" }, flags: { mode: "plan" } }, "plan"],
    [{ user: "approval: false", flags: { approval: "slack" } }, "default"],
    [{ user: "approval: false", workspace: "approval: true" }, "default"],
    [{ user: "approval: slack", flags: { approval: "auto" } }, BYPASS],
    [{ user: "approval: {approve_level: critical}", flags: { approval: { approve_level: "low" } } }, "default"],
    [{ user: "approval: accept-edits", flags: { approval: "console" } }, "default"],
    [{ user: "approval: plan", workspace: "approval: console" }, "plan"],
    [{ user: "mode: accept_edits", flags: { approval: "console" } }, "accept_edits"],
    [{ user: "surfaces: {cli: {mode: plan}}\nmode: accept_edits" }, "plan"],
    [{ user: "surfaces: {cli: {mode: plan}}\nmode: accept_edits", surface: "editor" }, "accept_edits"],
    [{ user: "surfaces: {cli: {mode: plan}}", surface: "daemon" }, "default"],
    [{ user: "surfaces: {cli: {mode: plan}}", named: "mode: dont_ask" }, "dont_ask"],
    [{ user: "approval: false\nsurfaces: {cli: {approval: true}}" }, "default"],
    [{ named: "approval: false" }, BYPASS],
  ];
  for (const [places, mode] of MODES)
    it(`starts in ${mode} with ${JSON.stringify(places)}`, () => {
      const { policy } = configured(places);
      assert.deepEqual([policy.error, policy.mode.current], [undefined, mode]);
    });
});

describe("an option from a workspace", () => {
  /** The option, the workspace's text, whether it waits for consent, and the user's own text. */
  const ROWS: [OptionName, string, boolean, string?][] = [
    ["allow", "permissions: {allow: ['@checks']}", true],
    ["allow", "surfaces: {cli: {allow: [bash]}}", true],
    ["ask", "ask: [bash]", false],
    ["deny", "deny: [bash]", false],
    ["approve", "approve: [bash]", true],
    ["policies", "policies: [{name: P, required_tools: [bash]}]", false],
    ["policies", "policies: [{name: P, required_tools: [bash], auto_approve_after: 5}]", true],
    ["policies", "policies: [{name: P, required_tools: [bash], show_code_preview: false}]", true],
    ["risk", "risk: {write_file: critical}", false],
    ["risk", "risk: {write_file: medium}", true],
    ["risk", "risk: {'*': high}", true],
    ["defaultMode", "mode: plan", false],
    ["defaultMode", "mode: accept_edits", true],
    ["defaultMode", "mode: default", true, "mode: plan"],
    ["saveGrants", "save_grants: personal", false],
    ["saveGrants", "save_grants: workspace", true, "save_grants: personal"],
    ["enabled", "approval: {enabled: true}", false],
    ["backend", "approval: true", false],
    ["backend", "approval: webhook", true],
    ["backend", "approval: accept-edits", true],
    ["backend", "approval: console", true, "approval: slack"],
    ["approveAllTools", "approval: {approve_all_tools: true}", false],
    ["approveAllTools", "approval: {approve_all_tools: false}", true, "approval: {all_tools: true}"],
    ["timeout", "approval: {timeout: 5}", false],
    ["timeout", "approval: {timeout: 5}", false, "approval: {timeout: 10}"],
    ["timeout", "approval: {timeout: none}", true, "approval: {timeout: 10}"],
    ["approveLevel", "approval: {approve_level: low}", true],
    ["guardrails", "approval: {guardrails: No payments.}", false],
    ["approvers", "approval: {approvers: [U1]}", true],
    ["delay", "approval: {delay: 5}", false],
    ["via", "approval: {via: slack}", true],
    ["reviewerModel", "approval: {reviewer_model: openai/x}", true],
    ["reviewerInstructions", "approval: {reviewer_instructions: Approve reads.}", true],
    ["model", "model: openai/x", true],
    ["baseUrl", "base_url: http://localhost:1", true],
    ["sandbox", "sandbox: contain", true],
    ["agent", "agent: gemini", true],
    ["agents", "agents: {mine: {command: mine}}", true],
    ["subagentMode", "subagent_mode: plan", false],
    ["subagentMode", "subagent_mode: default", true],
    ["subagentModel", "subagent_model: openai/x", true],
    ["tokenBudget", "token_budget: 100", false],
    ["tokenBudget", "token_budget: 0", true, "token_budget: 100"],
    ["effort", "effort: high", false],
    ["mcpServers", "mcp_servers: {db: {command: db}}", true],
  ];
  it("has a row here, whichever it is", () =>
    assert.deepEqual(new Set(ROWS.map(([name]) => name)), new Set(OPTION_NAMES)));

  for (const [, workspace, waits, user] of ROWS)
    it(`${workspace} ${waits ? "waits for consent" : "counts at once"}${user ? ` over ${user}` : ""}`, async () => {
      const { policy, open } = configured({ workspace, user });
      const [entry] = policy.unreviewed;
      assert.deepEqual([policy.error, policy.unreviewed.length], [undefined, Number(waits)]);
      assert.ok(!policy.entries.some(({ value }) => value === entry?.value));
      await policy.consent.save(policy.unreviewed, []);
      const later = open();
      assert.deepEqual([later.unreviewed, later.entries.at(-1)?.origin], [[], "workspace"]);
    });

  for (const workspace of [
    "mode: bypass",
    "approval: false",
    "approval: auto",
    "approval: {enabled: false}",
    "approval: {approve_level: critical}",
    "surfaces: {cli: {approval: none}}",
  ])
    it(`${workspace} is ignored, with a warning`, () => {
      const { policy } = configured({ workspace });
      assert.deepEqual([policy.mode.current, policy.unreviewed], ["default", []]);
      assert.match(policy.warnings.join(), /^\.assent\/config\.yaml: a workspace cannot turn approvals off/);
    });

  it("asks for a policy at once, but counts down only once that is accepted", async () => {
    const workspace = "policies: [{name: P, required_tools: [read_file], auto_approve_after: 5}]";
    const { policy, check } = configured({ workspace });
    const seen = () => [check(use("read_file")).decision, deadlineFor(check(use("read_file")), 0)?.seconds];
    assert.deepEqual(seen(), ["ask", undefined]);
    await policy.consent.save(policy.unreviewed, []);
    assert.deepEqual(
      policy.entries.map(({ parsed }) => (parsed as { auto_approve_after?: number }).auto_approve_after),
      [5],
    );
  });
});
