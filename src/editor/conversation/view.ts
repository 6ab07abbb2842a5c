import * as vscode from "vscode";
import { randomUUID } from "node:crypto";
import type { Image } from "../../base/images";
import { oneLine } from "../../base/text";
import { showError, showInfo, showWarning } from "../messages";
import { showPage } from "../pages";
import { openLink } from "../links";
import type { Review } from "../review/review";
import type { Waiting } from "../review/waiting";
import { bundledRipgrep } from "../../tools/search/find-ripgrep";
import type { Runner } from "../runner";
import { checkedImages } from "./check-images";
import { Feed } from "./feed";
import { returningFocus } from "./focus";
import { parseLink } from "./links";
import { pageMessage, type PageMessage } from "./protocol";
import { isApprovedPlan, openQuestionOf, shownQueued } from "./shown-rows";
import { WorkspaceFiles } from "./workspace-files";

/** The commands that ask in a picker. Others may take long, and must not pull the focus back when they end. */
const PICKERS = new Set(["switchMode", "chooseModel", "chooseEffort", "openRun", "rewind"]);

/** Shows the page and does what it asks. */
export class View implements vscode.Disposable {
  private readonly feed: Feed;
  private readonly files: WorkspaceFiles;
  private readonly subscriptions: vscode.Disposable;
  private isChoosing = false;

  constructor(
    view: vscode.WebviewView,
    extension: vscode.Uri,
    private readonly runner: Runner,
    private readonly review: Review,
  ) {
    this.feed = new Feed(view, runner, review);
    this.files = new WorkspaceFiles(runner.project.config.location.roots, bundledRipgrep(vscode.env.appRoot, process));
    this.subscriptions = vscode.Disposable.from(
      this.feed,
      view.onDidChangeVisibility(() => (review.isTyping &&= view.visible)),
      view.webview.onDidReceiveMessage((received: unknown) => {
        const { data } = pageMessage.safeParse(received);
        if (data) this.handle(data).catch(showError);
      }),
    );
    loadPage(view.webview, extension);
  }

  dispose(): void {
    this.review.isTyping = false;
    this.subscriptions.dispose();
  }

  private async handle(message: PageMessage): Promise<unknown> {
    switch (message.type) {
      case "ready":
        return this.feed.restart();
      case "refresh":
        return this.feed.refresh();
      case "send":
        return this.send(message.text, message.images);
      case "choose":
        return this.choose(message.question, message.choice);
      case "switch":
        return this.execute("switchRun", message.run);
      case "typing":
        this.review.isInputEmpty = message.isEmpty;
        return (this.review.isTyping = message.isTyping);
      case "command":
        return this.execute(message.name);
      case "undo":
        return this.execute("undoCall", message.call);
      case "output":
        return this.showOutput(message.call);
      case "rewind":
        return this.execute("rewind", message.row);
      case "withdraw":
        return this.withdraw(message.message);
      case "takeReturned":
        return this.giveBack();
      case "answer":
        return this.answer(this.waiting(message.request), message.label);
      case "show":
        return this.waiting(message.request)?.show(true);
      case "showAll":
        return this.waiting(message.request)?.showAll();
      case "goTo":
        return this.execute("showPending", message.request);
      case "tick":
        this.waiting(message.request)?.setRejected(new Map([[message.path, !message.accepted]]));
        return this.feed.refresh();
      case "link":
        return this.follow(message.href);
      case "open":
        return this.open(message.path);
      case "server":
        return this.openServer(message.port);
      case "copy":
        return vscode.env.clipboard.writeText(message.text);
      case "complete":
        return this.feed.post({ type: "files", query: message.query, paths: await this.files.matching(message.query) });
    }
  }

  /** A card does not approve changes while the diff in sight is another run's. */
  private answer(waiting: Waiting | undefined, label: string): unknown {
    const approvesChanges = waiting?.request.changes !== undefined && /^(Approve|Apply)/.test(label);
    if (approvesChanges && this.review.showsDiffBehind && !waiting.isInSight) return waiting.showInstead();
    const choice = waiting?.choices.find((each) => each.label === label);
    // A label that ends in an ellipsis asks for more.
    if (!choice || !label.endsWith("…")) return choice?.run();
    return returningFocus(async () => {
      await choice.run();
      await waiting?.opened;
    });
  }

