import { cpSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import type { Locator, Page } from "playwright-core";
import { createProfile, type Profile } from "../../scripts/editor/profile";
import { ROOT } from "../../scripts/project";
import { editorProgram, installedBuild } from "./builds";
import { eventually, PATIENCE_MS } from "./eventually";
import { Folder, type Files } from "./folder";
import { openWindow, type EditorWindow } from "./window";

export interface EditorOptions {
  /** What the workspace holds at the start. */
  readonly files?: Files;
  /** Subfolders to open as a multi-root workspace. */
  readonly roots?: readonly string[];
  /** Opens the folder in a workspace that was never saved, to which folders can be added without a reload. */
  readonly untitled?: boolean;
  /** User settings. */
  readonly settings?: object;
  readonly env?: Record<string, string>;
  /** The folder of one more extension, which is loaded beside the installed VSIX. */
  readonly extension?: string;
  readonly restricted?: boolean;
}

// Dialogs, menus and file pickers that Playwright can reach on a desktop too, and nothing that moves or saves by itself.
const TEST_SETTINGS = {
  "window.dialogStyle": "custom",
  "window.titleBarStyle": "custom",
  "files.simpleDialog.enable": true,
  "files.autoSave": "off",
  "workbench.reduceMotion": "on",
  "editor.cursorBlinking": "solid",
  "editor.minimap.enabled": false,
  "security.workspace.trust.startupPrompt": "never",
  "git.enabled": false,
};
// One key does what would take several trips to the palette between tests.
const TIDY = {
  key: "f7",
  command: "runCommands",
  args: {
    commands: [
      "workbench.action.closeAllEditors",
      "workbench.action.terminal.killAll",
      "workbench.action.closePanel",
      "notifications.clearAll",
      "workbench.action.focusActiveEditorGroup",
    ],
  },
};
const CLOSE_RUNS = {
  key: "f6",
  command: "runCommands",
  args: { commands: ["assent.stopAll", "assent.closeFinishedRuns"] },
};
const NOTIFIED = "desktop-notifications.txt";
const MODE = /^\s*(Default|Accept Edits|Draft|Plan|Don't Ask|Bypass)\s*$/;

export async function startEditor(options: EditorOptions = {}): Promise<Editor> {
  const program = await editorProgram();
  const profile = createProfile({ ...TEST_SETTINGS, ...options.settings }, options.env);
  // Stands in for the notifier of a Linux desktop.
  const bin = new Folder(path.join(profile.folder, "bin"));
  writeFileSync(bin.path("notify-send"), `#!/bin/sh\necho "$*" >> "$HOME/${NOTIFIED}"\n`, { mode: 0o755 });
  // The sandbox shows the folders on the PATH, so a test can preview one of our own tools.
  const tools = path.join(ROOT, "node_modules/.bin");
  if (process.platform === "linux") profile.env.PATH = `${bin.root}:${tools}:${profile.env.PATH}`;
  writeFileSync(path.join(path.dirname(profile.settingsFile), "keybindings.json"), JSON.stringify([TIDY, CLOSE_RUNS]));
  const workspace = new Folder(path.join(profile.folder, "project"));
  workspace.write(options.files ?? {});
  let target = workspace.root;
  if (options.roots) {
    workspace.write({ "project.code-workspace": JSON.stringify({ folders: options.roots.map((path) => ({ path })) }) });
    target = workspace.path("project.code-workspace");
  }
  if (options.untitled) {
    // A workspace is untitled by where its file lies.
    const parent = path.join(path.dirname(profile.settingsFile), program.kind === "desktop" ? ".." : "");
    const untitled = new Folder(path.join(parent, "Workspaces"));
    untitled.write({ "Untitled-1.code-workspace": JSON.stringify({ folders: [{ path: workspace.root }] }) });
    // In a browser that place is a URI with no host.
    target = (program.kind === "desktop" ? "" : "vscode-remote:") + untitled.path("Untitled-1.code-workspace");
  }
  cpSync(await installedBuild(), profile.extensions, { recursive: true });

  const window = await openWindow(program, profile, { ...options, target });
  const editor = new Editor(window, workspace, profile);
  try {
    await (options.restricted ? editor.statusItem("Restricted Mode") : editor.modeItem).waitFor({ timeout: 120_000 });
  } catch (error) {
    await editor.screenshot("start");
    await editor.close();
    throw error;
  }
  return editor;
}

/** Works a real editor window as a person would. Locators wait by themselves; for anything else use `eventually`. */
export class Editor {
  readonly page: Page;

  constructor(
    private readonly window: EditorWindow,
    readonly workspace: Folder,
    readonly profile: Profile,
  ) {
    this.page = window.page;
    this.page.setDefaultTimeout(PATIENCE_MS);
  }

  private get quickInput(): Locator {
    return this.page.locator(".quick-input-widget");
  }

  quickItem(label: string | RegExp): Locator {
    const name = this.page.locator(".label-name", { hasText: label });
    // A closed list keeps its rows, and the next one reuses them for other items.
    return this.quickInput.locator(".monaco-list-row", { has: name }).filter({ visible: true }).first();
  }

  /** Opens the palette and types `text` in place of what is there: ">" finds commands, a bare name finds files. */
  async search(text: string): Promise<void> {
    await eventually(async () => {
      await this.page.keyboard.press("F1");
      await this.quickInput.locator(".quick-input-box input").fill(text, { timeout: 2000 });
    });
  }

  /** Runs a command by its title in the palette, such as "Assent: Stop". */
  async palette(title: string): Promise<void> {
    const row = this.quickItem(new RegExp(`^${title.replace(/\W/g, "\\$&")}$`));
    // An open palette never learns of a command that has become available.
    await eventually(async () => {
      await this.search(`>${title}`);
      await row.waitFor({ timeout: 3000 }).catch(async (error: unknown) => {
        await this.page.keyboard.press("Escape");
        throw error;
      });
    });
    await row.click();
  }

  /** Chooses from the quick pick that is open, or about to open. */
  async pick(label: string | RegExp): Promise<void> {
    await this.quickItem(label).click();
  }

  /** Answers the input box that is open, or about to open. */
  async input(text: string, prompt: string | RegExp = /\S/): Promise<void> {
    await this.quickInput.locator(".quick-input-message", { hasText: prompt }).waitFor();
    await this.quickInput.locator(".quick-input-box input").fill(text);
    await this.page.keyboard.press("Enter");
  }

  async openFile(file: string): Promise<void> {
    await this.search(this.workspace.path(file));
    await this.pick(path.basename(file));
    await this.tab(path.basename(file)).and(this.page.locator(".active")).waitFor();
    await this.page.locator(".editor-instance .monaco-editor.focused").waitFor();
  }

  /** Replaces all the text of the focused editor. It pastes, as typing would close brackets and indent. */
  async replaceText(text: string): Promise<void> {
    await this.page.evaluate((text) => navigator.clipboard.writeText(text), text);
    await this.page.keyboard.press("ControlOrMeta+A");
    await this.page.keyboard.press("ControlOrMeta+V");
    await this.page.locator(".tab.active.dirty").waitFor();
  }

  /** Replaces the proposed text that holds `word`: in the diff, or in this file of the multi-file diff. */
  async editProposal(word: string, text: string, file?: string): Promise<void> {
    await (file === undefined ? this.proposal : this.diffEntry(file)).getByText(word).click();
    await this.replaceText(text);
  }

  async save(): Promise<void> {
    await this.page.keyboard.press("ControlOrMeta+S");
    await this.page.locator(".tab.active.dirty").waitFor({ state: "detached" });
  }

  tab(label: string | RegExp): Locator {
    return this.page.locator(".tabs-container .tab", { hasText: label });
  }

  get diff(): Locator {
    return this.page.locator(".monaco-diff-editor");
  }

  /** The side of the diff that can be edited. */
  get proposal(): Locator {
    return this.diff.locator(".editor.modified .view-lines:not(.line-delete)");
  }

  /** One file of the multi-file diff. Only those in view are found. */
  diffEntry(name: string): Locator {
    return this.page.locator(".multiDiffEntry:visible", { has: this.page.locator(".header", { hasText: name }) });
  }

  /** Unfolds the view. The side bar must show Assent, as it does once a run has started. */
  async pendingView(): Promise<Locator> {
    const header = this.page.locator(".sidebar .pane-header", { hasText: "Pending" });
    if ((await header.getAttribute("aria-expanded")) !== "true") await header.click();
    return this.page.locator(".sidebar").getByRole("tree", { name: "Pending" });
  }

  /** Writes a comment on the line of the multi-file diff that holds `code`. */
  async comment(file: string, code: string, text: string): Promise<void> {
    const entry = this.diffEntry(file);
    const lines = entry.locator(".editor.modified .view-lines:not(.line-delete) .view-line", { hasText: code });
    // The + comes only with a move of the mouse after the gutter has loaded.
    await eventually(async () => {
      await entry.locator(".header").hover();
      await lines.first().hover({ position: { x: 20, y: 5 } });
      await entry.locator(".comment-range-glyph.line-hover").click({ timeout: 2000 });
    });
    await this.page.locator(".review-widget .comment-form .monaco-editor.focused").waitFor();
    await this.page.keyboard.insertText(text);
    await this.page.locator(".review-widget").getByRole("button", { name: "Add Comment" }).click();
    await this.commentThread(text).waitFor();
  }

  commentThread(text: string): Locator {
    return this.page.locator(".review-widget .review-comment:visible", { hasText: text });
  }

  titleButton(name: string): Locator {
    return this.page.locator(".editor-actions").getByRole("button", { name }).first();
  }

  notification(text: string | RegExp = ""): Locator {
    return this.page.locator(".notification-list-item", { hasText: text });
  }

  /** Clicks a button of the newest notification that has it and holds `text`. */
  async answer(button: string, text?: string | RegExp): Promise<void> {
    const wanted = this.notification(text).getByRole("button", { name: button, exact: true }).first();
    // A notification that is shown again replaces its old element.
    const clicked = await eventually(async () => {
      const found = await wanted.elementHandle();
      await found!.click();
      return found!;
    });
    await clicked.waitForElementState("hidden");
  }

  /** It is a link where the buttons leave it no room. */
  async moreOptions(): Promise<void> {
    await this.notification().getByText("More…").first().click();
  }

  /** Clicks a button of a modal dialog. */
  async confirm(button: string | RegExp): Promise<void> {
    await this.page.locator(".monaco-dialog-box").getByRole("button", { name: button }).click();
  }

  /** One line for each. Throws where there was none. */
  get desktopNotifications(): string {
    return new Folder(this.profile.home).read(NOTIFIED);
  }

  statusItem(text: string | RegExp): Locator {
    return this.page.locator(".statusbar-item", { hasText: text });
  }

  get modeItem(): Locator {
    return this.statusItem(MODE);
  }

  /** Takes the name that the status bar shows. Not for Bypass, which asks first. */
  async switchMode(label: string): Promise<void> {
    await this.modeItem.click();
    await this.pick(label);
    await this.modeItem.filter({ hasText: label }).waitFor();
  }

  /** Starts a task from the palette, and does not wait for it. */
  async runAgent(task: string): Promise<void> {
    await this.palette("Assent: Run Agent");
    await this.input(task);
  }

  /** Playwright keeps a page focused, so this changes what the workbench is told when it asks. */
  async setWindowFocus(focused: boolean): Promise<void> {
    await this.page.evaluate(`document.hasFocus = () => ${focused}`);
    await this.page.evaluate(() => document.dispatchEvent(new Event("visibilitychange")));
  }

  /** Needs a workspace, and the Explorer in sight. `folder` must hold only subfolders, one at least. */
  async addFolder(folder: string): Promise<void> {
    await this.palette("Workspaces: Add Folder to Workspace...");
    await this.quickItem("..").waitFor();
    await this.quickInput.locator(".quick-input-box input").fill(folder + path.sep);
    await this.quickItem(readdirSync(folder)[0]!).waitFor();
    await this.quickInput.getByRole("button", { name: /^(Add|OK)$/ }).click();
    await this.page.locator(".explorer-folders-view .monaco-list-row", { hasText: path.basename(folder) }).waitFor();
  }

  /** Waits until no run is on. */
  async idle(): Promise<void> {
    await this.statusItem(/Assent: working|\d+ (working|waiting)/)
      .first()
      .waitFor({ state: "hidden" });
  }

  /** Tidies up, and closes the runs. */
  async reset(): Promise<void> {
    await this.tidy();
    await this.page.keyboard.press(CLOSE_RUNS.key.toUpperCase());
  }

  /** Closes tabs, terminals and notifications, and resets the mode and the configuration files. */
  async tidy(): Promise<void> {
    await this.idle();
    // An answered diff saves and closes itself, which may end after the run does.
    await this.tab(/proposed|Plan\.md|Draft #/i)
      .first()
      .waitFor({ state: "hidden" });
    rmSync(this.workspace.path(".vscode/settings.json"), { force: true });
    for (const file of ["config.yaml", ".env"]) rmSync(path.join(this.profile.assentHome, file), { force: true });
    await this.page.keyboard.press(TIDY.key.toUpperCase());
    await this.tab("").or(this.notification()).first().waitFor({ state: "hidden" });
    // The name goes on where new runs start in another mode.
    const isDefault = await this.modeItem.getByRole("button", { name: "Assent mode: Default.", exact: true }).count();
    if (!isDefault) await this.switchMode("Default");
  }

  /** Reloads the window, and waits until the extension is active again. */
  async reload(): Promise<void> {
    await Promise.all([this.page.waitForEvent("load"), this.palette("Developer: Reload Window")]);
    await this.modeItem.waitFor();
  }

  /** Saves out/screenshots/NAME.png, or to an absolute path. Returns the path. */
  async screenshot(name: string): Promise<string> {
    const file = path.isAbsolute(name) ? name : path.join(ROOT, "out/screenshots", `${name.replace(/\W+/g, "-")}.png`);
    mkdirSync(path.dirname(file), { recursive: true });
    await this.page.screenshot({ path: file });
    return file;
  }

  close(): Promise<void> {
    return this.window.close();
  }
}
