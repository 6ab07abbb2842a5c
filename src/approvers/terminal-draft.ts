import { oneLine } from "../base/text";
import type { Answer, ApprovalRequest } from "../gate/approver";
import { fileLabel, shortPath } from "../present/actions";
import { describeDraft, type CheckDescription, type DraftDescription } from "../present/draft";
import { bulleted } from "../present/request";
import {
  includedFiles,
  optionalFiles,
  type ChangeSet,
  type FileChange,
  type ReviewerEdits,
} from "../workspace/change-set";
import type { DraftReport } from "../workspace/draft/report";
import { bringsNothing, leavingOut, pathsNamed, type DraftChoices } from "./draft-choices";
import type { Terminal } from "./terminal-io";
import { confirm, type Ask } from "./terminal-keyboard";
import { Pages } from "./terminal-pages";
import { choiceLine, countdown, feedbackIn, terminalRequest, YES, NO, type Line } from "./terminal-request";
import type { Style } from "./terminal-text";

const KEEP: Answer = { choice: "reject" };
/** What the report usually takes of a screen. */
const REPORT_ROWS = 10;
const MAX_COMMITS = 20;

export interface DraftPromptOptions extends Partial<DraftChoices> {
  /** No agent can be started, for feedback or for conflicts. */
  readonly isFinal?: boolean;
}

/** One review of a draft in the terminal. */
export class DraftPrompt {
  readonly bring: Set<string>;
  private readonly leftOut: Set<string>;
  private readonly isFinal: boolean;
  /** What changed since the last look, while that is shown in place of the whole draft. */
  private recent: ChangeSet | undefined;
  private pages: Pages;

  constructor(
    private readonly terminal: Terminal,
    private readonly root: string,
    private readonly request: ApprovalRequest,
    private readonly draft: DraftReport,
    { bring = [], leaveOut = [], isFinal = false }: DraftPromptOptions,
  ) {
    const among = (paths: readonly string[], isOptional: boolean): Set<string> => {
      const chosen = new Set(paths);
      return new Set(this.files(isOptional).flatMap(({ path }) => (chosen.has(path) ? path : [])));
    };
    this.bring = among(bring, true);
    this.leftOut = among([...draft.leftOut, ...leaveOut], false);
    this.isFinal = isFinal;
    this.recent = includedFiles(draft.sinceLastLook).length > 0 ? draft.sinceLastLook : undefined;
    this.pages = this.pagesOf(this.recent);
  }

  get edits(): ReviewerEdits {
    return leavingOut(this.leftOut);
  }

  async ask(ask: Ask, signal: AbortSignal): Promise<Answer> {
    const { request } = this;
    const { headline, diskUse, sinceLastLook } = this.described();
    let lines: Line[] = [
      [],
      [
        ["bold", `${headline}.`],
        ["dim", ` It takes ${diskUse} on disk.`],
      ],
      ...(sinceLastLook
        ? [[["cyan", `${sinceLastLook}${this.recent ? ":" : ". This is the whole draft:"}`]] as Line]
        : []),
      ...(request.policy?.hidesCode ? [] : this.pages.next()),
      ...this.footer(),
    ];
    for (;;) {
      const keys = this.choices()
        .map(([key]) => key.charAt(0).replace("n", "N"))
        .join("/");
      const question = this.mayApprove() ? this.described().approve : "What now";
      const prompt = (): string => `${countdown(request)}${question}? [${keys}] `;
      const typed = (await ask({ lines, prompt, signal }))?.trim();
      const next = typed ? await this.take(ask, typed, signal) : KEEP;
      if (next && "choice" in next) return next;
      lines = next ?? [[["yellow", `That is none of ${keys}.`]], ...this.choices().map(choiceLine)];
    }
  }

  /** The answer, or what to show before asking again. Nothing where the text is no choice. */
  private async take(ask: Ask, typed: string, signal: AbortSignal): Promise<Answer | Line[] | undefined> {
    const word = typed.toLowerCase();
    const feedback = feedbackIn(typed);
    const [, key, name] = /^([xb])\s+(.+)$/i.exec(typed) ?? [];
    if (name) return this.toggle(name, key!.toLowerCase() === "b");
    if (feedback && !this.isFinal) return { choice: "reject", feedback };
    if (NO.includes(word)) return KEEP;
    if (YES.includes(word) && this.mayApprove())
      return {
        choice: "once",
        bring: [...this.bring, ...this.request.draft!.leftOut.filter((file) => !this.leftOut.has(file))],
      };
    if (word === "d" || word === "discard") {
      const isSure = await confirm(ask, "Delete the draft, with all its work? This cannot be undone.", signal);
      return isSure ? { choice: "reject", discard: true } : this.choices().map(choiceLine);
    }
    if (word === "w") [this.recent, this.pages] = [undefined, this.pagesOf(undefined)];
    return ["m", "v", "w"].includes(word)
      ? [...this.pages.next(word === "v"), ...this.footer(word === "v")]
      : undefined;
  }

