import * as vscode from "vscode";
import type { Project } from "../engine/project";
import { sendTestRequest } from "../engine/test-request";
import { itemsOf } from "../config/entries";
import { messageOf } from "../base/errors";
import { plain } from "./plain";

/** What each service needs, and a hint for each. */
const SERVICES: Record<string, Record<string, string>> = {
  slack: {
    SLACK_BOT_TOKEN: "The bot's token, starting with xoxb-",
    SLACK_CHANNEL: "The id of a channel that the bot is in, or of a direct message",
    SLACK_APPROVERS: "The member ids whose answers count, separated by commas",
  },
  telegram: {
    TELEGRAM_BOT_TOKEN: "The token from BotFather",
    TELEGRAM_CHAT_ID: "The chat's id",
    TELEGRAM_APPROVERS: "The user ids whose answers count, separated by commas. Your private chat needs no list",
  },
  discord: {
    DISCORD_BOT_TOKEN: "The bot's token",
    DISCORD_CHANNEL_ID: "The channel's id",
    DISCORD_APPROVERS: "The user ids whose answers count, separated by commas. A direct message needs no list",
  },
  webhook: {
    APPROVAL_WEBHOOK_URL: "Where requests are posted",
    APPROVAL_WEBHOOK_SECRET: "The signing secret, starting with whsec_",
  },
  http: {},
};

const NOT_CHATS: Record<string, string> = { webhook: "a service of your own", http: "a dashboard in your browser" };

export async function setUpBackend(
  project: Project,
  store: (name: string, value: string) => Thenable<void>,
): Promise<void> {
  project.config.refresh();
  // Choosing a service must not turn `secure` off, and that asks only in a chat.
  const isSecure = project.config.get("backend") === "secure";
  const items = Object.keys(SERVICES)
    .map((label) => ({ label, description: NOT_CHATS[label] }))
    .filter(({ label }) => !(isSecure && label in NOT_CHATS));
  const { label: name } =
    (await vscode.window.showQuickPick(items, { placeHolder: "Where else should requests go?" })) ?? {};
  if (name === undefined) return;
  for (const [variable, prompt] of Object.entries(SERVICES[name]!)) {
    if (project.config.variables[variable]) continue;
    const options = {
      title: variable,
      prompt,
      placeHolder: "Leave it empty to keep what is saved",
      ignoreFocusOut: true,
    };
    const value = await vscode.window.showInputBox({ ...options, password: /TOKEN|SECRET/.test(variable) });
    if (value === undefined) return;
    if (value.trim()) await store(variable, value.trim());
  }
  const settings = vscode.workspace.getConfiguration("assent");
  const held: unknown = settings.inspect("approval")?.globalValue;
  const kept = typeof held === "object" ? held : typeof held === "string" && { backend: held };
  const chosen = isSecure ? { via: name } : { backend: name };
  await settings.update("approval", { ...kept, ...chosen }, vscode.ConfigurationTarget.Global);
  await (await project.backends()).close();
  project.config.refresh();
  const key = isSecure ? "via" : "backend";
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
  if (result) void vscode.window.showInformationMessage(plain(result));
}