  private waiting(id: string): Waiting | undefined {
    return this.review.requests.find(({ request }) => request.id === id);
  }

  private async send(text: string, images: readonly Image[]): Promise<void> {
    let taken = false;
    try {
      taken = await this.runner.send(text, checkedImages(images));
    } finally {
      this.feed.post({ type: "sent", taken });
    }
  }

  private withdraw(id: string): void {
    const { conversation, runs } = this.runner;
    if (conversation?.isElsewhere)
      return showInfo("The run goes on in another window. Stop it to get this message back.");
    const task = conversation?.queued.find((each) => shownQueued(each).id === id);
    if (task && conversation?.withdraw(task)) runs.returned.add(conversation, [task]);
    else showInfo("That message is no longer queued.");
  }

  private giveBack(): void {
    const tasks = this.runner.runs.returned.takeDue();
    if (tasks.length === 0) return;
    const images = tasks.flatMap((task) => task.images ?? []);
    this.feed.post({ type: "returned", texts: tasks.map(({ text }) => text), images });
    this.feed.refresh();
  }

  private async showOutput(call: string): Promise<void> {
    const { conversation } = this.runner;
    const row = conversation?.rows.find(({ id }) => id === call);
    const text = conversation?.outputOf(call);
    if (row?.kind !== "call" || text === undefined) return showInfo("That call has no saved output.");
    await showPage(`${conversation!.id}/${call}/${isApprovedPlan(row) ? "Approved plan.md" : "Output.txt"}`, text);
  }

  /** Sends the choice as it was shown, and only once. */
  private async choose(id: string, index: number): Promise<void> {
    const question = openQuestionOf(this.runner.conversation);
    const choice = question?.id === id ? question.choices[index] : undefined;
    if (choice === undefined || this.isChoosing) return;
    this.isChoosing = true;
    await this.runner.send(choice).finally(() => (this.isChoosing = false));
  }

  private async execute(command: string, ...args: string[]): Promise<void> {
    const run = (): unknown => vscode.commands.executeCommand(`assent.${command}`, ...args);
    await (PICKERS.has(command) ? returningFocus(run) : run());
    this.feed.refresh();
  }

  /** In a remote window, the editor forwards the port. */
  private async openServer(port: number): Promise<void> {
    const address = await this.runner.conversation?.addressOf(port);
    if (address) await vscode.env.openExternal(await vscode.env.asExternalUri(vscode.Uri.parse(address)));
  }

  private async follow(href: string): Promise<void> {
    const link = parseLink(href);
    // The editor asks before it opens a site that the user has not trusted.
    if (link && "url" in link) await openLink(link.url);
    else if (link) await this.open(link.path, link.line);
  }

  private async open(spelled: string, line?: number): Promise<void> {
    const file = await this.files.locate(spelled);
    if (!file) return showWarning(`${oneLine(spelled, 200)} is not a file of this workspace.`);
    const selection = line ? new vscode.Range(line - 1, 0, line - 1, 0) : undefined;
    await vscode.commands.executeCommand("vscode.open", vscode.Uri.file(file), { selection });
  }
}

/** Loads the page, which may run its one script and reach nothing but the extension's own bundles. */
function loadPage(webview: vscode.Webview, extension: vscode.Uri): void {
  const folder = vscode.Uri.joinPath(extension, "dist");
  const address = (name: string): string => webview.asWebviewUri(vscode.Uri.joinPath(folder, name)).toString();
  const nonce = randomUUID();
  const policy = [
    "default-src 'none'",
    `script-src 'nonce-${nonce}'`,
    `style-src 'nonce-${nonce}'`,
    "font-src data:",
    "img-src data:",
    "base-uri 'none'",
    "form-action 'none'",
  ];
  webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [folder] };
  webview.html = `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}">
    <title>Assent conversation</title>
    <link rel="stylesheet" nonce="${nonce}" href="${address("conversation-page.css")}">
  </head>
  <body><script nonce="${nonce}" src="${address("conversation-page.js")}"></script></body>
</html>`;
}
