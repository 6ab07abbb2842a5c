import { randomUUID } from "node:crypto";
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
import { installationOf } from "./install-cli";
import { plain } from "./plain";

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
  if (isNeeded && vscode.workspace.textDocuments.some(({ fileName, isDirty }) => isDirty && fileName === change.file))
    throw new Error(`${change.file} has unsaved changes. Save it, and try again.`);
  if (connects) await writeHookLauncher(installationOf(context), machine.store, machine.platform);
  if (isNeeded) await applyChange(change, machine);
  const said = [outcomeOf(target.host, connects, change), ...(isNeeded ? [] : change.notes)];
  void vscode.window.showInformationMessage(plain(said.join(" ")));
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
      return isKnownConnected(target, machine)
        ? [choice("Disconnect", false), choice("Reconnect", true)]
        : [choice("Connect", true)];
    }),
  );
}

function isKnownConnected(target: Target, machine: Machine): boolean {
  try {
    return isConnected(target, machine);
  } catch {
    // Choosing the file tells its fault, and the others stay on offer.
    return false;
  }
}

async function agreed({ file, before, after, notes }: SettingsChange, button: string, host: string): Promise<boolean> {
  // A scheme of its own, so that an earlier preview's button never stands beside a later one's text.
  const scheme = `assent-connect-${randomUUID()}`;
  const name = path.basename(file);
  const sides = ["before", "after"].map((side) => vscode.Uri.from({ scheme, path: `/${side}/${name}` }));
  const provider = vscode.workspace.registerTextDocumentContentProvider(scheme, {
    provideTextDocumentContent: (uri) => (uri.path === sides[0]!.path ? before : after),
  });
  await vscode.commands.executeCommand("vscode.diff", ...sides, `${name} (${host})`, { preview: false });
  const question = [`${button} ${host} with this change to ${file}?`, ...notes].join(" ");
  const answer = await vscode.window.showInformationMessage(plain(question), button, "Cancel");
  const isOwn = ({ input }: vscode.Tab): boolean =>
    input instanceof vscode.TabInputTextDiff && input.modified.scheme === scheme;
  await vscode.window.tabGroups.close(vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs).filter(isOwn));
  provider.dispose();
  return answer === button;
}
