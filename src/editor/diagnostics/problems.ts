import path from "node:path";
import * as vscode from "vscode";
import { editTo } from "../documents";
import { configFiles, type ConfigFile } from "../../config/files";
import { lintFile, type FileProblem } from "../../config/lint/file";
import { withValueAt } from "../../config/edit-entry";
import type { LiveConfig } from "../../config/live-config";
import { oneLine, visible } from "../../base/text";
import { plain } from "../plain";

const TYPING_PAUSE_MS = 250;

/** Shows the problems of each open settings file, with their quick fixes. */
export class RuleProblems implements vscode.Disposable, vscode.CodeActionProvider {
  private readonly collection = vscode.languages.createDiagnosticCollection("assent");
  private readonly found = new WeakMap<vscode.TextDocument, { version: number; problems: FileProblem[] }>();
  private readonly listeners: vscode.Disposable;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly config: LiveConfig,
    private readonly isUserSettings: (uri: vscode.Uri) => boolean,
  ) {
    const touched = (document: vscode.TextDocument): void => (this.placeOf(document) ? this.schedule() : undefined);
    config.on("change", this.schedule);
    this.listeners = vscode.Disposable.from(
      vscode.workspace.onDidOpenTextDocument(touched),
      vscode.workspace.onDidChangeTextDocument(({ document }) => touched(document)),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => this.collection.delete(uri)),
      vscode.languages.registerCodeActionsProvider(
        { pattern: "**/{settings.json,*.code-workspace,config.yaml,config.yml}" },
        this,
        { providedCodeActionKinds: [vscode.CodeActionKind.QuickFix] },
      ),
    );
    this.lintOpenFiles();
  }

  provideCodeActions(document: vscode.TextDocument, range: vscode.Range): vscode.CodeAction[] {
    const place = this.placeOf(document);
    if (!place) return [];
    const last = this.found.get(document);
    const problems = last?.version === document.version ? last.problems : this.lint(document, place);
    return problems.flatMap((problem) => {
      const { entry, replacement } = problem;
      const diagnostic = diagnosticOf(problem, document);
      if (!entry || !diagnostic.range.intersection(range)) return [];
      return [...new Set([replacement, undefined])].flatMap((value) => {
        const text = withValueAt(place, document.getText(), entry.path, value);
        if (text === undefined) return [];
        const title = value === undefined ? "Remove this rule" : plain(`Change to ${oneLine(value, 200)}`);
        const action = new vscode.CodeAction(title, vscode.CodeActionKind.QuickFix);
        action.diagnostics = [diagnostic];
        action.edit = editTo(document, text);
        return action;
      });
    });
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.config.off("change", this.schedule);
    this.listeners.dispose();
    this.collection.dispose();
  }

  private readonly schedule = (): void => {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.lintOpenFiles(), TYPING_PAUSE_MS);
  };

  private lintOpenFiles(): void {
    for (const document of vscode.workspace.textDocuments) {
      const place = this.placeOf(document);
      if (place) this.lint(document, place);
    }
  }

  private lint(document: vscode.TextDocument, place: ConfigFile): FileProblem[] {
    const others = this.config.entries.filter(({ source }) => source !== place.source);
    const problems = lintFile(place, document.getText(), others);
    this.found.set(document, { version: document.version, problems });
    const diagnostics = problems.map((problem) => diagnosticOf(problem, document));
    this.collection.set(document.uri, diagnostics);
    return problems;
  }

  private placeOf({ uri, fileName }: vscode.TextDocument): ConfigFile | undefined {
    if (this.isUserSettings(uri)) return { file: fileName, source: "user settings", origin: "user" };
    if (uri.scheme !== "file") return undefined;
    return configFiles(this.config.location).find(({ file }) => path.relative(file, fileName) === "");
  }
}

function diagnosticOf({ kind, message, line, entry }: FileProblem, document: vscode.TextDocument): vscode.Diagnostic {
  const { Error, Warning, Information } = vscode.DiagnosticSeverity;
  const severity = kind === "unreadable" ? Error : kind === "shadowed" ? Information : Warning;
  const { range, firstNonWhitespaceCharacterIndex: indent } = document.lineAt(Math.min(line, document.lineCount) - 1);
  const span = entry?.span?.map((offset) => document.positionAt(offset));
  const [start = range.start.translate(0, indent), end = range.end] = span ?? [];
  const diagnostic = new vscode.Diagnostic(new vscode.Range(start, end), visible(message), severity);
  diagnostic.source = "Assent";
  diagnostic.code = kind;
  if (kind === "shadowed") diagnostic.tags = [vscode.DiagnosticTag.Unnecessary];
  return diagnostic;
}
