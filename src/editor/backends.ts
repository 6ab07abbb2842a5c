import * as vscode from "vscode";
import type { Project } from "../engine/project";
import type { BackendHost } from "../approvers/backends";
import { registerCommands } from "./commands";
import { openedUrl, openLink } from "./links";
import { showError, showInfo } from "./messages";
import { plain } from "./plain";

const slotOf = (variable: string): string => `variable ${variable}`;

/** The copy is the direct link, which also works where the editor's port proxy is off. */
async function offerLink(message: string, link: string): Promise<void> {
  const clicked = await vscode.window.showInformationMessage(plain(message), "Open", "Copy Link");
  if (clicked === "Open") await openLink(link);
  else if (clicked) await vscode.env.clipboard.writeText(link);
}

export function backendHost({ secrets }: vscode.ExtensionContext): Pick<BackendHost, "secret" | "notify" | "reach"> {
  return {
    secret: async (variable) => secrets.get(slotOf(variable)),
    reach: openedUrl,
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
    async showDashboard() {
      project.config.refreshOrThrow();
      const backends = await project.backends();
      if (backends.channelName !== "http")
        throw new Error("The dashboard is not in use. Choose http in Assent: Set Up an Approval Backend.");
      const { link } = await backends.channel("http");
      offerLink("Whoever has the dashboard's link can answer requests.", link!).catch(showError);
    },
    testBackend: async () => (await import("./backend-setup")).testBackend(project),
  });
}
