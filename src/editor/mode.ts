import * as vscode from "vscode";
import { oneLine } from "../base/text";
import { itemsOf } from "../config/entries";
import type { Conversation } from "../engine/conversation";
import type { Project } from "../engine/project";
import { MODE_NAMES, MODES, type Mode } from "../policy/modes";
import { BYPASS_APPLIES } from "../present/draft";
import { registerCommands } from "./commands";
import { confirm, offer } from "./messages";
import { plain } from "./plain";
import type { Runner } from "./runner";
import { BypassElsewhere } from "./runs/bypass-elsewhere";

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

/** The status-bar item that shows the mode of the run in front, and the commands that change it. */
export function modeSwitch(runner: Runner, requestsWait: () => boolean): vscode.Disposable {
  const { runs, project } = runner;
  const { config } = project;
  const item = vscode.window.createStatusBarItem("assent.mode", vscode.StatusBarAlignment.Left, 3);
  item.name = "Assent Mode";
  item.command = "assent.switchMode";
  const bypass = new BypassElsewhere(runner);
  let next: { mode: Mode; timer: NodeJS.Timeout } | undefined;
  const render = (): void => {
    const { label, description } = MODES[runner.mode];
    const forNew = config.mode.current === runner.mode ? "" : ` New runs start in ${MODES[config.mode.current].label}.`;
    item.text = `$(${ICONS[runner.mode]}) ${label}${next ? ` → ${MODES[next.mode].label}` : ""}`;
    item.tooltip = `Assent: ${description}.${forNew} Click to switch.`;
    item.accessibilityInformation = { label: `Assent mode: ${label}.${forNew}`, role: "button" };
    item.backgroundColor =
      runner.mode === "bypass_permissions" ? new vscode.ThemeColor("statusBarItem.errorBackground") : undefined;
    bypass.render();
  };
  render();
  config.on("change", render);
  item.show();
  const cancelNext = (): void => {
    clearTimeout(next?.timer);
    next = undefined;
    render();
  };
  /** `run` is the one that was in front when the person began to choose. */
  const set = (mode: Mode, run: Conversation | undefined): void => {
    cancelNext();
    const wasBypass = (run?.mode ?? config.mode.current) === "bypass_permissions";
    config.mode.set(mode);
    run?.setMode(mode);
    if (wasBypass) bypass.remind(mode);
  };
  let configured = config.get("defaultMode")!;
  /** Only a person changes the mode, so a new default is offered and not applied. */
  const offerDefault = (): void => {
    const mode = config.get("defaultMode")!;
    if (mode === configured) return;
    configured = mode;
    if (mode === config.mode.current || itemsOf(config.entries, "defaultMode").length === 0) return;
    const [label, current] = [MODES[mode].label, MODES[config.mode.current].label];
    offer(
      `The default mode is now ${label}, but this window is still in ${current}.`,
      `Switch to ${label}`,
      async () => {
        const { front } = runs;
        if (await mayEnter(mode, project, front)) set(mode, front);
      },
    );
  };
  config.on("change", offerDefault);
  const commands = registerCommands({
    async switchMode() {
      cancelNext();
      const { front } = runs;
      const mode = await pickMode(runner.mode, front && runs.all.length > 1 ? front.title : undefined);
      const isUnchanged = mode === config.mode.current && mode === (front?.mode ?? mode);
      if (mode && !isUnchanged && (await mayEnter(mode, project, front))) set(mode, front);
    },
    cycleMode() {
      const { front } = runs;
      const mode = CYCLE[(CYCLE.indexOf(next?.mode ?? runner.mode) + 1) % CYCLE.length]!;
      if (mode !== "accept_edits" || !requestsWait()) return set(mode, front);
      // The way to Plan leads through Accept Edits, which would approve what waits.
      next = { mode, timer: setTimeout(() => set(mode, front), CYCLE_PAUSE_MS) };
      render();
    },
  });
  return vscode.Disposable.from(
    commands,
    runs.onDidChange(render),
    runs.onDidSwitch(cancelNext),
    { dispose: () => config.off("change", render).off("change", offerDefault) },
    { dispose: () => clearTimeout(next?.timer) },
    item,
    bypass,
  );
}

/** `title` names the run, where several are open. */
async function pickMode(current: Mode, title: string | undefined): Promise<Mode | undefined> {
  const items = MODE_NAMES.map((mode) => ({
    mode,
    label: MODES[mode].label,
    iconPath: new vscode.ThemeIcon(ICONS[mode]),
    description: MODES[mode].description + (mode === current ? " (current)" : ""),
  }));
  const picked = await vscode.window.showQuickPick(items, {
    title: title && plain(`The mode of “${oneLine(title, 40)}” and of new runs`),
    placeHolder: "What may the agent do without asking?",
  });
  return picked?.mode;
}

async function mayEnter(mode: Mode, project: Project, run: Conversation | undefined): Promise<boolean> {
  if (mode === "bypass_permissions") return confirmBypass(run);
  // The person may have installed what was missing.
  if (mode === "draft" && (await project.probeSandbox()).backEnd !== "overlay") await project.probeSandbox(true);
  return true;
}

function confirmBypass(run: Conversation | undefined): Promise<boolean> {
  const detail =
    (run?.hasUnreviewedWork ? `${BYPASS_APPLIES} ` : "") +
    "The agent will change any file and run any command without asking, waiting requests included. " +
    "Only deny rules still hold. Bypass ends when the window reloads.";
  return confirm("Turn off approvals?", detail, "Bypass");
}
