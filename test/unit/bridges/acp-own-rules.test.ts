import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { parse } from "smol-toml";
import { geminiPolicyArguments } from "../../../src/bridges/acp/gemini-policy";
import { askingConfig, opencodeConfig } from "../../../src/bridges/acp/opencode-config";
import { hostSite } from "../../../src/bridges/acp/site";
import { useRuns } from "./acp-runs";

describe("an ACP agent's own configuration", () => {
  const runs = useRuns();

  function geminiRules() {
    const { project } = runs;
    const launch = { command: "gemini", env: { HOME: project.path("home") }, folder: project.root };
    return geminiPolicyArguments(launch, project.path("store"))
      .filter((word) => word !== "--admin-policy")
      .flatMap((file) => parse(readFileSync(file, "utf8")).rule as Record<string, string>[])
      .map((rule) => [rule.priority, rule.decision, rule.toolName, rule.commandPrefix].join(" ").trim());
  }

  it("keeps Gemini CLI's deny rules and their exceptions above the asking ones", () => {
    const rule = (tool: string, decision: string, priority: number, more = "") =>
      `[[rule]]\r\ntoolName = "${tool}"\r\ndecision = "${decision}"\r\npriority = ${priority}\r\n${more}\r\n`;
    runs.project.write({
      "home/.gemini/policies/mine.toml": [
        `\uFEFF${rule("run_shell_command", "deny", 0)}`,
        rule("run_shell_command", "allow", 900, 'commandPrefix = "git"'),
        rule("*", "allow", 950, 'mcpName = "jira"'),
      ].join(""),
      "home/.gemini/settings.json": '// Mine\n{ "tools": { "exclude": ["web_fetch"] } }',
    });
    assert.deepEqual(geminiRules().slice(0, 4), [
      "1 deny run_shell_command",
      "3 ask_user run_shell_command git",
      "2 deny web_fetch",
      "0 ask_user run_shell_command",
    ]);
    runs.project.write({ "home/.gemini/policies/mine.toml": "[[rule" });
    assert.throws(geminiRules, /mine\.toml do not load/);
  });

  it("keeps opencode's deny rules in their order, and asks in place of each allow", () => {
    const permission = { bash: { "*": "allow", "rm *": "deny" }, external_directory: "deny" };
    const config = JSON.parse(askingConfig({ permission, agent: { build: { permission: { edit: "allow" } } } }, "sh"));
    assert.deepEqual(Object.entries(config.permission), [
      ["**", "ask"],
      ["bash *", { "*": "ask", "rm *": "deny" }],
      ["external_directory *", "deny"],
      ["todowrite *", "allow"],
    ]);
    assert.deepEqual(config.agent.build.permission, { edit: "ask", "question *": "deny", "task *": "deny" });
  });

  it("does not start opencode where its rules cannot be read", async () => {
    const launch = { command: "sh", args: ["-c", "echo oops", "acp"], env: process.env, folder: runs.project.root };
    await assert.rejects(
      opencodeConfig(launch, hostSite(launch.folder, ""), new AbortController().signal),
      /deny rules could not be kept/,
    );
  });

  it("has its keys masked in what it last wrote", async () => {
    const script = 'echo "Refused: $MINE_API_KEY" >&2; exit 1';
    const entry = { command: "sh", args: ["-c", script], env: { MINE_API_KEY: "opensesame-12345" } };
    const { error } = await runs.run([], { entry });
    assert.match(String(error), /Refused: \*\*\*/);
  });
});
