import * as vscode from "vscode";
import type { Engine } from "../../engine/conversation";
import { labelOf, PRESET_LABELS } from "../../config/agents";
import { itemsOf } from "../../config/entries";
import type { LiveConfig, ModelSettings } from "../../config/live-config";
import { endpointOf } from "../../models/endpoint";
import { connect } from "../../models/connect";
import type { Model } from "../../models/model";
import { EDITOR_PREFIX } from "../../models/providers";
import { editorModel, nameOf } from "./editor-model";
import { askForKey, knownKey, type KeyStorage } from "./keys";
import { pickModel } from "./picker";
import { showInfo } from "../messages";

/** The model for a run, or undefined where the user cancels a question. Throws where the settings are wrong. */
export async function currentModel(context: KeyStorage, settings: ModelSettings): Promise<Model | undefined> {
  const { model, baseUrl } = settings;
  if (!model) return defaultModel(context);
  if (model.toLowerCase().startsWith(EDITOR_PREFIX)) return editorModel(await findChat(model));
  const endpoint = endpointOf(model, baseUrl);
  const credential = (await knownKey(context, endpoint)) ?? (await askForKey(context, endpoint));
  return credential && connect(endpoint, credential.key);
}

/** For a new run: where nothing is set up, the user may also choose another vendor's agent. */
export async function currentEngine(context: KeyStorage, config: LiveConfig): Promise<Engine | undefined> {
  const settings = config.modelSettings();
  if (settings.model || (await vscode.lm.selectChatModels()).length > 0) return currentModel(context, settings);
  const choice = await pickModel(context, agentsOf(config));
  return choice && (choice.agent ?? currentModel(context, choice));
}

export async function chooseModel(context: KeyStorage, config: LiveConfig): Promise<void> {
  const hadAgent = Boolean(config.get("agent"));
  const choice = await pickModel(context, agentsOf(config));
  if (!choice) return;
  const configuration = vscode.workspace.getConfiguration("assent");
  const names = choice.agent ? ["agent"] : ["agent", "model", "baseUrl"];
  const overridden = names.find((name) => configuration.inspect(name)?.workspaceValue);
  const caveat = overridden ? ` This workspace sets assent.${overridden} too, which wins here once accepted.` : "";
  // A run keeps the agent that it began with.
  const name = choice.agent ? labelOf(choice.agent) : choice.model;
  const news = choice.agent || hadAgent ? `New runs now use ${name}.` : `Assent's model is now ${name}.`;
  showInfo(news + caveat);
}

function agentsOf({ entries }: LiveConfig): string[] {
  return [...new Set([...Object.keys(PRESET_LABELS), ...itemsOf(entries, "agents").map(({ key }) => key!)])];
}

async function defaultModel(context: KeyStorage): Promise<Model | undefined> {
  const chats = await vscode.lm.selectChatModels();
  const chat = chats.find(({ id }) => id === "auto") ?? chats[0];
  if (chat) return editorModel(chat);
  const choice = await pickModel(context);
  return choice && currentModel(context, choice);
}

/** After the prefix comes `vendor/id`, an id or a family. */
async function findChat(name: string): Promise<vscode.LanguageModelChat> {
  const wanted = name.slice(EDITOR_PREFIX.length);
  const chats = await vscode.lm.selectChatModels();
  const chat =
    chats.find(({ vendor, id }) => wanted === `${vendor}/${id}` || wanted === id) ??
    chats.find(({ family }) => wanted === family);
  if (chat) return chat;
  const offer =
    chats.length > 0 ? `It has ${chats.map(nameOf).join(", ")}.` : "Sign in to its provider, or choose another.";
  throw new Error(`VS Code has no model named ${name}. ${offer}`);
}
