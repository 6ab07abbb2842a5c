import * as vscode from "vscode";
import { labelOf } from "../../config/agents";
import type { ModelSettings } from "../../config/live-config";
import { endpointOf } from "../../models/endpoint";
import { PROVIDER_NAMES, PROVIDERS, type Provider, type ProviderName } from "../../models/providers";
import { messageOf } from "../../base/errors";
import { nameOf } from "./editor-model";
import { askForKey, type KeyStorage } from "./keys";

const STEP = { title: "Assent: Choose Model", ignoreFocusOut: true };

/** Provider, model, address and key; or one of `agents`. Writes the user's settings, unless they cancel. */
export async function pickModel(
  storage: KeyStorage,
  agents: readonly string[] = [],
): Promise<(ModelSettings & { agent?: string }) | undefined> {
  const configuration = vscode.workspace.getConfiguration("assent");
  const usersOwn = (name: string): string | undefined => configuration.inspect<string>(name)?.globalValue;
  const chats = await vscode.lm.selectChatModels();
  const picked = await vscode.window.showQuickPick<vscode.QuickPickItem & { provider?: ProviderName; agent?: string }>(
    [
      ...(chats.length > 0 ? [{ label: "VS Code", description: "Needs no key", provider: undefined }] : []),
      ...PROVIDER_NAMES.map((provider) => ({ label: PROVIDERS[provider].label, provider })),
      { label: "Other agents", kind: vscode.QuickPickItemKind.Separator },
      ...agents.map((agent) => ({ label: labelOf(agent), description: "Brings its own model and sign-in", agent })),
    ],
    { ...STEP, placeHolder: "Provider" },
  );
  if (!picked) return undefined;
  if (picked.agent) {
    await configuration.update("agent", picked.agent, vscode.ConfigurationTarget.Global);
    return { agent: picked.agent, baseUrl: undefined };
  }
  const choice = picked.provider
    ? await pickEndpoint(storage, picked.provider, { model: usersOwn("model"), baseUrl: usersOwn("baseUrl") })
    : await pickChat(chats);
  if (!choice) return undefined;
  if (agents.length > 0) await configuration.update("agent", undefined, vscode.ConfigurationTarget.Global);
  await configuration.update("baseUrl", choice.baseUrl, vscode.ConfigurationTarget.Global);
  await configuration.update("model", choice.model, vscode.ConfigurationTarget.Global);
  return choice;
}

async function pickChat(chats: vscode.LanguageModelChat[]): Promise<ModelSettings | undefined> {
  const items = chats.map((chat) => ({ label: chat.name, description: nameOf(chat) }));
  const picked = await vscode.window.showQuickPick(items, { ...STEP, placeHolder: "Model" });
  return picked && { model: picked.description, baseUrl: undefined };
}

async function pickEndpoint(
  storage: KeyStorage,
  provider: ProviderName,
  before: ModelSettings,
): Promise<ModelSettings | undefined> {
  // An address that was set for another provider is dropped.
  const kept: Partial<ModelSettings> = before.model?.startsWith(`${provider}/`) ? before : {};
  const { needsKey, defaultUrl, models }: Provider = PROVIDERS[provider];
  const id = await pickId(kept.model ? [...new Set([kept.model.slice(provider.length + 1), ...models])] : models);
  if (!id) return undefined;
  const model = `${provider}/${id}`;
  const url = needsKey && !kept.baseUrl ? defaultUrl : await askForUrl(model, kept.baseUrl || defaultUrl);
  if (url === undefined) return undefined;
  const baseUrl = url === "" || url === defaultUrl ? undefined : url;
  return (await askForKey(storage, endpointOf(model, baseUrl))) && { model, baseUrl };
}

async function pickId(suggestions: readonly string[]): Promise<string | undefined> {
  const other = "Another model…";
  const options = { ...STEP, placeHolder: "Model" };
  const picked = suggestions.length > 0 ? await vscode.window.showQuickPick([...suggestions, other], options) : other;
  if (picked !== other) return picked;
  const typed = await vscode.window.showInputBox({
    ...options,
    prompt: "The model's name, as the server knows it. It must support tool calls.",
    validateInput: (text) => (text.trim() ? undefined : "Type a name."),
  });
  return typed?.trim();
}

async function askForUrl(model: string, value: string | undefined): Promise<string | undefined> {
  const typed = await vscode.window.showInputBox({
    ...STEP,
    value,
    placeHolder: "Base URL",
    prompt: "The server's base URL, which usually ends in /v1.",
    validateInput(text) {
      try {
        endpointOf(model, text);
        return undefined;
      } catch (error) {
        return messageOf(error);
      }
    },
  });
  return typed?.trim();
}
