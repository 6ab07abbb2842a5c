import * as vscode from "vscode";
import { isHomeOfKey, type Endpoint } from "../../models/endpoint";
import { PROVIDERS } from "../../models/providers";

export type KeyStorage = Pick<vscode.ExtensionContext, "secrets">;

/** `key` is undefined where the server takes none. */
export interface Credential {
  readonly key: string | undefined;
}

/** Stored in place of a key: the user chose the provider's variable, or no key, for this address. */
const [FROM_VARIABLE, NO_KEY] = ["(variable)", "(none)"];

/** A key is stored for one provider at one origin, so a changed base URL never receives it. */
function slotOf({ provider, origin }: Endpoint): string {
  return `key ${provider} ${origin}`;
}

function variableOf({ provider }: Endpoint): string | undefined {
  return process.env[PROVIDERS[provider].keyVariable]?.trim() || undefined;
}

/** Undefined where the user must be asked. */
export async function knownKey({ secrets }: KeyStorage, endpoint: Endpoint): Promise<Credential | undefined> {
  const stored = await secrets.get(slotOf(endpoint));
  if (stored === NO_KEY) return { key: undefined };
  if (stored && stored !== FROM_VARIABLE) return { key: stored };
  const key = variableOf(endpoint);
  if (!key) return PROVIDERS[endpoint.provider].needsKey ? undefined : { key };
  const usersBaseUrl = vscode.workspace.getConfiguration("assent").inspect<string>("baseUrl")?.globalValue;
  return stored === FROM_VARIABLE || isHomeOfKey(endpoint, usersBaseUrl) ? { key } : undefined;
}

/** Asks which key goes to this address, and stores the answer. Undefined where the user cancels. */
export async function askForKey(storage: KeyStorage, endpoint: Endpoint): Promise<Credential | undefined> {
  const stored = await storage.secrets.get(slotOf(endpoint));
  const ready = [
    ...(stored && ![FROM_VARIABLE, NO_KEY].includes(stored) ? [{ label: "Keep the saved key", value: stored }] : []),
    ...(variableOf(endpoint)
      ? [{ label: `Use ${PROVIDERS[endpoint.provider].keyVariable}`, value: FROM_VARIABLE }]
      : []),
  ];
  const other = { label: "Enter another key…", value: undefined };
  const options = { title: `Assent: Key for ${endpoint.origin}`, ignoreFocusOut: true };
  const picked = ready.length > 0 ? await vscode.window.showQuickPick([...ready, other], options) : other;
  const value = picked && (picked.value ?? (await typedKey(endpoint, options)));
  if (value === undefined) return undefined;
  await storage.secrets.store(slotOf(endpoint), value);
  return knownKey(storage, endpoint);
}

async function typedKey({ provider }: Endpoint, options: vscode.InputBoxOptions): Promise<string | undefined> {
  const { label, needsKey } = PROVIDERS[provider];
  const typed = await vscode.window.showInputBox({
    ...options,
    password: true,
    placeHolder: needsKey ? `${label} API key` : "API key, or nothing if the server takes none",
    prompt: "It is kept in VS Code's secret storage, and sent only to this address.",
    validateInput(text) {
      if (text.trim() === "") return needsKey ? "Paste the key." : undefined;
      return /^[!-~]+$/.test(text.trim()) ? undefined : "A key has only ASCII characters, and no spaces.";
    },
  });
  return typed === undefined ? undefined : typed.trim() || NO_KEY;
}
