import assert from "node:assert/strict";
import { readFileSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import * as vscode from "vscode";
import type { RunResult } from "../../src/agent/events";
import { oneTurnEach } from "../support/calls";
import { eventually } from "../support/eventually";
import { Folder } from "../support/folder";
import { ModelServer } from "../support/model-server";
import type { ScriptedCall } from "../support/model-wire";

export const execute = vscode.commands.executeCommand;

export async function assent(): Promise<vscode.Extension<unknown>> {
  const extension = vscode.extensions.getExtension("assent.assent");
  assert.ok(extension, "Assent is not installed.");
  await extension.activate();
  return extension;
}

export function project(): Folder {
  return new Folder(vscode.workspace.workspaceFolders![0]!.uri.fsPath);
}

/** Sets `assent.*` user settings, or those of another section. `undefined` removes one. */
export async function configure(values: Record<string, unknown>, section = "assent"): Promise<void> {
  for (const [name, value] of Object.entries(values)) {
    await vscode.workspace.getConfiguration(section).update(name, value, vscode.ConfigurationTarget.Global);
  }
}

export async function runAgent(task: string): Promise<RunResult> {
  return execute<RunResult>("assent.runAgent", task);
}

export function tabs(): vscode.Tab[] {
  return vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs);
}

export function proposalTabs() {
  return tabs().filter(
    (tab): tab is vscode.Tab & { input: vscode.TabInputTextDiff } =>
      tab.input instanceof vscode.TabInputTextDiff && tab.input.modified.scheme === "assent-proposal",
  );
}

/** Waits for the diff of the file with this name. */
export function proposalTab(name = "") {
  return eventually(() => {
    const tab = proposalTabs().find(({ label }) => label.includes(`${name} (proposed)`));
    assert.ok(tab, `No diff opened for ${name}.`);
    return tab;
  });
}

/** Waits for a file's diff, and returns the side that can be edited. */
export async function proposal(name: string): Promise<vscode.TextDocument> {
  return vscode.workspace.openTextDocument((await proposalTab(name)).input.modified);
}

export async function open(file: string): Promise<vscode.TextEditor> {
  return vscode.window.showTextDocument(vscode.Uri.file(project().path(file)), { preview: false });
}

/** Changes a document without saving it. */
export async function replaceIn(document: vscode.TextDocument, find: string, text: string): Promise<void> {
  const start = document.getText().indexOf(find);
  assert.notEqual(start, -1, `${document.fileName} does not hold ${find}`);
  const change = new vscode.WorkspaceEdit();
  change.replace(
    document.uri,
    new vscode.Range(document.positionAt(start), document.positionAt(start + find.length)),
    text,
  );
  assert.ok(await vscode.workspace.applyEdit(change));
}

/** Assent's bundles that this process has loaded and that hold a model SDK, known by the mark on the SDK's errors. */
export async function loadedModelBundles(): Promise<string[]> {
  const { extensionPath } = await assent();
  const loaded = Object.keys(createRequire(path.join(extensionPath, "package.json")).cache).filter((file) =>
    file.startsWith(extensionPath + path.sep),
  );
  assert.ok(loaded.length > 0, "Not even the main bundle is listed as loaded.");
  return loaded.filter((file) => readFileSync(file, "utf8").includes("vercel.ai.error"));
}

/** Gives the enclosing `describe` an agent with a scripted model, and leaves no run, tab or rule behind each test. */
export function useAgent() {
  let model: ModelServer;
  let running: Promise<RunResult> | undefined;

  before(async () => {
    await assent();
    model = await ModelServer.start();
    await configure({ model: "openai-compatible/scripted", baseUrl: model.url });
  });

  afterEach(async () => {
    await execute("assent.stop");
    await running;
    // An answered diff saves and closes itself, which may end after the run does.
    await eventually(() =>
      assert.deepEqual(
        proposalTabs().map(({ label }) => label),
        [],
      ),
    );
    for (const document of vscode.workspace.textDocuments.filter(({ isDirty }) => isDirty)) await document.save();
    await execute("workbench.action.closeAllEditors");
    rmSync(project().path(".vscode/settings.json"), { force: true });
  });

  after(async () => {
    await configure({ model: undefined, baseUrl: undefined });
    await model.close();
  });

  /** The model makes these calls, one in each turn. */
  function start(...calls: ScriptedCall[]): Promise<RunResult> {
    model.script(...oneTurnEach(calls), { text: "Done." });
    return (running = runAgent("Do the task."));
  }

  return {
    get model() {
      return model;
    },
    start,
    /** Resolves at the run's end, with what the model was told of each call. */
    async run(...calls: ScriptedCall[]): Promise<string[]> {
      const result = await start(...calls);
      assert.equal(result.status, "done", result.error);
      return model.toolResults;
    },
  };
}
