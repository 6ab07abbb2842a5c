import * as vscode from "vscode";
import type { LivePolicy } from "../config/live-policy";
import { MODE_NAMES, MODES, type Mode } from "../policy/modes";
import { registerCommands } from "./commands";

const ICONS: Record<Mode, string> = {
  default: "shield",
  accept_edits: "edit",
  plan: "eye",
  dont_ask: "circle-slash",
  bypass_permissions: "warning",
};
const CYCLE: readonly Mode[] = ["default", "accept_edits", "plan"];

/** The status-bar item that shows the engine's mode, and the commands that change it. */
export function modeSwitch(policy: LivePolicy): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("assent.mode", vscode.StatusBarAlignment.Left, 3);
  item.name = "Assent Mode";
  item.command = "assent.switchMode";
  const render = (): void => {
    const { label, description } = MODES[policy.mode];
    item.text = `$(${ICONS[policy.mode]}) ${label}`;
    item.tooltip = `Assent: ${description}. Click to switch.`;
    item.accessibilityInformation = { label: `Assent mode: ${label}`, role: "button" };
    item.backgroundColor =
      policy.mode === "bypass_permissions" ? new vscode.ThemeColor("statusBarItem.errorBackground") : undefined;
  };
  render();
  policy.on("change", render);
  item.show();
  const commands = registerCommands({
    switchMode: () => pickMode(policy),
    cycleMode: () => policy.setMode(CYCLE[(CYCLE.indexOf(policy.mode) + 1) % CYCLE.length]!),
  });
  return vscode.Disposable.from(commands, { dispose: () => policy.off("change", render) }, item);
}

async function pickMode(policy: LivePolicy): Promise<void> {
  const items = MODE_NAMES.map((mode) => ({
    mode,
    label: MODES[mode].label,
    iconPath: new vscode.ThemeIcon(ICONS[mode]),
    description: MODES[mode].description + (mode === policy.mode ? " (current)" : ""),
  }));
  const picked = await vscode.window.showQuickPick(items, { placeHolder: "What may the agent do without asking?" });
  if (!picked || picked.mode === policy.mode) return;
  if (picked.mode !== "bypass_permissions" || (await confirmBypass())) policy.setMode(picked.mode);
}

async function confirmBypass(): Promise<boolean> {
  const detail =
    "The agent will change any file and run any command without asking, waiting requests included. " +
    "Only deny rules still hold. Bypass ends when the window reloads.";
  return (
    (await vscode.window.showWarningMessage("Turn off approvals?", { modal: true, detail }, "Bypass")) === "Bypass"
  );
}
