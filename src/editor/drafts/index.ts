import * as vscode from "vscode";
import { registerCommands } from "../commands";
import { showInfo } from "../messages";
import type { Review } from "../review/review";
import type { Runner } from "../runner";
import type { DraftViewer } from "./draft-viewer";

const SCHEME = "assent-draft";

/** The command that shows a draft before its review. Its code loads on first use. */
export function draftCommands({ project, listing }: Runner, review: Review): vscode.Disposable {
  let loading: Promise<DraftViewer> | undefined;
  const viewer = (): Promise<DraftViewer> =>
    (loading ??= import("./draft-viewer").then(({ DraftViewer }) => new DraftViewer(project, SCHEME)));
  return vscode.Disposable.from(
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      provideTextDocumentContent: async (uri) => (await viewer()).textOf(uri),
    }),
    registerCommands({
      async showDraft(id) {
        const run = id === undefined ? listing.rows.find(({ isInFront }) => isInFront) : listing.find(id);
        const waiting = review.drafts.find(({ request }) => request.run === run?.id);
        if (waiting) return waiting.showAll();
        if (!run?.draft) return showInfo(run ? "This run has no draft." : "No run with a draft is in front.");
        await (await viewer()).show(run.id, run.title);
      },
    }),
  );
}
