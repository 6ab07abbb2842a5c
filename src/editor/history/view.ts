import path from "node:path";
import * as vscode from "vscode";
import type { Project } from "../../engine/project";
import { displayOf } from "../../gate/tool-display";
import { shortSubject } from "../../present/actions";
import { notesOf, resultOf } from "../../present/log-entry";
import { damageNote, DecisionLog, RESULTS, type LogEntry, type LogFilter } from "../../log";
import { oneLine, plural, visible } from "../../base/text";
import { setContext } from "../commands";
import { offer, showWarning } from "../messages";
import { showPage } from "../pages";
import { plain } from "../plain";
import { firstFolder } from "../folders";
import type { Row, TreeContent } from "./lazy-tree";
import { pageOf, shortTime, whysOf } from "./wording";

const PAGE = 100;

const ICONS: Readonly<Record<LogEntry["result"], [icon: string, colour?: string]>> = {
  allowed: ["check"],
  contained: ["package"],
  approved: ["pass", "testing.iconPassed"],
  rejected: ["circle-slash", "list.warningForeground"],
  denied: ["error", "list.errorForeground"],
  unanswered: ["question"],
  unwritten: ["warning", "list.warningForeground"],
};

/** The newest logged calls that fit a filter. */
export class History implements TreeContent {
  private readonly log: DecisionLog;
  private filter: LogFilter = {};
  private limit = PAGE;

  constructor(private readonly project: Project) {
    this.log = new DecisionLog(project.storeFolder);
    this.setFilter({});
  }

  stamp(): string {
    return JSON.stringify([this.log.stamp, this.filter, this.limit, new Date().toDateString()]);
  }

  rows(): ReturnType<TreeContent["rows"]> {
    let damaged = 0;
    const entries = [...this.log.newestFirst({ ...this.filter, limit: this.limit + 1 }, () => damaged++)];
    const rows = entries.slice(0, this.limit).map(rowOf);
    if (entries.length > this.limit) {
      const title = "Show older calls";
      rows.push({
        label: title,
        iconPath: new vscode.ThemeIcon("ellipsis"),
        command: { title, command: "assent.showOlderCalls" },
      });
    }
    const description = this.filterText;
    const empty = description ? "No logged call fits this filter." : "Each call that the agent makes is listed here.";
    return { rows, description, message: damaged > 0 ? damageNote(damaged) : rows.length === 0 ? empty : undefined };
  }

  setFilter(filter: LogFilter): void {
    [this.filter, this.limit] = [filter, PAGE];
    setContext("historyFiltered", this.filterText !== "");
  }

  showOlder(): void {
    this.limit *= 2;
  }

  open(entry: LogEntry): Promise<void> {
    return showPage(...pageOf(entry));
  }

  async search(): Promise<void> {
    const text = await vscode.window.showInputBox({
      title: "Assent: search the history",
      prompt: "Words from a command, a path, a rule or an answer.",
      value: this.filter.text,
    });
    if (text !== undefined) await this.narrow({ text: text.trim() });
  }

  async chooseFilter(): Promise<void> {
    const tools = new Set<string>();
    for (const { tool } of this.log.newestFirst()) tools.add(tool);
    const choices = (field: "result" | "tool", values: readonly string[]): FilterItem[] => [
      { label: field, kind: vscode.QuickPickItemKind.Separator },
      ...[undefined, ...values].map((value) => ({
        label: plain(value ?? `Any ${field}`),
        description: value === this.filter[field] ? "current" : undefined,
        change: { [field]: value },
      })),
    ];
    const picked = await vscode.window.showQuickPick(
      [...choices("result", RESULTS), ...choices("tool", [...tools].sort())],
      { title: "Assent: show only calls with this result, or of this tool" },
    );
    if (picked?.change) await this.narrow(picked.change);
  }

  /** Saves every call that fits the filter, and not only those in sight. */
  async export(): Promise<void> {
    const format = await vscode.window.showQuickPick(
      [
        { label: "CSV", description: "for a spreadsheet", ending: "csv" },
        { label: "JSON lines", description: "whole records", ending: "jsonl" },
      ],
      { title: plain(`Assent: export the history${this.filterText && ` (${this.filterText})`}`) },
    );
    if (!format) return;
    // Not in the workspace, where it would be committed along with the rest.
    const suggested = path.join(this.project.config.location.home, `assent-history.${format.ending}`);
    const target = await vscode.window.showSaveDialog({ defaultUri: vscode.Uri.file(suggested) });
    if (!target) return;
    const { toCsv, toJsonLines } = await import("../../log/export");
    const entries = this.log.read(this.filter, showWarning);
    await vscode.workspace.fs.writeFile(target, Buffer.from((format.ending === "csv" ? toCsv : toJsonLines)(entries)));
    offer(`Exported ${plural(entries.length, "call")} to ${target.fsPath}.`, "Open", () =>
      vscode.window.showTextDocument(target),
    );
  }

  private async narrow(change: LogFilter): Promise<void> {
    this.setFilter({ ...this.filter, ...change });
    await vscode.commands.executeCommand("assent.history.focus");
  }

  private get filterText(): string {
    const { text, result, tool } = this.filter;
    return [text && `“${text}”`, result, tool].filter(Boolean).join(", ");
  }
}

type FilterItem = vscode.QuickPickItem & { change?: LogFilter };

function rowOf(entry: LogEntry): Row {
  const [icon, colour] = ICONS[entry.result];
  const { tool, time, agent } = entry;
  const root = firstFolder();
  const subject = shortSubject(entry, root);
  const summary = [resultOf(entry), shortTime(time), agent].filter(Boolean).join(", ");
  const isCommand = displayOf(tool).kind === "command";
  return {
    label: plain(oneLine(isCommand ? subject : `${tool} ${subject}`, 120)),
    description: plain(oneLine(summary, 120)),
    tooltip: visible([subject, summary, ...notesOf(entry, root), ...whysOf(entry).slice(0, 5)].join("\n")),
    iconPath: new vscode.ThemeIcon(icon, colour === undefined ? undefined : new vscode.ThemeColor(colour)),
    command: { title: "Show", command: "assent.showLoggedCall", arguments: [entry] },
  };
}
