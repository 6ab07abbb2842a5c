import * as vscode from "vscode";
import { groupBy } from "../../base/records";
import type { Project } from "../../engine/project";
import { isRuleOrPolicy, type Permission } from "../../engine/permissions";
import { changeOf, type Replay, replay, replaySummary, resultsOf, type RuleChange } from "../../engine/replay";
import { RuleEditor, type RulePlace } from "../../config/edit-rules";
import { parseFile } from "../../config/files";
import { PERSONAL_GRANTS } from "../../config/load";
import type { LogEntry } from "../../log";
import type { RuleList } from "../../policy/rule";
import { meaningOf } from "../../policy/rule-meaning";
import { ruleProblem } from "../../policy/rule-problem";
import { oneLine, plural } from "../../base/text";
import { pageOf } from "../history/wording";
import { showWarning } from "../messages";
import { showPage } from "../pages";
import { plain } from "../plain";
import { openSettings, rewriteSettings } from "./settings-document";

const MAX_SHOWN_CALLS = 200;

const LISTS: readonly (vscode.QuickPickItem & { list: RuleList })[] = [
  { list: "allow", label: "Allow", description: "runs without asking" },
  { list: "ask", label: "Ask", description: "always asks, whatever is allowed" },
  { list: "deny", label: "Deny", description: "is refused in every mode" },
];

const PLACES: readonly (vscode.QuickPickItem & { place: RulePlace })[] = [
  { place: "workspace", label: "Save to workspace settings", description: "shared with the project" },
  { place: "personal", label: `Save to ${PERSONAL_GRANTS}`, description: "only for you, in this workspace" },
  { place: "user", label: "Save to user settings", description: "only for you, in every workspace" },
];

/** What the Permissions view's commands do. */
export class RuleActions {
  private readonly rules: RuleEditor;

  constructor(private readonly project: Project) {
    this.rules = new RuleEditor(project.config, rewriteSettings);
  }

  async add(): Promise<void> {
    const { list } = (await vscode.window.showQuickPick(LISTS, { title: "Assent: add a rule" })) ?? {};
    const rule = list && (await askForRule(`Assent: add a rule to ${list}`, list));
    if (!list || !rule) return;
    const { config } = this.project;
    const usual = config.get("saveGrants");
    const places = PLACES.filter(
      ({ place }) => (place !== "personal" || list === "allow") && (place !== "workspace" || config.location.roots[0]),
    ).sort((a, b) => Number(b.place === usual) - Number(a.place === usual));
    const chosen = await this.preview({ add: { list, rule } }, places);
    if (chosen) await this.rules.add(list, rule, chosen.place);
  }

  /** A policy has several keys, and is edited in its file. */
  async edit(permission: Permission): Promise<void> {
    const { list, entry, source } = permission;
    if (!entry || (list !== "allow" && list !== "ask" && list !== "deny")) return this.reveal(permission);
    const rule = await askForRule(`Assent: edit a rule of ${list}`, list, entry.value);
    if (!rule || rule === entry.value) return;
    const change = { add: { list, rule, root: entry.root }, remove: entry } as const;
    if (await this.preview(change, [{ label: plain(`Save to ${source}`) }])) await this.rules.edit(entry, rule);
  }

  /** Taking a restriction away loosens, so that asks first. Returns whether it was revoked. */
  async revoke(permission: Permission): Promise<boolean> {
    const { list, rule, source, entry } = permission;
    const remove = { label: plain(`Remove it from ${source}`) };
    const restricts = entry && list !== "allow" && isRuleOrPolicy(list);
    if (restricts && !(await this.preview({ remove: entry }, [remove]))) return false;
    await permission.revoke();
    const other = this.project.config.entries.find(({ setting, value }) => setting === list && value === entry?.value);
    if (other) showWarning(`${oneLine(rule, 200)} is gone from ${source}, but ${other.source} holds it too.`);
    return true;
  }

  async move({ entry }: Permission): Promise<boolean> {
    if (entry) await this.rules.move(entry);
    return entry !== undefined;
  }

