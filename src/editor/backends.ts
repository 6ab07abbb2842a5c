import * as vscode from "vscode";
import type { Assent } from "../app/assent";
import type { BackendHost } from "../approvers/backends";
import { registerCommands } from "./commands";
import { offer } from "./messages";
import { plain } from "./plain";

const slotOf = (variable: string): string => `variable ${variable}`;

export function backendHost({ secrets }: vscode.ExtensionContext): Pick<BackendHost, "secret" | "notify"> {
  return {
    secret: async (variable) => secrets.get(slotOf(variable)),
    notify(message, link) {
      if (link === undefined) void vscode.window.showInformationMessage(plain(message));
      else offer(message, "Open", () => vscode.env.openExternal(vscode.Uri.parse(link)));
    },
  };
}

export function backendCommands({ secrets }: vscode.ExtensionContext, assent: Assent): vscode.Disposable {
  const store = (variable: string, value: string): Thenable<void> => secrets.store(slotOf(variable), value);
  return registerCommands({
    setUpBackend: async () => (await import("./backend-setup")).setUpBackend(assent, store),
    testBackend: async () => (await import("./backend-setup")).testBackend(assent),
  });
}
