import * as vscode from "vscode";
import { MODE_NAMES, MODES, type Mode } from "../policy/modes";
import { registerCommands } from "./commands";
import type { Runner } from "./runner";

const ICONS: Record<Mode, string> = {
  default: "shield",
  accept_edits: "edit",
  draft: "git-pull-request-draft",
  plan: "eye",
  dont_ask: "circle-slash",
  bypass_permissions: "warning",
};
const CYCLE: readonly Mode[] = ["default", "accept_edits", "plan"];
const CYCLE_PAUSE_MS = 1500;

/** The status-bar item that shows the open run's mode, and the commands that change it. */
export function modeSwitch(runner: Runner, requestsWait: () => boolean): vscode.Disposable {
  const { config } = runner.project;
  const item = vscode.window.createStatusBarItem("assent.mode", vscode.StatusBarAlignment.Left, 3);
  item.name = "Assent Mode";
  item.command = "assent.switchMode";
  let next: { mode: Mode; timer: NodeJS.Timeout } | undefined;
  const render = (): void => {
    const { label, description } = MODES[runner.mode];
    item.text = `$(${ICONS[runner.mode]}) ${label}${next ? ` → ${MODES[next.mode].label}` : ""}`;
    item.tooltip = `Assent: ${description}. Click to switch.`;
    item.accessibilityInformation = { label: `Assent mode: ${label}`, role: "button" };
    item.backgroundColor =
      runner.mode === "bypass_permissions" ? new vscode.ThemeColor("statusBarItem.errorBackground") : undefined;
  };
  render();
  config.on("change", render);
  item.show();
  const set = (mode: Mode | undefined): void => {
    clearTimeout(next?.timer);
    next = undefined;
    if (mode) config.mode.set(mode);
    else render();
  };
  const commands = registerCommands({
    switchMode: async () => set(await pickMode(runner.mode)),
    cycleMode() {
      const mode = CYCLE[(CYCLE.indexOf(next?.mode ?? runner.mode) + 1) % CYCLE.length]!;
      if (mode !== "accept_edits" || !requestsWait()) return set(mode);
      // The way to Plan leads through Accept Edits, which would approve what waits.
      next = { mode, timer: setTimeout(() => set(mode), CYCLE_PAUSE_MS) };
      render();
    },
  });
  return vscode.Disposable.from(
    commands,
    runner.onDidChangeState(render),
    { dispose: () => config.off("change", render) },
    { dispose: () => set(undefined) },
    item,
  );
}

async function pickMode(current: Mode): Promise<Mode | undefined> {
  const items = MODE_NAMES.map((mode) => ({
    mode,
    label: MODES[mode].label,
    iconPath: new vscode.ThemeIcon(ICONS[mode]),
    description: MODES[mode].description + (mode === current ? " (current)" : ""),
  }));
  const picked = await vscode.window.showQuickPick(items, { placeHolder: "What may the agent do without asking?" });
  if (!picked || picked.mode === current) return undefined;
  return picked.mode !== "bypass_permissions" || (await confirmBypass()) ? picked.mode : undefined;
}

async function confirmBypass(): Promise<boolean> {
  const detail =
    "The agent will change any file and run any command without asking, waiting requests included. " +
    "Only deny rules still hold. Bypass ends when the window reloads.";
  return (
    (await vscode.window.showWarningMessage("Turn off approvals?", { modal: true, detail }, "Bypass")) === "Bypass"
  );
}
