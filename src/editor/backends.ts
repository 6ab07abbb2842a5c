import * as vscode from "vscode";
import type { Project } from "../engine/project";
import type { BackendHost } from "../approvers/backends";
import { registerCommands } from "./commands";
import { showError, showInfo } from "./messages";
import { plain } from "./plain";

const slotOf = (variable: string): string => `variable ${variable}`;

/** An editor in a browser may rewrite a link that it opens, and drop its fragment. */
async function offerLink(message: string, link: string): Promise<void> {
  const clicked = await vscode.window.showInformationMessage(plain(message), "Open", "Copy Link");
  if (clicked === "Open") await vscode.env.openExternal(vscode.Uri.parse(link));
  else if (clicked) await vscode.env.clipboard.writeText(link);
}

export function backendHost({ secrets }: vscode.ExtensionContext): Pick<BackendHost, "secret" | "notify"> {
  return {
    secret: async (variable) => secrets.get(slotOf(variable)),
    notify(message, link) {
      if (link === undefined) showInfo(message);
      else offerLink(message, link).catch(showError);
    },
  };
}

export function backendCommands({ secrets }: vscode.ExtensionContext, project: Project): vscode.Disposable {
  const store = (variable: string, value: string): Thenable<void> => secrets.store(slotOf(variable), value);
  return registerCommands({
    setUpBackend: async () => (await import("./backend-setup")).setUpBackend(project, store),
    testBackend: async () => (await import("./backend-setup")).testBackend(project),
  });
}