  private toggle(name: string, isOptional: boolean): Line[] {
    const chosen = isOptional ? this.bring : this.leftOut;
    const paths = pathsNamed(this.files(isOptional), name, this.root);
    if (paths.length === 0)
      return [
        [["yellow", `The draft has no ${isOptional ? "git-ignored output" : "change"} at ${oneLine(name, 200)}.`]],
      ];
    const wereChosen = paths.every((path) => chosen.has(path));
    for (const path of paths) chosen[wereChosen ? "delete" : "add"](path);
    return [[], [["bold", `${this.described().headline}.`]], ...this.footer()];
  }

  /** All that the answer decides, whatever part of the diff is in sight. */
  private footer(all = false): Line[] {
    const { commits, checks, notes, conflicts, optional } = this.described();
    const { files, reasons } = terminalRequest(this.request, this.root, this.terminal.size.columns, this.leftOut);
    const hidden = all ? 0 : Math.max(commits.length - MAX_COMMITS, 0);
    const outputs = (isBrought: boolean): string[] =>
      optional
        .filter(({ path }) => this.bring.has(path) === isBrought)
        .map((file) => fileLabel(file, this.nameOf, false));
    return [
      ...this.pages.note(),
      // First, or a long list would push the rest off the screen.
      ...files,
      ...listed("Commits", [...(hidden > 0 ? [`${hidden} earlier: v lists them`] : []), ...commits.slice(hidden)]),
      [checks.length > 0 ? "Checks" : "No check was run."],
      ...checks.map((check): Line => ["  - ", [styleOf(check), check.text]]),
      ...listed("Git-ignored, and not written", outputs(false), "dim"),
      ...listed("Git-ignored, and brought along", outputs(true)),
      ...listed("Left out", [...this.leftOut].map(this.nameOf), "yellow"),
      ...reasons(all),
      ...notes.map((note): Line => [["yellow", note]]),
      ...listed("Conflicts", conflicts, "red"),
      ...this.choices().map(choiceLine),
    ];
  }

  private choices(): [key: string, label: string][] {
    const { conflicts, optional } = this.described();
    const approving = conflicts.length > 0 ? "bring it up to date, for the agent to resolve the conflicts" : "apply";
    const all: ([string, string] | false)[] = [
      this.mayApprove() && ["y", approving],
      this.recent !== undefined && ["w", "show the whole draft"],
      this.files(false).length > 0 && ["x PATH", "leave a file or folder out, or take it back in"],
      optional.length > 0 && ["b PATH", "bring git-ignored output along, or not"],
      ["d", "discard the draft"],
      ["n", `keep it for later (Enter)${this.isFinal ? "" : "; “n MESSAGE” sends it back for another round"}`],
    ];
    return all.filter((choice) => choice !== false);
  }

  private mayApprove(): boolean {
    if (bringsNothing(this.request, this.bring, this.leftOut)) return false;
    return !this.isFinal || this.described().conflicts.length === 0;
  }

  private described(): DraftDescription {
    return describeDraft(this.draft, this.request.changes, { root: this.root, leftOut: this.leftOut });
  }

  private files(optional: boolean): FileChange[] {
    return (optional ? optionalFiles : includedFiles)(this.request.changes);
  }

  private pagesOf(changes = this.request.changes): Pages {
    const { rows, columns } = this.terminal.size;
    return new Pages(terminalRequest({ ...this.request, changes }, this.root, columns).body(), rows - REPORT_ROWS);
  }

  private readonly nameOf = (file: string): string => oneLine(shortPath(file, this.root), 4096);
}

function styleOf({ state, isOutdated }: CheckDescription): Style {
  return state === "failed" ? "red" : state === "passed" && !isOutdated ? "green" : "yellow";
}

function listed(lead: string, items: readonly string[], style?: Style): Line[] {
  const text = bulleted(lead, items);
  return text ? [[style ? [style, text] : text]] : [];
}
