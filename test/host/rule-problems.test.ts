import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import * as vscode from "vscode";
import { eventually } from "../support/eventually";
import { assent, execute, open, project, replaceIn, tabs } from "./assent";

const SETTINGS = ".vscode/settings.json";
const YAML = ".assent/config.yaml";

function shows(document: vscode.TextDocument, expected: string[]) {
  return eventually(() => {
    const own = vscode.languages.getDiagnostics(document.uri).filter(({ source }) => source === "Assent");
    assert.deepEqual(
      own.map(({ code, range }) => `${code} ${document.getText(range)}`),
      expected,
    );
    return own;
  });
}

describe("rules in the editor's files", () => {
  before(assent);

  afterEach(async () => {
    for (const { isDirty } of vscode.workspace.textDocuments)
      if (isDirty) await execute("workbench.action.revertAndCloseActiveEditor");
    await execute("workbench.action.closeAllEditors");
    for (const file of [SETTINGS, YAML, ".claude"]) rmSync(project().path(file), { force: true, recursive: true });
  });

  it("shows problems as they are typed, and fixes them", async () => {
    project().write({ [YAML]: "permissions:\r\n  allow: [bash]\r\n  deny:\r\n    - read(vault/**)\r\n" });
    const { document } = await open(YAML);
    await shows(document, ["broad bash"]);
    await replaceIn(document, "read(", "raed(");
    const [, misspelt] = await shows(document, ["broad bash", "unreadable raed(vault/**)"]);
    const fixes = await execute<vscode.CodeAction[]>("vscode.executeCodeActionProvider", document.uri, misspelt!.range);
    await vscode.workspace.applyEdit(fixes.find(({ title }) => title.includes("vault"))!.edit!);
    assert.match(document.getText(), /- "read\(vault\/\*\*\)"\r\n$/);
    await shows(document, ["broad bash"]);
    await replaceIn(document, "deny", "denny");
    await shows(document, ["broad bash", "unreadable denny:"]);
  });

  it("imports only once the preview is confirmed", async () => {
    project().write({ ".claude/settings.json": '{ "permissions": { "allow": ["Bash(zap:*)", "WebSearch"] } }' });
    await execute("notifications.clearAll");
    const importing = execute("assent.importRules");
    await eventually(async () => {
      await execute("workbench.action.acceptSelectedQuickOpenItem");
      assert.deepEqual(
        tabs().map(({ label }) => label),
        ["settings.json (import)", "Import report.assent-text"],
      );
    });
    assert.equal(project().has(SETTINGS), false);
    await eventually(async () => {
      await execute("notification.acceptPrimaryAction");
      assert.deepEqual(JSON.parse(project().read(SETTINGS)), { "assent.allow": ["run(zap *)"] });
    });
    await importing;
    assert.deepEqual(tabs(), []);
  });
});
