import * as vscode from "vscode";
import type { Assent } from "../app/assent";
import { sendTestRequest } from "../app/test-request";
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
    TELEGRAM_APPROVERS: "The user ids whose answers count, separated by commas; none for your private chat",
  },
  discord: {
    DISCORD_BOT_TOKEN: "The bot's token",
    DISCORD_CHANNEL_ID: "The channel's id",
    DISCORD_APPROVERS: "The user ids whose answers count, separated by commas; none for a direct message",
  },
  webhook: {
    APPROVAL_WEBHOOK_URL: "Where requests are posted",
    APPROVAL_WEBHOOK_SECRET: "The signing secret, starting with whsec_",
  },
  http: {},
};

export async function setUpBackend(
  assent: Assent,
  store: (name: string, value: string) => Thenable<void>,
): Promise<void> {
  const items = Object.keys(SERVICES).map((label) => ({
    label,
    description: label === "http" ? "a dashboard in your browser" : undefined,
  }));
  const { label: name } =
    (await vscode.window.showQuickPick(items, { placeHolder: "Where else should requests go?" })) ?? {};
  if (name === undefined) return;
  for (const [variable, prompt] of Object.entries(SERVICES[name]!)) {
    if (assent.policy.variables[variable]) continue;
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
  await settings.update(
    "approval",
    { ...(typeof held === "object" && held), backend: name },
    vscode.ConfigurationTarget.Global,
  );
  await (await assent.backends()).close();
  await testBackend(assent);
}

export async function testBackend(assent: Assent): Promise<void> {
  const options = { location: vscode.ProgressLocation.Notification, title: "Assent", cancellable: true };
  const result = await vscode.window.withProgress(options, async (progress, token) => {
    const stop = new AbortController();
    token.onCancellationRequested(() => stop.abort());
    return sendTestRequest(assent, stop.signal, (message) => progress.report({ message: plain(message) })).catch(
      (error: unknown) => {
        if (!stop.signal.aborted) throw error;
      },
    );
  });
  if (result) void vscode.window.showInformationMessage(plain(result));
}
