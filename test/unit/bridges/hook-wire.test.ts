import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { isInteractive } from "../../../src/bridges/hooks/gemini-prompt";
import { MAX_INPUT_BYTES } from "../../../src/bridges/hooks/wire";
import { quoteWord } from "../../../src/policy/words";
import { HookCli } from "./hook-cli";
import { claudeEvent, geminiEvent } from "./hook-support";

describe("a hook with no window", function () {
  this.timeout(60_000);
  const cli = new HookCli();

  it("answers Claude Code in its own form, and logs", async () => {
    cli.rules({ allow: ["run(npm test)"], deny: ["run(git push *)"] });
    assert.deepEqual(await cli.send("claude", claudeEvent(cli.cwd, "Bash", { command: "npm test" })).output(), {
      hookSpecificOutput: {
        hookEventName: "PreToolUse",
        permissionDecision: "allow",
        permissionDecisionReason: "Assent: allow rule run(npm test) in ~/.assent/config.yaml",
      },
    });
    const [denied, asked] = [await cli.bash("git push origin"), await cli.bash("npm install")];
    assert.deepEqual([denied.decision, asked.decision], ["deny", "ask"]);
    assert.match(denied.reason, /run\(git push \*\)/);
    const log = (await cli.run("log", "--json")).stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    assert.deepEqual(
      log.map(({ agent, result }) => `${agent} ${result}`),
      ["Claude Code allowed", "Claude Code denied", "Claude Code unanswered"],
    );
    assert.match(log[2].feedback, /Left to the agent's own prompt/);
  });

  it("answers Gemini CLI in its own form, and denies where that cannot ask", async () => {
    cli.rules({ deny: ["read(.env)"] });
    assert.deepEqual(await cli.gemini("read_file", { file_path: "a.txt" }), {
      decision: "allow",
      reason: "Assent: a workspace read",
    });
    assert.match((await cli.gemini("run_shell_command", { command: "cat .env" })).reason, /Denied.*read\(\.env\)/);
    const mcp = await cli.gemini("mcp_jira_create", {}, { mcp_context: { server_name: "jira", tool_name: "create" } });
    assert.equal(mcp.decision, "deny");
    assert.match(mcp.reason, /jira_create.*cannot ask here/);
  });

  it("holds a host's own files to an approval policy", async () => {
    const write = () => cli.claude("Write", { file_path: cli.home.path(".claude/plans/a.md"), content: "a" });
    assert.equal((await write()).decision, "pass");
    cli.configure("policies: [{ name: Writing, required_tools: [write_file] }]\n");
    assert.equal((await write()).decision, "ask");
  });

  it("knows when Gemini CLI has a prompt", () => {
    const usual = { commandLine: "node gemini -m x", streams: ["/dev/pts/0", "/dev/ttys001"], variables: {} };
    assert.ok(isInteractive(usual));
    for (const headless of [
      ...["node gemini -p hi", "node gemini -yp hi", "node gemini --prompt=hi", ""].map((commandLine) => ({
        commandLine,
      })),
      ...[["pipe:[7]", "/dev/pts/0"], ["/dev/pts/0", "/dev/null"], []].map((streams) => ({ streams })),
      { variables: { CI: "true" } },
    ])
      assert.ok(!isInteractive({ ...usual, ...headless }), JSON.stringify(headless));
  });

  it("denies where Gemini CLI has a terminal, but a pipe for its input or output", async function () {
    if (process.platform !== "linux") this.skip();
    const event = JSON.stringify(geminiEvent(cli.cwd, "run_shell_command", { command: "touch a" }));
    const hook = [...cli.program, "hook", "gemini"].map(quoteWord).join(" ");
    cli.home.write({ "event.json": event, "host.sh": `(exec ${hook} < event.json > reply.json); true` });
    const decisions = ["sh host.sh", "echo Go | sh host.sh", "sh host.sh | cat"].map((line) => {
      const env = { PATH: process.env.PATH, HOME: cli.home.root };
      execFileSync("script", ["-qec", line, "/dev/null"], { cwd: cli.home.root, env });
      return JSON.parse(cli.home.read("reply.json")).decision;
    });
    assert.deepEqual(decisions, ["ask", "deny", "deny"]);
  });

  for (const [host, event] of [
    ["claude", claudeEvent],
    ["gemini", geminiEvent],
  ] as const) {
    const denial = async (sent: ReturnType<HookCli["send"]>) => {
      const { decision, reason, hookSpecificOutput: own } = await sent.output();
      assert.equal(host === "claude" ? own.permissionDecision : decision, "deny");
      return host === "claude" ? own.permissionDecisionReason : reason;
    };
    const read = (more = {}) => event(cli.cwd, host === "claude" ? "Read" : "read_file", { file_path: "a.txt" }, more);

    it(`denies ${host} for malformed input, with the cause`, async () => {
      for (const [input, cause] of [
        ["", /not a JSON object/],
        ['{"tool_name":', /not a JSON object/],
        ["[]", /not a JSON object/],
        [read({ hook_event_name: "Stop" }), /only the event/],
        [read({ tool_name: 1 }), /tool_name/],
        [read({ tool_input: "a.txt" }), /tool_input/],
        [read({ tool_input: { file_path: 1 } }), /file_path .* not text/],
        [read({ cwd: "project" }), /cwd/],
        [read({ padding: "x".repeat(MAX_INPUT_BYTES) }), /over 16 MB/],
      ] as const)
        assert.match(await denial(cli.send(host, input)), cause);
    });

    it(`denies ${host} for a bad flag, a late input and broken settings`, async () => {
      assert.match(await denial(cli.send(host, read(), "--timeout", "soon")), /only --timeout SECONDS/);
      assert.match(await denial(cli.send(host, undefined, "--timeout", "0.2")), /in time/);
      cli.project.write({ ".vscode/settings.json": '{ "assent.deny": [' });
      assert.match(await denial(cli.send(host, read())), /settings\.json, line 1/);
    });
  }

  it("judges the host's search by the files that it would open", async () => {
    cli.project.write({ ".git/HEAD": "", ".env": "A=1\n" });
    assert.match((await cli.claude("Grep", { pattern: "A" })).reason, /needs approval.*\.env/);
    cli.project.write({ ".gitignore": ".env\n" });
    assert.equal((await cli.claude("Grep", { pattern: "A" })).decision, "allow");
  });

  it("takes the rules from the project, and paths from where the shell is", async () => {
    cli.project.write({ ".vscode/settings.json": '{ "assent.deny": ["read(private/**)"] }', "private/.git/HEAD": "" });
    cli.variables.CLAUDE_PROJECT_DIR = cli.project.root;
    assert.equal((await cli.bash("cat notes", { cwd: cli.project.path("private") })).decision, "deny");
    assert.equal((await cli.bash("cat notes", { cwd: cli.home.root })).decision, "ask");
  });

  it("leaves an allowed line to the host where its shell may do something else", async () => {
    const decisions = async (...lines: string[]) =>
      (await Promise.all(lines.map((line) => cli.bash(line)))).map(({ decision }) => decision).join(" ");
    cli.rules({ deny: ["run(rm *)"] });
    cli.home.write({
      ".bashrc": "alias ls='ls --color=auto'\nalias cat='bat'\n# alias pwd=x\n",
      ".claude/shell-snapshots/snapshot-bash-1-a.sh": "eval $'head () \\n{ \\n x\\n}' > /dev/null 2>&1\n",
    });
    assert.equal(await decisions("ls", "pwd", "ls | cat", "head a", "echo $HOME"), "allow allow pass pass allow");
    assert.equal((await cli.claude("Bash", { command: "ls", dangerouslyDisableSandbox: true })).decision, "pass");
    cli.home.write({ zsh: "" });
    cli.variables.SHELL = cli.home.path("zsh");
    assert.equal(
      await decisions("git status && ls -l 'a b'", "echo $HOME", "ls =ls", "rm *.o"),
      "allow pass pass deny",
    );
  });

  it("never loosens the host's plan mode, and lets its bookkeeping be", async () => {
    cli.rules({ allow: ["run(npm test)", "edit(**)"] });
    const plan = { permission_mode: "plan" };
    const write = (file: string) => cli.claude("Write", { file_path: cli.home.path(file), content: "x" }, plan);
    assert.equal((await cli.bash("npm test", plan)).decision, "pass");
    assert.equal((await write("project/a.txt")).decision, "deny");
    assert.equal((await write(".claude/plans/idea.md")).decision, "pass");
    assert.equal((await write(".claude/plans/../settings.json")).decision, "deny");
    assert.equal((await cli.claude("ExitPlanMode", {}, plan)).decision, "pass");
    assert.deepEqual(await cli.gemini("write_todos", { todos: [] }), {});
  });

  it("lets rules restrict, and not allow, for another program that runs Claude Code's hooks", async () => {
    cli.rules({ allow: ["copilot_*"], deny: ["read(.env)"] });
    const call = (filePath: string) =>
      cli.send("claude", claudeEvent(cli.cwd, "read_file", { filePath }, { permission_mode: undefined })).output();
    assert.deepEqual(await call("a.txt"), {});
    const denied = await call(".env");
    assert.deepEqual([denied.permissionDecision, denied.hookSpecificOutput.permissionDecision], ["deny", "deny"]);
  });

  const fromCursor = (tool_name: string, tool_input: object) => ({
    hook_event_name: "preToolUse",
    cursor_version: "2.4.0",
    conversation_id: "c1",
    workspace_roots: [cli.cwd],
    tool_name,
    tool_input,
    // It is empty for a command in the workspace folder, and missing for other tools.
    cwd: tool_name === "Shell" ? "" : undefined,
  });
  const fromGrok = (toolName: string, toolInput: object) => ({
    hookEventName: "pre_tool_use",
    cwd: cli.cwd,
    workspaceRoot: cli.cwd,
    toolName,
    toolInput,
  });

  for (const [name, event, field] of [
    ["Cursor", fromCursor, "permission"],
    ["Grok", fromGrok, "decision"],
  ] as const) {
    it(`leaves ${name}'s calls to its own permissions, unless a rule restricts them`, async () => {
      const deny = ["run(git push *)", "read(private/**)", "edit(docs/**)", "fetch(example.com)"];
      const settings = { "assent.deny": deny, "assent.ask": ["run(npm publish *)"] };
      cli.project.write({ ".vscode/settings.json": JSON.stringify(settings), "private/a": "a" });
      for (const [tool, input, decision] of [
        ["Shell", { command: "npm install" }, undefined],
        ["Read", { file_path: "docs/a.md" }, undefined],
        ["Write", { file_path: "a.txt", content: "a" }, undefined],
        ["MCP:search", { query: "a" }, undefined],
        ["Shell", { command: "git push" }, "deny"],
        ["Shell", { command: "npm publish" }, "deny"],
        ["Read", { file_path: "private/a" }, "deny"],
        ["Grep", { pattern: "a" }, "deny"],
        ["Write", { file_path: "docs/a.md", content: "a" }, "deny"],
        ["Delete", { file_path: "docs/a.md" }, "deny"],
        ["Fetch", { url: "https://example.com/" }, "deny"],
      ] as const) {
        const reply = await cli.send("claude", event(tool, input)).output();
        const decisions = [reply[field], reply.hookSpecificOutput?.permissionDecision];
        assert.deepEqual(decisions, [decision, decision], JSON.stringify([tool, input, reply]));
      }
      assert.equal(JSON.parse((await cli.run("log", "--json")).stdout.split("\n")[0]!).agent, name);
    });
  }

  it("judges the events of other agents that name no folder, or have Copilot's own form", async () => {
    for (const event of [
      { hook_event_name: "PreToolUse", tool_name: "exec", tool_input: { command: "npm install" } },
      { timestamp: 1, cwd: cli.cwd, toolName: "bash", toolArgs: '{"command":"npm install"}' },
    ])
      assert.equal((await cli.send("claude", event).output()).permissionDecision, "ask");
  });

  it("never takes Claude Code for another agent", async () => {
    cli.variables = { ...cli.variables, CURSOR_VERSION: "2.4.0", CURSOR_PROJECT_DIR: cli.cwd };
    const marks = { cursor_version: "2.4.0", hookEventName: "pre_tool_use" };
    const input = { command: "npm install", hook_event_name: "preToolUse", ...marks };
    assert.equal((await cli.claude("Bash", input, marks)).decision, "ask");
    assert.equal((await cli.claude("Bash", input, { permission_mode: undefined })).decision, "ask");
  });

  it("gives the host's prompt no say under the secure backend", async () => {
    cli.configure("approval:\n  backend: secure\n  approvers: [someone]\n");
    assert.match((await cli.bash("npm install")).reason, /nobody is there/);
    assert.match((await cli.run("log", "--verify")).stdout, /1 record/);
  });
});
