import assert from "node:assert/strict";
import { HookCli } from "./hook-cli";

const patchOf = (...lines: string[]) => ["*** Begin Patch", ...lines, "*** End Patch"].join("\n");

describe("the hooks of Codex and Copilot CLI", () => {
  const cli = new HookCli();
  const codex = (tool_name: string, tool_input: object, cwd = cli.cwd) =>
    cli.send("codex", { session_id: "s1", cwd, hook_event_name: "PreToolUse", tool_name, tool_input }).output();
  const copilot = (toolName: string, toolArgs: object | string, more = {}) =>
    cli.send("copilot", { sessionId: "s1", timestamp: 1, cwd: cli.cwd, toolName, toolArgs, ...more }).output();

  it("give Codex nothing but a denial with no further key, also where approval is needed", async () => {
    assert.deepEqual(await codex("Bash", { command: "ls" }), {});
    for (const reply of [await codex("Bash", { command: "npm publish" }), await cli.send("codex", "{").output()]) {
      const { permissionDecisionReason } = reply.hookSpecificOutput;
      assert.match(permissionDecisionReason, /^Assent: \S/);
      const own = { hookEventName: "PreToolUse", permissionDecision: "deny", permissionDecisionReason };
      assert.deepEqual(reply, { hookSpecificOutput: own });
    }
  });

  it("do not take the folder of a Codex command for the project", async () => {
    cli.home.write({ "away/.git/HEAD": "", "away/a.txt": "" });
    const reply = await codex("Bash", { command: "cat a.txt" }, cli.home.path("away"));
    assert.equal(reply.hookSpecificOutput.permissionDecision, "deny");
  });

  it("answer Copilot CLI in its own form", async () => {
    cli.rules({ deny: ["read(private/**)"] });
    const replies = await Promise.all([
      copilot("bash", '{"command":"ls"}'),
      copilot("bash", { command: "ls", shellId: "0" }),
      copilot("bash", { command: "npm publish" }),
      copilot("rg", { pattern: "a", paths: ["src", "private"] }),
      copilot("bash", { command: "ls" }, { toolResult: {} }),
    ]);
    assert.deepEqual(
      replies.map(({ permissionDecision }) => permissionDecision),
      ["allow", undefined, "ask", "deny", "deny"],
    );
  });

  it("ask before a change to either agent's settings, whatever the rules allow", async () => {
    cli.rules({ allow: ["edit(**)"] });
    const paths = ["a.txt", ".codex/hooks.json", ".github/hooks/assent.json", ".github/copilot/settings.json"];
    const replies = await Promise.all(paths.map((path) => copilot("create", { path, file_text: "{}" })));
    assert.deepEqual(
      replies.map(({ permissionDecision }) => permissionDecision),
      ["allow", "ask", "ask", "ask"],
    );
  });

  it("have a window protect the settings that only the agent's own variables have moved", async () => {
    cli.rules({ allow: ["edit(**)"] });
    const window = await cli.window();
    const create = () => copilot("create", { path: "agent/hooks/assent.json", file_text: "{}" });
    cli.variables.COPILOT_HOME = cli.project.path("agent");
    const reply = create();
    const asked = await window.next();
    assert.equal(asked.request.verdict.reasons[0]!.because, "a protected path");
    asked.answer({ choice: "reject" });
    assert.equal((await reply).permissionDecision, "deny");
    delete cli.variables.COPILOT_HOME;
    assert.equal((await create()).permissionDecision, "allow");
  });

  it("show each file of a patch, from the call's folder", async () => {
    cli.home.write({ "project/sub/a.txt": "a\nb", "project/sub/old.txt": "old\n" });
    const window = await cli.window();
    const command = patchOf("*** Update File: a.txt", "@@", "-a", "+A", "*** Delete File: old.txt");
    const reply = codex("apply_patch", { command }, cli.home.path("project/sub"));
    const asked = await window.next();
    assert.deepEqual(asked.request.changes!.files.map(({ path, after, editable }) => [path, after, editable]).sort(), [
      [cli.home.path("project/sub/a.txt"), "A\nb\n", false],
      [cli.home.path("project/sub/old.txt"), undefined, false],
    ]);
    asked.answer({ choice: "once" });
    assert.deepEqual(await reply, {});
  });

  it("deny a patch that the host could read in another way", async () => {
    cli.rules({ allow: ["edit(**)"] });
    cli.home.write({ "project/a.txt": "f\nx\ng\nx\n" });
    for (const [lines, reason] of [
      [["*** Add File: n.txt", " *** Delete File: a.txt"], /white space/],
      [["*** Update File: a.txt", "@@ g", "-x", "+y"], /2 places/],
      [["*** Update File: a.txt", "@@ f", "+y"], /context lines/],
      [["*** Add File: n.txt", "+a", "*** Add File: ./n.txt", "+b"], /twice/],
    ] as const) {
      const { permissionDecision, permissionDecisionReason } = await copilot("apply_patch", patchOf(...lines));
      assert.equal(permissionDecision, "deny");
      assert.match(permissionDecisionReason, reason);
    }
  });
});
