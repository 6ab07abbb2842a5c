import * as vscode from "vscode";
import type { Project } from "../engine/project";
import { sendTestRequest } from "../engine/test-request";
import { CHANNEL_NAMES, CHANNELS, CHAT_NAMES } from "../config/channels";
import { itemsOf } from "../config/entries";
import { messageOf } from "../base/errors";
import { plain } from "./plain";
import { showInfo } from "./messages";

export async function setUpBackend(
  project: Project,
  store: (name: string, value: string) => Thenable<void>,
): Promise<void> {
  project.config.refresh();
  // Choosing a service must not turn `secure` off, and that asks only in a chat.
  const isSecure = project.config.get("backend") === "secure";
  const names = isSecure ? CHAT_NAMES : CHANNEL_NAMES;
  const items = names.map((label) => ({ label, description: CHANNELS[label].description }));
  const { label: name } =
    (await vscode.window.showQuickPick(items, { placeHolder: "Where else should requests go?" })) ?? {};
  if (name === undefined) return;
  for (const [variable, prompt] of Object.entries(CHANNELS[name].variables)) {
    if (project.config.variables[variable]) continue;
    const value = await vscode.window.showInputBox({
      title: variable,
      prompt,
      placeHolder: "Leave it empty to keep what is saved",
      ignoreFocusOut: true,
      password: /TOKEN|SECRET/.test(variable),
    });
    if (value === undefined) return;
    if (value.trim()) await store(variable, value.trim());
  }
  const settings = vscode.workspace.getConfiguration("assent");
  const held: unknown = settings.inspect("approval")?.globalValue;
  const kept = typeof held === "object" ? held : typeof held === "string" && { backend: held };
  const key = isSecure ? "via" : "backend";
  await settings.update("approval", { ...kept, [key]: name }, vscode.ConfigurationTarget.Global);
  await (await project.backends()).close();
  project.config.refresh();
  const winner = itemsOf(project.config.entries, key).at(-1);
  if (winner && winner.parsed !== name)
    throw new Error(`Set approval.${key} to ${name} in ${winner.source}, which overrides your user settings.`);
  await testBackend(project);
}

/** A notification with no button shows only its first line. */
async function showFault(error: unknown): Promise<void> {
  const commands = { "Try Again": "assent.testBackend", "Set Up…": "assent.setUpBackend" };
  const buttons = ["Try Again", "Set Up…"] as const;
  const clicked = await vscode.window.showErrorMessage(plain(messageOf(error)), ...buttons);
  if (clicked) await vscode.commands.executeCommand(commands[clicked]);
}

export async function testBackend(project: Project): Promise<void> {
  const options = { location: vscode.ProgressLocation.Notification, title: "Assent", cancellable: true };
  const result = await vscode.window.withProgress(options, async (progress, token) => {
    const stop = new AbortController();
    token.onCancellationRequested(() => stop.abort());
    return sendTestRequest(project, stop.signal, (message) => progress.report({ message: plain(message) })).catch(
      (error: unknown) => {
        if (!stop.signal.aborted) void showFault(error);
      },
    );
  });
  if (result) showInfo(result);
}
