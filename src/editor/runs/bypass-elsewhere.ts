import * as vscode from "vscode";
import { oneLine, plural } from "../../base/text";
import type { Conversation } from "../../engine/conversation";
import { MODES, type Mode } from "../../policy/modes";
import { registerCommands } from "../commands";
import { offer } from "../messages";
import type { Runner } from "../runner";

const BYPASS = "bypass_permissions";

/** Keeps Bypass in sight where it holds for another run, or for new ones, but not for the run in front. */
export class BypassElsewhere implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("assent.bypass", vscode.StatusBarAlignment.Left, 2);
  private readonly commands = registerCommands({ endBypass: () => this.end("default") });

  constructor(private readonly runner: Runner) {
    this.item.name = "Assent Bypass in Other Runs";
    this.item.command = "assent.endBypass";
    this.item.backgroundColor = new vscode.ThemeColor("statusBarItem.errorBackground");
  }

  render(): void {
    const { item, runs, runner } = this;
    const where = [
      ...(runs.length > 0 ? [plural(runs.length, "other run")] : []),
      ...(runner.project.config.mode.current === BYPASS ? ["new runs"] : []),
    ].join(" and ");
    if (runner.mode === BYPASS || !where) return item.hide();
    item.text = `$(warning) Bypass in ${where}`;
    item.tooltip = `Assent asks nothing in ${where}. Click to put them in Default mode.`;
    item.show();
  }

  /** Whoever leaves Bypass for `mode` may take it that approvals are back on everywhere. */
  remind(mode: Mode): void {
    const [first, second] = this.runs;
    if (!first || mode === BYPASS) return;
    const who = second ? `${this.runs.length} other runs are` : `The run “${oneLine(first.title, 60)}” is`;
    offer(`${who} still in Bypass mode.`, `Switch to ${MODES[mode].label}`, () => this.end(mode));
  }

  dispose(): void {
    vscode.Disposable.from(this.item, this.commands).dispose();
  }

  private get runs(): Conversation[] {
    return this.runner.runs.all.filter(({ mode }) => mode === BYPASS);
  }

  private end(mode: Mode): void {
    const { mode: forNew } = this.runner.project.config;
    if (forNew.current === BYPASS) forNew.set(mode);
    for (const run of this.runs) run.setMode(mode);
  }
}