  async reveal({ entry, source }: Permission): Promise<void> {
    // What is kept in the user's store has no line to show.
    if (!entry || (entry.file === undefined && !source.endsWith(" settings"))) return;
    const { editor, file } =
      entry.file === undefined
        ? await openSettings(entry.origin)
        : { editor: await vscode.window.showTextDocument(vscode.Uri.file(entry.file)), file: entry.file };
    const line = parseFile({ ...entry, file }, editor.document.getText()).lineOf?.(entry.path ?? []) ?? 1;
    const { range } = editor.document.lineAt(line - 1);
    editor.selection = new vscode.Selection(range.start, range.end);
    editor.revealRange(range, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
  }

  async switchSaveGrants(): Promise<void> {
    const { config } = this.project;
    const picked = await vscode.window.showQuickPick(
      [
        { label: "Shared", description: "in workspace settings", value: "workspace" },
        { label: "Only for me", description: `in ${PERSONAL_GRANTS}`, value: "personal" },
      ],
      { title: "Assent: where Approve always saves a rule" },
    );
    if (!picked) return;
    await vscode.workspace.getConfiguration("assent").update("saveGrants", picked.value, true);
    config.refresh();
    const winner = config.entries.findLast(({ setting }) => setting === "saveGrants");
    if (winner && winner.value !== picked.value)
      showWarning(`Your choice is saved, but ${winner.source} overrides it with "${winner.value}".`);
  }

  /** Shows the logged calls that a change would decide differently, below the ways to save it. */
  private async preview<Choice extends vscode.QuickPickItem>(
    change: RuleChange,
    choices: readonly Choice[],
  ): Promise<Choice | undefined> {
    const { add, remove } = change;
    const what = add ? `${add.list} ${add.rule}` : `remove ${remove?.setting} ${remove?.value}`;
    const result = await vscode.window.withProgress(
      { location: vscode.ProgressLocation.Window, title: "Assent: replaying the log" },
      () => replay(this.project, change),
    );
    for (;;) {
      const picked = await vscode.window.showQuickPick<Choice | CallItem>([...choices, ...callItems(result)], {
        title: plain(`Assent: ${oneLine(what, 80)}`),
        placeHolder: replaySummary(result),
        ignoreFocusOut: true,
      });
      if (!picked || !("call" in picked)) return picked;
      if (picked.call) await showPage(...pageOf(picked.call));
    }
  }
}

type CallItem = vscode.QuickPickItem & { call: LogEntry | undefined };

/** Calls that are alike are listed once, with their number. */
function callItems({ changed }: Replay): CallItem[] {
  const alike = groupBy(changed, (change) => `${changeOf(change)} ${change.entry.tool} ${change.entry.subject}`);
  const items = [...alike.values()].slice(0, MAX_SHOWN_CALLS).map((same) => {
    const { entry } = same[0]!;
    const count = same.length > 1 ? `${plural(same.length, "call")} ` : "";
    const description = `${count}${changeOf(same[0]!)} (${resultsOf(same.map((each) => each.entry))})`;
    return { label: plain(oneLine(entry.subject, 120)), description, call: entry };
  });
  const label = alike.size > items.length ? `the newest ${items.length} that would change` : "would change";
  return [{ label, kind: vscode.QuickPickItemKind.Separator, call: undefined }, ...items];
}

async function askForRule(title: string, list: RuleList, value?: string): Promise<string | undefined> {
  const typed = await vscode.window.showInputBox({
    title,
    value,
    prompt: "Such as run(git commit *), edit(src/**), fetch(example.com) or @checks.",
    ignoreFocusOut: true,
    validateInput(rule) {
      if (rule.trim() === "") return undefined;
      const problem = ruleProblem(rule, list);
      const { Error: Fault, Info } = vscode.InputBoxValidationSeverity;
      return { message: plain(problem ?? `Covers ${meaningOf(rule)}.`), severity: problem ? Fault : Info };
    },
  });
  return typed?.trim();
}
