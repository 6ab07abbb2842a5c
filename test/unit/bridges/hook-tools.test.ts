import assert from "node:assert/strict";
import { scratchFolder } from "../../../scripts/project";
import { actionOf } from "../../../src/bridges/hooks/answer";
import { parseCall } from "../../../src/bridges/hooks/wire";
import { createChecker } from "../../../src/check/checker";
import { combined } from "../../../src/gate/verdicts";
import { Folder } from "../../support/folder";
import { claudeEvent, geminiEvent } from "./hook-support";

describe("a host's tools", () => {
  let project: Folder;
  beforeEach(() => {
    project = new Folder(`${scratchFolder()}/project`);
    project.write({ ".git/HEAD": "", ".env": "A=1\n", "src/a.ts": "", "private/b.md": "" });
  });
  // Gemini CLI's tools are the ones in lower case.
  const action = (tool: string, input: object, platform?: NodeJS.Platform) => {
    const [host, event] = /^[A-Z]|__/.test(tool)
      ? (["claude", claudeEvent] as const)
      : (["gemini", geminiEvent] as const);
    return actionOf(
      parseCall(host, JSON.stringify(event(project.root, tool, input)), {}),
      project.path(".."),
      platform,
    );
  };
  const DENY = ["read(private/**)", "fetch(bad.example)", "jira_delete*", "run(git push *)"];

  for (const [tool, input, decision] of [
    ["Read", { file_path: "src/a.ts" }, "allow"],
    ["Read", { file_path: " private/b.md " }, "deny"],
    ["read_file", { file_path: "@private/b.md" }, "deny"],
    ["read_file", { file_path: "%70rivate/b.md" }, "deny"],
    ["Grep", { pattern: "A", path: "src" }, "allow"],
    ["Grep", { pattern: "A", glob: "*.ts,*.js" }, "allow"],
    ["Grep", { pattern: "A", glob: "!private" }, "ask"],
    ["Grep", { pattern: "A" }, "deny"],
    ["grep_search", { pattern: "A", include_pattern: ".env" }, "ask"],
    ["grep_search", { pattern: "A", include: "*.ts" }, "deny"],
    ["read_many_files", { include: ["src/**"] }, "allow"],
    ["read_many_files", { include: ["src/a.ts", "**/*.md"] }, "deny"],
    ["Glob", { pattern: "src/**/*.ts" }, "allow"],
    ["Glob", { pattern: "../*" }, "ask"],
    ["run_shell_command", { command: "cat b.md", dir_path: "private" }, "deny"],
    ["Monitor", { command: "git push" }, "deny"],
    ["PowerShell", { command: "git push" }, "deny"],
    ["WebFetch", { url: "https://bad.example/a" }, "deny"],
    ["web_fetch", { prompt: "Compare https://good.example and https://bad.example" }, "deny"],
    ["WebSearch", { query: "a" }, "ask"],
    ["mcp__jira__delete_issue", {}, "deny"],
    ["mcp__read__file", { path: "src/a.ts" }, "ask"],
    ["list_files", { path: "src" }, "ask"],
    ["constructor", {}, "ask"],
  ] as const) {
    it(`${tool} ${JSON.stringify(input)}: ${decision}`, () => {
      const checker = createChecker({ roots: [project.root], home: project.path(".."), deny: DENY });
      assert.equal(combined(action(tool, input).calls.map((call) => checker.check(call))).decision, decision);
    });
  }

  it("holds Git Bash on Windows to deny rules, and allows it nothing", () => {
    const { calls, isAsAnalysed } = action("Bash", { command: "echo 'a' && git push" }, "win32");
    const checker = createChecker({ roots: ["C:\\work"], home: "C:\\Users\\me", deny: DENY, platform: "win32" });
    assert.match(checker.check(calls[0]!).reasons[0]!.because, /git push/);
    assert.equal(isAsAnalysed!([]), false);
    const disguised = action("Bash", { command: "echo `git push`" }, "win32").calls;
    assert.notEqual(combined(disguised.map((call) => checker.check(call))).decision, "allow");
  });

  const edit = (old_string: string, new_string: string, more = {}) => ({ old_string, new_string, ...more });
  for (const [tool, before, input, after] of [
    ["Edit", "a\nb\n", edit("a", "$&$&"), "$&$&\nb\n"],
    ["Edit", "a\nb\n", edit("a", ""), "b\n"],
    ["Edit", "a\r\nb\r\n", edit("a\nb", "c\nd"), "c\r\nd\r\n"],
    ["Edit", "a a", edit("a", "b", { replace_all: true }), "b b"],
    ["Edit", "a a", edit("a", "b"), /more than once/],
    ["Edit", "“a”", edit('"a"', "b"), /not in the file/],
    ["Edit", Buffer.of(0x61, 0xe9), edit("a", "b"), /not UTF-8/],
    ["Edit", undefined, edit("", "new"), "new"],
    ["MultiEdit", "a", { edits: [edit("a", "b"), edit("b", "c")] }, "c"],
    ["Edit", "a\r\nb\r\nc\n", edit("b", "x"), "a\r\nx\r\nc\n"],
    ["Edit", "a\r\nb\nc\n", edit("b", "x"), "a\r\nx\nc\n"],
    ["Write", "\uFEFFa\n", { content: "b\n" }, "\uFEFFb\n"],
    ["Write", "a\r\n", { content: "b\n" }, "b\n"],
    ["write_file", "a\r\n", { content: "b\n" }, "b\r\n"],
    ["replace", "a\nb\n", edit("a", ""), "\nb\n"],
    ["replace", "a\nb\n", edit("b\n", "c"), "a\nc\n"],
    ["replace", "a a", edit("a", "b", { allow_multiple: true }), "b b"],
    ["replace", "  a\n  b\n", edit("a\nb", "c"), /not in the file/],
  ] as const) {
    it(`${tool} ${JSON.stringify(input)} makes ${JSON.stringify(String(after))}`, () => {
      if (before !== undefined) project.write({ "f.txt": before });
      const proposed = () => action(tool, { file_path: "f.txt", ...input }).propose!()[0]!.change.after;
      if (typeof after === "string") assert.equal(proposed(), after);
      else assert.throws(proposed, after);
    });
  }

  it("shows a notebook's edit, which the reviewer cannot change", () => {
    const cell = { id: "c1", cell_type: "code", source: ["1"], execution_count: 1, outputs: [{}] };
    project.write({ "n.ipynb": JSON.stringify({ cells: [cell] }) });
    const { change } = action("NotebookEdit", { notebook_path: "n.ipynb", cell_id: "c1", new_source: "2" })
      .propose!()[0]!;
    assert.deepEqual(JSON.parse(change.after!).cells, [{ ...cell, source: "2", execution_count: null, outputs: [] }]);
    assert.equal(change.editable, false);
  });
});
