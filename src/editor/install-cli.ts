import { homedir } from "node:os";
import path from "node:path";
import * as vscode from "vscode";
import which from "which";
import { writeHookLauncher } from "../bridges/hooks/install";
import {
  isLauncher,
  launcherIn,
  launcherText,
  writeLauncher,
  type Installation,
} from "../bridges/hooks/install-launcher";
import { storeHome } from "../store/locations";
import { consoleNode } from "./console-node";
import { offer, showWarning, showInfo } from "./messages";
import { bundledRipgrep } from "../tools/search/find-ripgrep";

const CANNOT_PROMPT =
  "On Windows, the assent command needs Node 20.19 or newer to ask you anything. Install Node, restart the editor, and install the command again.";

const file = (): string => launcherIn(path.join(homedir(), ".local"), process.platform);

export async function installCli(context: vscode.ExtensionContext): Promise<void> {
  if (!(await write(context))) showWarning(CANNOT_PROMPT);
  const installed = `Installed ${file()}.`;
  const found = (await which("assent", { all: true, nothrow: true })) ?? [];
  const place = found.findIndex((each) => path.relative(each, file()) === "");
  if (place === 0) showInfo(`${installed} Try: assent --help`);
  else if (place > 0) showWarning(`${installed} But ${found[0]} comes before it on your PATH.`);
  else {
    const [line, where] =
      process.platform === "win32"
        ? [path.dirname(file()), "to Path, under “Edit environment variables for your account”"]
        : ['export PATH="$HOME/.local/bin:$PATH"', "to your shell's start-up file, such as ~/.zshrc or ~/.bashrc"];
    const message = `${installed} Its folder is not on your PATH: add ${line} ${where}, and open a new terminal.`;
    offer(message, "Copy", () => vscode.env.clipboard.writeText(line));
  }
}

/** After an update of the editor or the extension. A launcher that the user removed stays removed. */
export async function refreshCli(context: vscode.ExtensionContext): Promise<void> {
  if (isLauncher(file())) await write(context);
  if (isLauncher(launcherIn(storeHome(), process.platform)))
    await writeHookLauncher(installationOf(context), storeHome(), process.platform);
}

export function installationOf({ extensionPath: extension }: vscode.ExtensionContext): Installation {
  return { node: process.execPath, extension, ripgrep: bundledRipgrep(vscode.env.appRoot, process) };
}

/** Returns whether the command can prompt. */
async function write(context: vscode.ExtensionContext): Promise<boolean> {
  const isWindows = process.platform === "win32";
  const node = isWindows ? await consoleNode(process.env.PATH) : undefined;
  await writeLauncher(file(), launcherText({ ...installationOf(context), consoleNode: node }, process.platform));
  return !isWindows || node !== undefined;
}
