import path from "node:path";
import * as vscode from "vscode";
import { HOST_NAMES, HOSTS } from "../bridges/hooks/hosts";
import {
  applyChange,
  isConnected,
  outcomeOf,
  planInstall,
  planUninstall,
  settingsFile,
  thisMachine,
  writeHookLauncher,
  type Machine,
  type SettingsChange,
  type Target,
} from "../bridges/hooks/install";
import { ChangePreview, requireSaved } from "./change-preview";
import { installationOf } from "./install-cli";
import { plain } from "./plain";
import { orUndefined } from "../base/errors";
import { showInfo } from "./messages";

interface Choice extends vscode.QuickPickItem {
  readonly target: Target;
  readonly connects: boolean;
}

export async function connectAgent(context: vscode.ExtensionContext): Promise<void> {
  const machine = thisMachine();
  const picked = await vscode.window.showQuickPick(choices(machine), {
    title: "Assent: connect an agent",
    placeHolder: "You see the change to its settings before it is made.",
    matchOnDescription: true,
  });
  if (!picked) return;
  const { target, connects } = picked;
  const change = (connects ? planInstall : planUninstall)(target, machine);
  const isNeeded = change.after !== change.before;
  if (isNeeded && !(await agreed(change, connects ? "Connect" : "Disconnect", HOST_NAMES[target.host]))) return;
  if (isNeeded) requireSaved(change.file);
  if (connects) await writeHookLauncher(installationOf(context), machine.store, machine.platform);
  if (isNeeded) await applyChange(change, machine);
  const said = [outcomeOf(target.host, connects, change), ...(isNeeded ? [] : change.notes)];
  showInfo(said.join(" "));
}

function choices(machine: Machine): Choice[] {
  const folders = vscode.workspace.isTrusted ? (vscode.workspace.workspaceFolders ?? []) : [];
  const roots = folders.filter(({ uri }) => uri.scheme === "file").map(({ uri }) => uri.fsPath);
  return [undefined, ...roots].flatMap((root) =>
    HOSTS.flatMap((host) => {
      const target = { host, root };
      const choice = (verb: string, connects: boolean): Choice => ({
        target,
        connects,
        label: `${verb} ${HOST_NAMES[host]}`,
        description: root === undefined ? "in every project" : plain(`only in ${path.basename(root)}`),
        detail: plain(settingsFile(target, machine)),
      });
      // Choosing a broken file tells its fault, and the others stay on offer.
      return orUndefined(() => isConnected(target, machine))
        ? [choice("Disconnect", false), choice("Reconnect", true)]
        : [choice("Connect", true)];
    }),
  );
}

async function agreed(change: SettingsChange, button: string, host: string): Promise<boolean> {
  const preview = new ChangePreview();
  await preview.showDiff(change.file, change, host);
  const question = [`${button} ${host} with this change to ${change.file}?`, ...change.notes].join(" ");
  return (await preview.ask(question, button, "Cancel")) === button;
}
