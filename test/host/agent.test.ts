import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import * as vscode from "vscode";
import { watchProblems } from "../../src/editor/problems";
import { edit, read } from "../support/calls";
import { eventually } from "../support/eventually";
import { execute, open, project, proposal, proposalTab, replaceIn, useAgent } from "./assent";

describe("the agent in the editor", () => {
  const agent = useAgent();

  it("hears of an error that its edit caused, and not of an older one", async () => {
    project().write({ "older.json": "[1,,]\n", "broken.json": '{ "a": 1, "b": 2 }\n' });
    const older = (await open("older.json")).document.uri;
    await eventually(() => assert.notDeepEqual(vscode.languages.getDiagnostics(older), []));
    const broken = (await open("broken.json")).document.uri;
    // The second edit holds the run until the language server has looked, however long that takes.
    const told = agent.run(edit("broken.json", "1,", "1"), edit("older.json", "1", "2"));
    await proposalTab("broken.json");
    await execute("assent.approveOnce");
    await proposalTab("older.json");
    await open("broken.json");
    await eventually(() => assert.notDeepEqual(vscode.languages.getDiagnostics(broken), []));
    await execute("assent.reject");
    await told;
    const sent = JSON.stringify(agent.model.requests.at(-1)!.body.messages);
    assert.match(sent, /broken\.json:1: Expected comma/);
    assert.doesNotMatch(sent, /older\.json:/);
  });

  it("does not hear of an error in a file that another run edited meanwhile", async () => {
    const [mine, theirs] = [project().path("mine.txt"), project().path("theirs.txt")];
    const [first, second] = [watchProblems(), watchProblems()];
    const { signal } = new AbortController();
    await first.news([mine], signal);
    await second.news([theirs], signal);
    const errors = vscode.languages.createDiagnosticCollection();
    try {
      for (const file of [mine, theirs])
        errors.set(vscode.Uri.file(file), [new vscode.Diagnostic(new vscode.Range(0, 0, 0, 1), "Broken.")]);
      assert.deepEqual(await first.news([], signal), [{ path: mine, text: "1: Broken." }]);
      assert.deepEqual(await second.news([], signal), [{ path: theirs, text: "1: Broken." }]);
    } finally {
      errors.dispose();
    }
  });

  for (const [language, code] of [
    ["javascript", "console.log(6 * 7);\n"],
    ["python", "print(6 * 7)\n"],
  ]) {
    it(`shows ${language} in its language, and read-only, before it runs`, async () => {
      const told = agent.run({ tool: "execute_code", input: { language, code } });
      const document = await eventually(() => {
        const shown = vscode.window.visibleTextEditors.find(({ document }) => document.getText() === code);
        assert.equal(shown?.document.languageId, language);
        return shown!.document;
      });
      assert.equal(vscode.workspace.fs.isWritableFileSystem(document.uri.scheme), false);
      await execute("assent.reject");
      assert.match((await told)[0]!, /rejected/);
    });
  }

  for (const [answer, status, requests] of [
    ["approveOnce", "done", 5],
    ["reject", "stopped", 4],
  ] as const) {
    it(`pauses at a fourth call with the same result, and is ${status} after ${answer}`, async () => {
      project().write({ "same.txt": "same\n" });
      const running = agent.start(...Array.from({ length: 4 }, () => read("same.txt")));
      await agent.model.request(3);
      // A question opens no tab to wait for, and an answer that comes before it is dropped.
      let hasEnded = false;
      void running.then(() => (hasEnded = true));
      await eventually(async () => {
        await execute(`assent.${answer}`);
        assert.ok(hasEnded);
      });
      assert.deepEqual([(await running).status, agent.model.requests.length], [status, requests]);
    });
  }

  it("shows a notebook's change as cells, and keeps the outputs of the others", async () => {
    const cell = (source: string, outputs: object[] = []) => ({
      cell_type: "code",
      metadata: {},
      source: [source],
      outputs,
    });
    const kept = cell("print('kept')", [{ output_type: "stream", name: "stdout", text: ["kept\n"] }]);
    const notebook = { cells: [kept, cell("rate = 10")], metadata: {}, nbformat: 4, nbformat_minor: 4 };
    project().write({ "study.ipynb": JSON.stringify(notebook, null, 1) });
    const told = agent.run(edit("study.ipynb", "rate = 10", "rate = 50"));
    const document = await proposal("study.ipynb");
    assert.equal(document.getText(), "<<< cell 1: code >>>\nprint('kept')\n<<< cell 2: code >>>\nrate = 50\n");
    await replaceIn(document, "50", "30");
    await execute("assent.approveOnce");
    await told;
    const { cells } = JSON.parse(project().read("study.ipynb"));
    assert.deepEqual([cells[0], cells[1].source], [kept, ["rate = 30"]]);
  });

  it("leaves a notebook alone that has unsaved cells", async () => {
    const cells = [{ cell_type: "markdown", metadata: {}, source: ["saved"] }];
    const saved = JSON.stringify({ cells, metadata: {}, nbformat: 4, nbformat_minor: 4 });
    project().write({ "draft.ipynb": saved });
    const notebook = await vscode.workspace.openNotebookDocument(vscode.Uri.file(project().path("draft.ipynb")));
    await vscode.window.showNotebookDocument(notebook);
    await replaceIn(notebook.cellAt(0).document, "saved", "typed");
    await eventually(() => assert.ok(notebook.isDirty));
    assert.match((await agent.run(edit("draft.ipynb", "saved", "other")))[0]!, /has unsaved changes/);
    assert.equal(project().read("draft.ipynb"), saved);
    await notebook.save();
  });

  it("edits the unsaved text of a file that is open under another name", async () => {
    project().write({ "true/name.txt": "saved\nend\n" });
    symlinkSync(project().path("true"), project().path("alias"));
    await replaceIn((await open("alias/name.txt")).document, "saved", "typed");
    const told = agent.run(edit("true/name.txt", "end", "last"));
    await proposalTab("name.txt");
    await execute("assent.approveOnce");
    await told;
    assert.equal(project().read("true/name.txt"), "typed\nlast\n");
  });
});
